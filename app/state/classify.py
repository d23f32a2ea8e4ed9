"""What a visitor classifies with: a model, a pile of new examples, corrections and a guarantee.

The files, the corrections and the sample's labels are kept with the data set, and the model is
rebuilt from them. A list of class names is a set of its own. A label is kept under its example's
key, so it follows the example to any file or position.
"""

import copy
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bzsl_core import BZSLClassifier, InputError, load_model
from bzsl_core.data import unused
from bzsl_core.io import RoleMap, preview_classes, read_classes
from bzsl_core.params import is_corrected
from bzsl_core.prediction import Answers, Guarantee, Pile
from bzsl_core.support import Progress, no_progress

from ..hosting.store import Facts, Records, content_hash, short_hash
from .session import Session
from .view import View

#: A label, {"label", "example", "features", "columns", "encoder", "text"}, or a new class,
#: {"class", "attributes", "description"}.
Correction: TypeAlias = dict[str, Any]
Files: TypeAlias = Mapping[str, bytes]

TYPED_NAMES = "typed names.txt"


def start_from_names(session: Session, names: Files, pile: Files) -> Records:
    """Keep class names and a pile as a set of their own, and put it in the link."""
    identity = content_hash({**pile, **{f"/{name}": names[name] for name in names}})
    records = session.sources.records(f"names:{identity}", " + ".join([*names, *pile][:2]))
    for name, files in {"names": names, "pile": pile}.items():
        if files and not records.files(name):
            records.put_files(name, files)
    session.put("model_from", "names")
    session.put("names", identity)
    return records


