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
from ..data.splits import draw_split
from ..metrics import score_predictions
from ..support.errors import InputError
from ..support.types import Ints


class ClassHoldout(BaseCrossValidator):
    """A scikit-learn splitter whose test rows hold unseen classes.

    The classes are dealt into folds. A split tests on every row of one fold's classes, which so act
    as unseen, and on 20% of each other class. It trains on the rest.

    Parameters
    ----------
    n_splits : int
        The number of folds of classes, at least 2.
    seed : int
        The seed that deals the classes and holds out the rows.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from bzsl_core import BZSLClassifier, ClassHoldout, harmonic_scorer, load_dataset
    >>> data = load_dataset("digits")
    >>> model, grid = BZSLClassifier(data.attributes), {"kappa1": [1, 10]}
    >>> search = GridSearchCV(model, grid, scoring=harmonic_scorer, cv=ClassHoldout())
    >>> search.fit(data.X_train, data.y_train).best_params_
    {'kappa1': ...}
    """

    def __init__(self, n_splits: int = 3, seed: int = 0) -> None:
        if not isinstance(n_splits, int | np.integer) or n_splits < 2:
            raise InputError(f"n_splits is {n_splits!r}. Use a whole number of at least 2.")
        self.n_splits = n_splits
        self.seed = seed

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """`n_splits`. scikit-learn passes `X`, `y` and `groups`, which play no part."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Each split's training and test rows, as positions, from the (N,) classes `y`.

        With (N,) `groups`, such as subjects, no group lies on both sides. `X` plays no part.
        """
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
        groups = None if groups is None else pd.factorize(np.ravel(groups))[0]
        for fold in folds:
            is_train, is_test = draw_split(labels, np.isin(labels, fold), rng, groups)
            yield np.flatnonzero(is_train), np.flatnonzero(is_test)


def harmonic_scorer(estimator: Any, X: Any, y: Any) -> float:
    """The harmonic mean H of unseen and seen accuracy, as a scorer for scikit-learn's `scoring=`.

    Parameters
    ----------
    estimator : BZSLClassifier, or a Pipeline that ends in one
        A fitted model.
    X, y : array-like
        The (N, F) rows to classify, and their (N,) true classes.

    Returns
    -------
    float
        H in percent. It is NaN unless the rows hold both seen and unseen classes, as those of
        `ClassHoldout` do.
    """
    model = estimator
    while isinstance(model, Pipeline):
        model = model[-1]
    classes, answers = pd.Index(model.classes_), estimator.predict(X)
    labels, predictions = (class_indices(each, classes, len(answers)) for each in (y, answers))
    return score_predictions(labels, predictions, model.seen_).harmonic
