"""Correcting a fitted estimator. Each call changes it in place, returns it, and can be undone."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data import checks
from ..data.names import listed
from ..encoders.classes import encode_classes
from ..prediction.adapting import adaptation, can_adapt
from ..prediction.edits import Edit, Mix, NewClass, Shots
from ..support.errors import InputError
from ..support.types import Floats
from .fitted import Fitted


class Editing(Fitted):
    """The edits. None of them refits the feature space, or reads the training rows."""

    def label(self, X: Any, y: Any) -> Self:
        """Take labelled examples of any classes, seen or unseen, on top of earlier ones.

        A row that is labelled again keeps only its later label. In a calibrated model, validation
        has chosen how far a label moves an unseen class.
        """
        return self._apply(self._shots(X, y))

    def add_shots(self, X: Any, y: Any) -> Self:
        """Give unseen classes labelled examples, which update only their own predictives.

        A later call replaces the examples of the classes that it names. `label` adds to them.
        """
        shots, predictor = self._shots(X, y), self._predictor
        if len(seen := shots.classes[predictor.seen[shots.classes]]):
            raise InputError(
                f"Class {predictor.classes.tolist()[seen[0]]!r} is seen. Give its rows to fit "
                "instead, or to label."
            )
        return self._apply(replace(shots, replaces=True))

    def add_class(
        self,
        name: Hashable,
        attributes: Any = None,
        description: str | None = None,
        *,
        may_download: bool = True,
        confined: bool = False,
    ) -> Self:
        """Add an unseen class, by its attributes or, if `takes_words`, by its name and description.

        `attributes` is a sequence, or a mapping by the columns of `attributes_`, on their scale.
        """
        predictor = self._predictor
        if not str(name).strip():
            raise InputError("The new class has no name. Give it one.")
        if name in predictor.classes or str(name).strip() in predictor.class_names:
            raise InputError(f"There is already a class {name!r}. Choose another name.")
        if attributes is not None and description:
            raise InputError("Give the new class either attributes or a description, not both.")
        if attributes is not None:
            return self._apply(NewClass(name, _vector(attributes, predictor.attributes.columns)))
        if predictor.encoder is None or not self.takes_words:
            raise InputError(
                "These classes are described by attributes, not words. Give the new class's "
                "attributes."
            )
        confined = confined and predictor.from_file
        words = encode_classes(
            predictor.encoder, [str(name)], [description or ""], may_download, confined
        )
        return self._apply(NewClass(name, _vector(words[0], predictor.attributes.columns)))

    def adapt(self, X: Any) -> Self:
        """Move the unseen classes toward unlabelled examples, in place of any earlier pile.

        This is the transductive setting. It takes `adapt_steps` steps, or ten if that is 0. `X`
        may also be an iterator of batches, as from `read_batches`.
        """
        batches = X if isinstance(X, Iterator) else [X]
        return self._apply(adaptation(self._predictor, (self._pile(b).features for b in batches)))

    def expect(self, unseen_share: float) -> Self:
        """Calibrate for examples of which this share is from unseen classes. No rank changes."""
        if not isinstance(unseen_share, float | int | Real) or not 0 <= unseen_share <= 1:
            raise InputError(f"The unseen share is {unseen_share!r}. Use a fraction from 0 to 1.")
        if self.trust is None:
            raise InputError(
                "This model holds no validation figures to calibrate by. Fit and save it again, "
                "calibrated on data with at least three seen classes."
            )
        return self._apply(Mix(float(unseen_share)))

    def undo(self) -> Self:
        """Take back the last edit."""
        if not self._predictor.edits:
            raise InputError("There is nothing to undo: the model is as it was fitted.")
        self._fitted = replace(self._predictor, edits=self._predictor.edits[:-1])
        return self

    @property
    def history(self) -> list[str]:
        """The edits, oldest first, each in a sentence."""
        return [self._predictor.describe(edit) for edit in self._predictor.edits]

    @property
    def takes_words(self) -> bool:
        """Whether a class can be added by its name and description alone."""
        return self._predictor.class_words is not None

    @property
    def can_adapt(self) -> bool:
        """Whether its family learns from unlabelled examples."""
        return can_adapt(self._predictor.params)

    @property
    def is_adapted(self) -> bool:
        """Whether it has learned from unlabelled examples."""
        return self._predictor.is_adapted

    def _apply(self, edit: Edit) -> Self:
        """Make an edit."""
        self._fitted = self._predictor.after(edit)
        return self

    def _shots(self, X: Any, y: Any) -> Shots:
        """Labelled examples, in a copy that the caller cannot change."""
        features = self._features(X).copy()
        return Shots(features, checks.class_indices(y, self._predictor.classes, len(features)))


def _vector(attributes: Any, columns: pd.Index) -> Floats:
    """(A,) A new class's attributes, in the order of `columns`."""
    if isinstance(attributes, Mapping | pd.Series):
        given = {str(key): value for key, value in attributes.items()}
        if missing := [column for column in columns if column not in given]:
            raise InputError(f"The new class has no value for: {listed(missing)}. Give them all.")
        attributes = [given[column] for column in columns]
    vector = checks.as_matrix(np.array(attributes, dtype=object).reshape(1, -1), "attributes")[0]
    if len(vector) != len(columns):
        raise InputError(
            f"The new class has {len(vector)} attributes, and the others {len(columns)}. Give one "
            f"value for each of: {listed(columns.tolist())}."
        )
    return vector
