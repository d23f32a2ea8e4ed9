"""What a visitor classifies with: a model, a pile of new examples, corrections and a guarantee.

The files, the corrections and the sample's labels are kept with the data set. The model is rebuilt
from them.
"""

import copy
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, TypeAlias

import numpy as np

from bzsl_core import BZSLClassifier, InputError, load_model
from bzsl_core.data import unused
from bzsl_core.io import read_class_names
from bzsl_core.prediction import Answers, Check, Guarantee, Pile
from bzsl_core.support import Progress, no_progress

from ..hosting.store import short_hash
from .view import View

#: A label, {"label", "features", "encoder", "text"}, or a new class, {"class", "attributes",
#: "description"}. Labels that an earlier version kept have no "encoder" and no "text".
Correction: TypeAlias = dict[str, Any]

_UNKNOWN_ENCODER = (
    "Some labels were kept without the name of their encoder. If you have changed the encoder "
    "since, remove them."
)


class ClassifyState:
    """One visitor's model, examples and corrections on the Classify page.

    `source` is where the model comes from: "sliders", an uploaded "file", or class "names".
    """

    def __init__(self, view: View, source: str) -> None:
        self.view, self.source = view, source
        self._saved, self._remembered = view.session.saved, view.session.remembered
        is_local = view.session.host.is_local
        self._reach: dict[str, Any] = {"may_download": is_local, "confined": not is_local}

    # Uploads. Files that cannot be read leave the earlier ones in place.

    def files(self, name: str) -> tuple[Path, ...]:
        """A set of uploads: "model", "names", "pile", "next pile", "labelled" or "sample"."""
        return self._saved.files(name)

    def take_model(self, files: Mapping[str, bytes]) -> None:
        """Keep a model file."""
        self._saved.put_files("model", files, check=lambda paths: load_model(paths[0]))

    def take_names(self, files: Mapping[str, bytes]) -> None:
        """Keep a file of class names."""
        self._saved.put_files("names", files, check=lambda paths: read_class_names(paths[0]))

    def take_labelled(self, name: str, files: Mapping[str, bytes], progress: Progress) -> None:
        """Keep labelled examples: "labelled" ones to check with, or the guarantee's "sample"."""
        self._saved.put_files(name, files, check=lambda paths: self.read(paths, progress, True))

    def take_pile(self, files: Mapping[str, bytes], progress: Progress) -> None:
        """Add examples to the pile. Files that cannot join it wait as the "next pile"."""

        def check(paths: tuple[Path, ...]) -> object:
            if self.source == "names":
                return self._started(paths, progress)
            return self.read(paths, progress)

        earlier = {path.name: path.read_bytes() for path in self.files("pile")}
        try:
            self._saved.put_files("pile", _together(earlier, files), check=check)
        except InputError:
            if not earlier:
                raise
            self._saved.put_files("next pile", files, check=check)

    def replace_pile(self) -> None:
        """Put the "next pile" in the pile's place."""
        if paths := self.files("next pile"):
            self._saved.put_files("pile", {path.name: path.read_bytes() for path in paths})
            self.drop("next pile")

    def drop(self, name: str) -> None:
        """Delete a set of uploads. What was learned from labelling them stays."""
        self._saved.remove(name)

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
        features = (model.encoder, model.n_features_in_, self.source, self.files("model"))
        return self._remembered(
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
            return view.explorer.fit(view.params, origin=view.setting.origin)

        data = view.workspace.data if self.source == "sliders" else None
        return self._remembered("classify fitted", (data, self._model_name), fit)

    def corrected(self, adapt_to: Pile | None) -> tuple[BZSLClassifier, list[str]]:
        """The model with the corrections, and messages about those that do not fit it."""
        fitted, corrections = self.fitted(), self.corrections

        def replay() -> tuple[BZSLClassifier, list[str]]:
            """Make every correction on a copy, and adapt last."""
            model, faults = copy.copy(fitted), Counter[str]()
            for correction in corrections:
                try:
                    self._apply(model, correction)
                except InputError as error:
                    faults[str(error)] += 1
            problems = [f"Corrections left out: {n}. {fault}" for fault, n in faults.items()]
            if _feature_source(model) and any(
                "label" in c and "encoder" not in c for c in corrections
            ):
                problems.append(_UNKNOWN_ENCODER)
            return (model if adapt_to is None else model.adapt(adapt_to)), problems

        return self._remembered("classify corrected", (fitted, corrections, adapt_to), replay)

    def answers(
        self, model: BZSLClassifier, pile: Pile, error_rate: float | None, only: list[str] | None
    ) -> Answers:
        """The model's three best classes for each example."""
        return self._remembered(
            "classify answers",
            (model, pile, error_rate, only),
            lambda: model.classify(pile, 3, error_rate, only=only),
        )

    def check(self, model: BZSLClassifier, labelled: Pile, error_rate: float | None) -> Check:
        """How the model does on labelled examples."""
        return self._remembered(
            "classify check",
            (model, labelled, error_rate),
            lambda: model.check(labelled, error_rate=error_rate),
        )

    def _started(self, pile: Sequence[Path], progress: Progress) -> BZSLClassifier:
        """The model of the kept names and these files of examples."""
        names = self.files("names")[0]
        return BZSLClassifier.start(names, list(pile), progress=progress, **self._reach)

    @property
    def _model_name(self) -> str:
        """A text that changes whenever the model before corrections does, on one data set."""
        if self.source == "sliders":
            return repr(self.view.setting)
        names = ["model"] if self.source == "file" else ["names", "pile"]
        return " ".join(self._files_name(name) for name in names)

    def _files_name(self, name: str) -> str:
        """The name of a set of uploads' folder, which is a hash of what they hold; or ""."""
        return next((path.parent.name for path in self.files(name)), "")

    # Corrections

    @property
    def corrections(self) -> list[Correction]:
        """The labels and added classes, oldest first."""
        return self._saved.get(self._corrections_name, [])

    def label(self, pile: Pile, position: int, name: str) -> None:
        """Give one example its right class. The same label again changes nothing."""
        examples, features = pile.examples, pile.features[position].tolist()
        earlier = [c["label"] for c in self.corrections if c.get("features") == features]
        if earlier[-1:] != [name]:
            text = examples.text(position) if examples and examples.kind == "text" else None
            encoder = _feature_source(self.fitted())
            self._add({"label": name, "features": features, "encoder": encoder, "text": text})

    def add_class(
        self, name: str, attributes: Mapping[str, float] | None, description: str
    ) -> None:
        """Add an unseen class, by its attributes or else in words."""
        self._add({"class": name.strip(), "attributes": attributes, "description": description})

    def remove(self, number: int, correction: Correction) -> None:
        """Take back the correction at a position, if it is still there. Later ones stay."""
        corrections = self.corrections
        if corrections[number : number + 1] == [correction]:
            del corrections[number]
            self._saved.put(self._corrections_name, corrections)

    @property
    def _corrections_name(self) -> str:
        """The name of the corrections' record. Each uploaded model has one of its own."""
        if self.source == "sliders":
            return "corrections"
        return f"corrections of {self._files_name('model') if self.source == 'file' else 'names'}"

    def _add(self, correction: Correction) -> None:
        """Keep a correction, once the model has shown that it takes it."""
        self._apply(copy.copy(self.corrected(None)[0]), correction)
        self._saved.put(self._corrections_name, [*self.corrections, correction])

    def _apply(self, model: BZSLClassifier, correction: Correction) -> None:
        """Make one correction, in place. A text is encoded again if the encoder has changed."""
        if "class" in correction:
            details = (correction["attributes"], correction["description"] or None)
            model.add_class(correction["class"], *details, **self._reach)
        elif correction.get("encoder", _feature_source(model)) == _feature_source(model):
            model.label(np.array([correction["features"]]), [correction["label"]])
        elif correction["text"]:
            model.label(self.read([correction["text"]]), [correction["label"]])
        else:
            raise InputError(
                "They are labels made under another encoder, whose features mean nothing to this "
                "one. Go back to that encoder, or remove them and label again."
            )

    # The guarantee

    @property
    def sample_labels(self) -> list[str]:
        """The labels given on the page to the pile's rows, in the order of `Pile.sample`."""
        return self._saved.get(f"sample of {self._files_name('pile')}", [])

    def label_sample(self, number: int, name: str | None) -> None:
        """Label the sample's row at a position, or with None take back all labels from there."""
        labels = self.sample_labels[:number] + ([] if name is None else [name])
        self._saved.put(f"sample of {self._files_name('pile')}", labels)

    def ask_for_guarantee(self, model: BZSLClassifier, error_rate: float, in_file: bool) -> None:
        """Have `guaranteed` try a rate on this very model, by the file's labels or the page's."""
        count = None if in_file else len(self.sample_labels)
        request = {"rate": error_rate, "labels": count, "of": self._guarantee_key(model, count)}
        self._saved.put(f"guarantee {self.source}", request)

    @property
    def has_asked_for_guarantee(self) -> bool:
        """Whether a guarantee was ever tried, on this model or on an earlier state of it."""
        return self._saved.get(f"guarantee {self.source}") is not None

    def guaranteed(self, model: BZSLClassifier) -> tuple[BZSLClassifier, Guarantee | None]:
        """The model with its guarantee, and the outcome; None if anything has changed since."""
        request = self._saved.get(f"guarantee {self.source}")
        if request is None or request["of"] != self._guarantee_key(model, request["labels"]):
            return model, None

        def fix() -> tuple[BZSLClassifier, Guarantee | None]:
            fixed, count = copy.copy(model), request["labels"]
            pile = self.pile("sample" if count is None else "pile")
            assert pile is not None
            if count is None:
                return fixed, fixed.guarantee(pile, error_rate=request["rate"])
            labels = self.sample_labels[:count]
            return fixed, fixed.guarantee(pile.sample(count), labels, request["rate"])

        return self._remembered("classify guaranteed", (model, request), fix)

    def forget_guarantee(self) -> None:
        """Drop the request for a guarantee. The sample's labels stay."""
        self._saved.remove(f"guarantee {self.source}")

    def _guarantee_key(self, model: BZSLClassifier, count: int | None) -> str:
        """A hash of the model and of the labels: the page's first `count`, or else the file's."""
        pile = self._files_name("pile") if count is not None or model.is_adapted else ""
        labels = self._files_name("sample") if count is None else self.sample_labels[:count]
        classes = model.attributes_.to_numpy().sum()
        state = [self._model_name, model.provenance, classes, self.corrections, pile, labels]
        return short_hash(json.dumps(state))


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


def _feature_source(model: BZSLClassifier) -> list[str] | None:
    """All that decides the features of a photo or a text, or None for a model of numbers."""
    encoder = model.encoder
    if encoder is None or encoder.kind not in ("photo", "text"):
        return None
    return [encoder.revision, encoder.prefix, encoder.long_texts]


def _together(earlier: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, bytes]:
    """Two uploads as one. A file that is there already counts once, and a namesake is numbered."""
    files = dict(earlier)
    for name, content in added.items():
        if files.get(name) != content:
            path = PurePath(name)
            stems = {PurePath(taken).stem for taken in files if taken.endswith(path.suffix)}
            files[unused(path.stem, stems) + path.suffix] = content
    return files