class ClassifyState:
    """One visitor's model, examples and corrections on the Classify page.

    `source` is where the model comes from: "sliders", an uploaded "file", or class "names".
    """

    def __init__(self, view: View, source: str) -> None:
        self.view, self.source, session = view, source, view.session
        self.remembered = session.remembered
        self.saved = _records_of_names(session) if source == "names" else session.saved
        is_local = view.session.host.is_local
        self._reach: dict[str, Any] = {"may_download": is_local, "confined": not is_local}

    # Uploads. Files that cannot be read leave the earlier ones in place.

    def files(self, name: str) -> tuple[Path, ...]:
        """A set of uploads: "model", "names", "pile", "next pile", "labelled" or "sample"."""
        return self.saved.files(name)

    def take_model(self, files: Files, progress: Progress) -> None:
        """Keep a model file."""
        self.saved.put_files("model", files, check=lambda paths: load_model(paths[0]))

    def take_names(self, files: Files) -> None:
        """Start a new set with these class names and the same pile. No correction comes along."""
        if TYPED_NAMES in files:
            read_classes(files[TYPED_NAMES].decode().splitlines())
        earlier, pile = self.saved, _contents(self.files("pile"))
        self.saved = start_from_names(self.view.session, files, pile)
        if pile and not earlier.files("names"):
            earlier.delete()

    def names_preview(self) -> RoleMap | None:
        """How the file of class names is read, with any question about it. Typed ones have none."""
        path = self.files("names")[0]
        return None if path.name == TYPED_NAMES else preview_classes(path, self.saved.get("roles"))

    def take_labelled(self, name: str, files: Files, progress: Progress) -> None:
        """Keep labelled examples: "labelled" ones to check with, or the guarantee's "sample"."""
        self.saved.put_files(name, files, check=lambda paths: self.read(paths, progress, True))

    def take_pile(self, files: Files, progress: Progress) -> None:
        """Add examples to the pile. Files that cannot join it wait as the "next pile"."""

        def check(paths: tuple[Path, ...]) -> object:
            if self.source == "names":
                return self._started(paths, progress)
            return self.read(paths, progress)

        earlier = _contents(self.files("pile"))
        try:
            self.saved.put_files("pile", _together(earlier, files), check=check)
        except InputError:
            if not earlier:
                raise
            self.saved.put_files("next pile", files, check=check)

    def replace_pile(self) -> None:
        """Put the "next pile" in the pile's place."""
        if paths := self.files("next pile"):
            self.saved.put_files("pile", _contents(paths))
            self.saved.remove("next pile")

    def read(
        self,
        source: Sequence[Path] | Sequence[str],
        progress: Progress = no_progress,
        labelled: bool = False,
    ) -> Pile:
        """Files or texts, as the model's features."""
        return self.fitted().read(list(source), labelled=labelled, progress=progress, **self._reach)

    def pile(self, name: str = "pile", progress: Progress = no_progress) -> Pile | None:
        """A set of uploaded examples. All but "pile" come with their labels."""
        files, model = self.files(name), self.fitted()
        if not files:
            return None
        features = (model.encoder, model.n_features_in_, _columns(model), self.files("model"))
        return self.remembered(
            f"classify {name}",
            (files, features),
            lambda: self.read(files, progress, name != "pile"),
        )

    # The model

    def fitted(self, progress: Progress = no_progress) -> BZSLClassifier:
        """The model before any correction."""
        view = self.view

        def fit() -> BZSLClassifier:
            if self.source == "file":
                return load_model(self.files("model")[0])
            if self.source == "names":
                return self._started(self.files("pile"), progress)
            params, origin = view.params, view.setting.origin
            return view.explorer.fit(params, with_correction=is_corrected(params), origin=origin)

        data = view.workspace.data if self.source == "sliders" else None
        return self.remembered("classify fitted", (data, self._model_name), fit)

    def corrected(self, adapt_to: Pile | None) -> tuple[BZSLClassifier, list[str]]:
        """The model with the corrections, and messages about those that do not fit it."""
        fitted, corrections = self.fitted(), list(self.corrections.all().values())

        def replay() -> tuple[BZSLClassifier, list[str]]:
            """On a copy, add the classes, then give the labels, and adapt last."""
            model, faults = copy.copy(fitted), Counter[str]()
            for correction in sorted(corrections, key=lambda each: "label" in each):
                try:
                    self._apply(model, correction)
                except InputError as error:
                    faults[str(error)] += 1
            problems = [f"Corrections left out: {n}. {fault}" for fault, n in faults.items()]
            return (model if adapt_to is None else model.adapt(adapt_to)), problems

        return self.remembered("classify corrected", (fitted, corrections, adapt_to), replay)

    def _started(self, pile: Sequence[Path], progress: Progress) -> BZSLClassifier:
        """The model of the kept names and these files of examples."""
        path = self.files("names")[0]
        names = path.read_text("utf-8").splitlines() if path.name == TYPED_NAMES else path
        options = {name: self.saved.get(name) for name in ("encoder", "roles")} | self._reach
        return BZSLClassifier.start(names, list(pile), progress=progress, **options)

    @property
    def _model_name(self) -> str:
        """A text that changes whenever the model before corrections does, on one data set."""
        if self.source != "names":
            return self._files_name("model") if self.source == "file" else repr(self.view.setting)
        options = self.saved.get("encoder"), self.saved.get("roles")
        return repr((self._files_name("names"), self._files_name("pile"), options))

    def _files_name(self, name: str) -> str:
        """The name of a set of uploads' folder, which is a hash of what they hold; or ""."""
        return next((path.parent.name for path in self.files(name)), "")

    # Corrections

    @property
    def corrections(self) -> Facts:
        """The labels and added classes, oldest first. Each uploaded model has its own."""
        kind = "corrections"
        if self.source == "file":
            kind += f" of {self._files_name('model')}"
        facts = self.saved.facts(kind)
        if listed := self.saved.get(kind):  # Version 1 of kept work held them as one list.
            rows = [c if "class" in c else _label_of_version_1(c, self.fitted()) for c in listed]
            with self.saved.transaction():
                for correction in rows:
                    _put_last(facts, correction)
                self.saved.remove(kind)
        return facts

    def label(self, pile: Pile, position: int, name: str) -> None:
        """Give one example its right class."""
        self._add(_label(pile.take([position]), name, self.fitted()))

    def add_class(self, name: str, attributes: Mapping[str, float] | None, words: str) -> None:
        """Add an unseen class, by its attributes or else in words."""
        added = {"class": name.strip(), "attributes": attributes, "description": words}
        if added not in self.corrections.all().values():
            self._add(added)

    def _add(self, correction: Correction) -> None:
        """Keep a correction, once the model has shown that it takes it."""
        self._apply(copy.copy(self.corrected(None)[0]), correction)
        _put_last(self.corrections, correction)

    def _apply(self, model: BZSLClassifier, correction: Correction) -> None:
        """Make one correction, in place. A text is encoded again if the encoder has changed."""
        if "class" in correction:
            details = (correction["attributes"], correction["description"] or None)
            model.add_class(correction["class"], *details, **self._reach)
        elif correction["encoder"] == _feature_source(model):
            row = model.read(pd.DataFrame([correction["features"]], columns=correction["columns"]))
            key = np.array([correction["example"]], dtype=np.uint64)
            model.label(replace(row, content_keys=key), [correction["label"]])
        elif correction["text"]:
            model.label(self.read([correction["text"]]), [correction["label"]])
        else:
            raise InputError(
                "They are labels made under another encoder, whose features mean nothing to this "
                "one. Go back to that encoder, or remove them and label again."
            )

    # The guarantee

    def sample(self, model: BZSLClassifier, pile: Pile) -> "Sample":
        """The pile in the random order in which the page asks for labels, and those given."""
        facts, listed = self.saved.facts("sample"), f"sample of {self._files_name('pile')}"
        if labels := self.saved.get(listed):  # Version 1 held them as a list, in its own order.
            keys = pile.keys[np.random.default_rng(0).permutation(len(pile))]
            with self.saved.transaction():
                for key, label in zip(keys, labels, strict=False):
                    facts.put(str(key), {"label": label, "drawn earlier": True})
                self.saved.remove(listed)
        drawn = self.remembered(
            "classify drawn", (model, pile), lambda: model.draw(pile, len(pile), 0)
        )
        return Sample(drawn, facts)

    def ask_for_guarantee(self, model: BZSLClassifier, error_rate: float, in_file: bool) -> None:
        """Have `guaranteed` try a rate on this very model, by the file's labels or the page's."""
        pile = None if in_file else self.pile()
        labels = None if pile is None else self.sample(model, pile).that_count()
        request = {"rate": error_rate, "sample": labels, "of": self._guarantee_key(model, labels)}
        self.saved.put(f"guarantee {self.source}", request)

    @property
    def guarantee_request(self) -> dict[str, Any] | None:
        """The guarantee that was last tried, on this model or on an earlier state of it."""
        return self.saved.get(f"guarantee {self.source}")

    def guaranteed(self, model: BZSLClassifier) -> tuple[BZSLClassifier, Guarantee | None]:
        """The model with its guarantee, and the outcome; None if anything has changed since."""
        if (request := self.guarantee_request) and "labels" in request:  # of version 1
            self.ask_for_guarantee(model, request["rate"], in_file=request["labels"] is None)
            request = self.guarantee_request
        if request is None or request["of"] != self._guarantee_key(model, request["sample"]):
            return model, None
        labels = request["sample"]
        if (pile := self.pile("sample" if labels is None else "pile")) is None:
            return model, None

        def fix() -> tuple[BZSLClassifier, Guarantee | None]:
            fixed, sample = copy.copy(model), pile
            if labels is not None:
                rows = [row for row in pile.shuffled() if str(pile.keys[row]) in labels]
                given = tuple(labels[str(key)] for key in pile.keys[rows])
                sample = replace(pile.take(rows), labels=given)
            return fixed, fixed.guarantee(sample, error_rate=request["rate"])

        return self.remembered("classify guaranteed", (model, pile, request), fix)

    def forget_guarantee(self) -> None:
        """Drop the request for a guarantee. The sample's labels stay."""
        self.saved.remove(f"guarantee {self.source}")

    def _guarantee_key(self, model: BZSLClassifier, labels: Mapping[str, str] | None) -> str:
        """A hash of the model, and of what is now said of these examples, or else of the file."""
        kept = self.saved.facts("sample").all()
        sample = self._files_name("sample") if labels is None else [*map(kept.get, labels)]
        pile = self._files_name("pile") if "Transductive" in model.provenance else ""
        classes, corrections = model.attributes_.to_numpy().sum(), list(self.corrections.all())
        state = [self._model_name, model.provenance, classes, corrections, pile, sample]
        return short_hash(json.dumps(state))


