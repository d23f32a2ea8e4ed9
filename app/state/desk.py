"""What a visitor classifies with: a model, a pile of new examples, and their corrections.

The files and the corrections are kept with the data set. The model is rebuilt from them.
"""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bzsl_core import BZSLClassifier, InputError, load_model
from bzsl_core.prediction import Answers, Pile
from bzsl_core.support import Progress, no_progress

from .view import View

Value = TypeVar("Value")

#: A label, {"label", "features"}, or a new class, {"class", "attributes", "description"}.
Correction: TypeAlias = dict[str, Any]


class ClassifyState:
    """`with_uploaded_model` chooses the visitor's model file over the sliders' model."""

    def __init__(self, view: View, with_uploaded_model: bool) -> None:
        self._view = view
        self._saved = view.session.saved
        is_local = view.session.host.is_local
        self._reach: dict[str, Any] = {"may_download": is_local, "confined": not is_local}
        self._is_uploaded = with_uploaded_model

    @property
    def model_file(self) -> Path | None:
        """The model that the visitor has uploaded, if any."""
        return next(iter(self._saved.files("model")), None)

    @property
    def pile_files(self) -> tuple[Path, ...]:
        """The examples that the visitor has uploaded."""
        return self._saved.files("pile")

    def take_model(self, files: Mapping[str, bytes]) -> None:
        """Keep a model file. One that is refused leaves the earlier one in place."""
        self._keep_if_readable("model", files, lambda paths: load_model(paths[0]))

    def take_pile(self, files: Mapping[str, bytes], progress: Progress) -> None:
        """Keep new examples. Files that are refused leave the earlier ones in place."""
        self._keep_if_readable("pile", files, lambda paths: self.read(paths, progress))

    def drop_pile(self) -> None:
        """Delete the uploaded examples. What was learned from labelling them stays."""
        self._saved.remove("pile")

    def read(
        self, source: Sequence[Path] | Sequence[str], progress: Progress = no_progress
    ) -> Pile:
        """Files or texts, as the model's features."""
        return self.fitted().read(list(source), progress=progress, **self._reach)

    def pile(self, progress: Progress = no_progress) -> Pile | None:
        """The uploaded examples."""
        files, model = self.pile_files, self.fitted()
        if not files:
            return None
        features = (
            model.encoder,
            model.n_features_in_,
            self.model_file if self._is_uploaded else 0,
        )
        return self._latest("pile", (files, features), lambda: self.read(files, progress))

    def fitted(self) -> BZSLClassifier:
        """The model before any correction."""
        view, file = self._view, self.model_file
        if self._is_uploaded and file:
            return self._latest("fitted", file, lambda: load_model(file))
        return self._latest(
            "fitted",
            (view.workspace.data, view.setting),
            lambda: view.explorer.fit(view.params, origin=view.setting.origin),
        )

    def corrected(self, adapt_to: Pile | None) -> tuple[BZSLClassifier, list[str]]:
        """The model with the corrections, and a message for each that no longer fits it."""
        fitted, corrections = self.fitted(), self.corrections

        def replay() -> tuple[BZSLClassifier, list[str]]:
            """Make every correction on a copy, and adapt last."""
            model, problems = copy.copy(fitted), []
            for correction in corrections:
                try:
                    self._apply(model, correction)
                except InputError as error:
                    problems.append(f"One correction does not fit this model: {error}")
            return (model if adapt_to is None else model.adapt(adapt_to)), problems

        return self._latest("corrected", (fitted, corrections, adapt_to), replay)

    def answers(self, model: BZSLClassifier, pile: Pile, error_rate: float | None) -> Answers:
        """The model's three best classes for each example."""
        return self._latest(
            "answers", (model, pile, error_rate), lambda: model.classify(pile, 3, error_rate)
        )

    @property
    def corrections(self) -> list[Correction]:
        """Oldest first."""
        return self._saved.get(self._corrections_name, [])

    def label(self, pile: Pile, position: int, name: Hashable) -> None:
        """Give one example its right class."""
        self._add({"label": name, "features": pile.features[position].tolist()})

    def add_class(
        self, name: str, attributes: Mapping[str, float] | None, description: str
    ) -> None:
        """Add an unseen class, by its attributes or else in words."""
        self._add({"class": name.strip(), "attributes": attributes, "description": description})

    def undo(self) -> None:
        """Take back the last correction."""
        self._saved.put(self._corrections_name, self.corrections[:-1])

    @property
    def _corrections_name(self) -> str:
        """Each uploaded model has corrections of its own."""
        file = self.model_file if self._is_uploaded else None
        return f"corrections of {file.parent.name}" if file else "corrections"

    def _add(self, correction: Correction) -> None:
        """Keep a correction, once the model has shown that it takes it."""
        self._apply(copy.copy(self.corrected(None)[0]), correction)
        self._saved.put(self._corrections_name, [*self.corrections, correction])

    def _apply(self, model: BZSLClassifier, correction: Correction) -> None:
        """Make one correction, in place."""
        if "label" in correction:
            model.label(np.array([correction["features"]]), [correction["label"]])
        else:
            details = (correction["attributes"], correction["description"] or None)
            model.add_class(correction["class"], *details, **self._reach)

    def _keep_if_readable(
        self, name: str, files: Mapping[str, bytes], read: Callable[[tuple[Path, ...]], object]
    ) -> None:
        """Replace a set of files only after the new ones have been read."""
        try:
            read(self._saved.put_files("on trial", files))
        finally:
            self._saved.remove("on trial")
        self._saved.put_files(name, files)

    def _latest(self, name: str, inputs: object, compute: Callable[[], Value]) -> Value:
        """A value that this browser tab holds until its inputs change."""
        held = self._view.session.kept.setdefault("desk", {})
        if name not in held or held[name][0] != inputs:
            held[name] = (inputs, compute())
        return held[name][1]
