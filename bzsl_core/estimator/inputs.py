"""The estimator's checks on X and y: bzsl's own errors, with scikit-learn's wording beside them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from ..data import checks
from ..prediction.predictor import Predictor
from ..support.errors import InputError
from ..support.types import Floats, Ints


class InputTypeError(InputError, TypeError):
    """Bad input for which scikit-learn's callers expect a TypeError."""


@contextmanager
def _with_wording_of(check: Callable[[], object]) -> Iterator[None]:
    """Add to an InputError what one of scikit-learn's checks says, which other tools look for."""
    try:
        yield
    except InputError as ours:
        try:
            check()
        except (TypeError, ValueError) as theirs:
            kind = InputTypeError if isinstance(theirs, TypeError) else InputError
            first, *rest = str(theirs).splitlines()
            advice = [line for line in rest if line.startswith("Reshape")]
            raise kind(f"{ours} ({' '.join([first, *advice])})") from None
        raise


def training_features(estimator: BaseEstimator, X: Any) -> Floats:
    """(N, F) rows for `fit`. Sets `n_features_in_` and `feature_names_in_`."""
    with _with_wording_of(lambda: check_array(X, accept_sparse=True)):
        features = checks.as_matrix(X, "features")
    names = checks.column_names(X)
    has_names = names is not None and len(set(names)) == len(names)
    validate_data(estimator, X if has_names else features, skip_check_array=True)
    return features


def training_labels(
    y: Any, table: pd.DataFrame, n_rows: int, sort_classes: bool
) -> tuple[pd.DataFrame, Ints]:
    """The attribute table, indexed as `y` names the classes, and each label's position in it."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None. Give the labels.")
    if np.asarray(y, dtype=object).shape == (n_rows, 1):
        column_or_1d(y, warn=True)
    if sort_classes and _are_codes(np.asarray(y), table.index):
        table = table.set_axis(np.argsort(sorted_order(table.index)))
    with _with_wording_of(lambda: check_classification_targets(y)):
        labels = checks.class_indices(y, table.index, n_rows)
    if (found := len(np.unique(labels))) < 2:
        raise InputError(
            f"The labels name {found} class{'' if found == 1 else 'es'}. A meta-class is built "
            "from other seen classes, so give training rows for at least two."
        )
    return table, labels


def _are_codes(y: np.ndarray, classes: pd.Index) -> bool:
    """Whether `y` holds positions among the sorted classes, as ensembles pass in place of labels.

    They number only the classes that have rows. So the positions are known to be ours only if
    they reach the last class.
    """
    if y.dtype.kind not in "iu" or not y.size or y.min() < 0:
        return False
    if pd.Index(np.unique(y)).isin(classes).all():
        return False
    if y.max() < len(classes) - 1:
        raise InputError(
            f"The labels are numbers up to {y.max()}, and not the {len(classes)} classes of the "
            "attributes. VotingClassifier and cross_val_predict renumber the classes of y, and "
            "cannot answer with any other. Give them the attributes of the classes in y alone."
        )
    return bool(y.max() == len(classes) - 1)


def sorted_order(classes: pd.Index) -> Ints:
    """The positions of the classes in sorted order; by their text, if they are of mixed types."""
    try:
        return np.argsort(classes.to_numpy(), kind="stable")
    except TypeError:
        return np.argsort(classes.map(str).to_numpy(), kind="stable")


def new_features(predictor: Predictor, X: Any, name: str) -> Floats:
    """(N, F) rows for a fitted model called `name`. A DataFrame's columns are matched by name."""
    X = checks.in_column_order(X, predictor.feature_names)
    with _with_wording_of(lambda: check_array(X, accept_sparse=True)):
        features = checks.as_matrix(X, "features")
    if features.shape[1] != predictor.n_features:
        raise InputError(
            f"X has {features.shape[1]} features, but {name} is expecting {predictor.n_features} "
            "features as input. Give the same features that the model was trained on."
        )
    return features