@dataclass(frozen=True)
class Sample:
    """The examples to label for a guarantee, in random order, and the labels by their keys."""

    drawn: Pile
    facts: Facts

    def labels(self) -> dict[str, str]:
        """Those of examples that are in the pile now, oldest first."""
        present = set(map(str, self.drawn.keys))
        return {key: fact["label"] for key, fact in self.facts.all().items() if key in present}

    def next_position(self) -> int:
        """That of the first example with no label, or the number of examples."""
        labels, keys = self.facts.all(), self.drawn.keys
        return next((n for n, key in enumerate(keys) if str(key) not in labels), len(keys))

    def that_count(self) -> dict[str, str]:
        """The labels that make a random sample. An example that joins the pile may leave a gap."""
        first, facts = set(map(str, self.drawn.keys[: self.next_position()])), self.facts.all()
        labels = self.labels().items()
        return {key: name for key, name in labels if key in first or "drawn earlier" in facts[key]}

    def label(self, position: int, name: str) -> None:
        """Label one of the drawn examples."""
        self.facts.put(str(self.drawn.keys[position]), {"label": name})


@dataclass(frozen=True)
class Classified:
    """What every tab of the page draws from: the corrected model, and its answers for the pile."""

    state: ClassifyState
    model: BZSLClassifier
    unguaranteed: BZSLClassifier  # the same before the page's guarantee
    guarantee: Guarantee | None  # the outcome of the last attempt, if it was on this model
    pile: Pile | None
    answers: Answers | None
    error_rate: float | None
    only: list[str] | None


