"""Choosing settings with scikit-learn's searches: folds that hold unseen classes, and H.

In ordinary folds every class is seen, so a search on them favours settings that never answer with
an unseen class.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import Pipeline

from ..data.checks import class_indices
from ..data.splits import hold_out
from ..metrics.scores import score_predictions
from ..support.errors import InputError
from ..support.types import Ints


class ClassHoldout(BaseCrossValidator):
    """Deals the classes into `n_splits` folds, at random by `seed`.

    A split tests on every row of one fold's classes, which so act as unseen, and on 20% of each
    other class. It trains on the rest.
    """

    def __init__(self, n_splits: int = 3, seed: int = 0) -> None:
        """At least two splits."""
        if not isinstance(n_splits, int | np.integer) or n_splits < 2:
            raise InputError(f"n_splits is {n_splits!r}. Use a whole number of at least 2.")
        self.n_splits = n_splits
        self.seed = seed

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Each split's training rows and test rows, by position."""
        if y is None:
            raise InputError("ClassHoldout splits by class. Give it y.")
        classes, labels = np.unique(np.ravel(y), return_inverse=True)
        rng = np.random.default_rng(self.seed)
        folds = np.array_split(rng.permutation(len(classes)), self.n_splits)
        if not len(folds[-1]) or len(classes) - len(folds[0]) < 2:
            raise InputError(
                f"{len(classes)} classes cannot make {self.n_splits} splits that each hold out a "
                "class and train on two. Give more classes, or another number of splits."
            )
        for fold in folds:
            is_test = hold_out(labels, rng) | np.isin(labels, fold)
            yield np.flatnonzero(~is_test), np.flatnonzero(is_test)


def harmonic_scorer(estimator: Any, X: Any, y: Any) -> float:
    """H in percent, for `scoring=`. The estimator is a BZSLClassifier, or a Pipeline ending in one.

    It is NaN unless the rows hold both seen and unseen classes, as those of ClassHoldout do.
    """
    model = estimator
    while isinstance(model, Pipeline):
        model = model[-1]
    classes, answers = pd.Index(model.classes_), estimator.predict(X)
    if isinstance(answers, pd.DataFrame):  # from a loaded model
        answers = answers["class_1"]
    labels, predictions = (class_indices(each, classes, len(answers)) for each in (y, answers))
    return score_predictions(labels, predictions, model.seen_).harmonic