def _records_of_names(session: Session) -> Records:
    """The set of class names that the link names. Version 1 kept one with the open data set."""
    old = session.saved
    if "names" not in session.link and old.files("names"):
        new = start_from_names(session, *(_contents(old.files(name)) for name in ("names", "pile")))
        for name, value in old.facts("options").all().items():
            if name.startswith("sample of ") or name in ("corrections of names", "guarantee names"):
                new.put(name.removesuffix(" of names"), value)
        old.remove("names")
    return session.sources.records(f"names:{session.link.get('names', '')}")


def _label(example: Pile, name: str, model: BZSLClassifier) -> Correction:
    """The label of a pile's one example, with all that it takes to give it again."""
    examples = example.examples
    return {
        "label": name,
        "example": int(example.keys[0]),
        "features": example.features[0].tolist(),
        "columns": _columns(model),
        "encoder": _feature_source(model),
        "text": examples.text(0) if examples and examples.kind == "text" else None,
    }


def _label_of_version_1(kept: Correction, model: BZSLClassifier) -> Correction:
    """A label that was kept by its features alone, in the order of the model's columns."""
    columns = _columns(model) if len(kept["features"]) == model.n_features_in_ else None
    columns = kept.get("columns", columns)  # The link's migration names them where it can.
    row = Pile.of(np.array([kept["features"]]), feature_names=columns)
    return _label(row, kept["label"], model) | kept | {"columns": columns}


def _put_last(facts: Facts, correction: Correction) -> None:
    """Keep a correction as the latest. One that is made twice is kept once."""
    key = short_hash(repr([correction.get(part) for part in ("class", "example", "label")]))
    with facts.records.transaction():
        facts.delete(key)
        facts.put(key, correction)


def _columns(model: BZSLClassifier) -> list[str] | None:
    """The names of the model's features, if they have any."""
    return list(getattr(model, "feature_names_in_", ())) or None


def _contents(paths: Sequence[Path]) -> dict[str, bytes]:
    """What some files hold, by name."""
    return {path.name: path.read_bytes() for path in paths}


def _feature_source(model: BZSLClassifier) -> list[str] | None:
    """All that decides the features of a photo or a text, or None for a model of numbers."""
    encoder = model.encoder
    if encoder is None or encoder.kind not in ("photo", "text"):
        return None
    return [encoder.revision, encoder.prefix, encoder.long_texts]


def _together(earlier: Files, added: Files) -> dict[str, bytes]:
    """Two uploads as one. A file that is there already counts once, and a namesake is numbered."""
    files = dict(earlier)
    for name, content in added.items():
        if files.get(name) != content:
            path = PurePath(name)
            stems = {PurePath(taken).stem for taken in files if taken.endswith(path.suffix)}
            files[unused(path.stem, stems) + path.suffix] = content
    return files
