"""Fresh divisions of a data set's classes into seen and unseen."""

import math
from dataclasses import replace
from numbers import Integral

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import draw_split, seen_classes_of
from ..support.errors import InputError

MAX_SPLITS = 100
_FEWEST_SEEN = 3  # Each split is tuned on a validation task of its own, which needs these.


def class_splits(
    data: Dataset, count: int, seen_only: bool = False, seed: int = 0
) -> list[Dataset]:
    """`count` data sets on the same features, no two with the same unseen classes.

    Training and test rows are pooled, the unseen classes are drawn by name, and 20% of every other
    class is held out. With `seen_only`, the pool is the training rows, so no test row plays any
    part. A larger `count` gives the same first splits.
    """
    if not isinstance(count, Integral) or not 1 <= count <= MAX_SPLITS:
        raise InputError(f"The number of splits is {count!r}. Use 1 to {MAX_SPLITS}.")
    source = seen_classes_of(data) if seen_only else data
    rows = np.union1d(source.train_rows, source.test_rows)
    labels = source.name_ranks[source.labels[rows]]
    groups = None if source.groups is None else source.groups[rows]
    classes = np.unique(labels)
    size = _number_unseen(data, len(classes))
    if count > (possible := math.comb(len(classes), size)):
        raise InputError(
            f"There are only {possible} ways to choose {size} unseen classes from {len(classes)}. "
            f"Ask for at most {possible} splits."
        )
    rng = np.random.default_rng(seed)
    splits: dict[frozenset[int], Dataset] = {}
    while len(splits) < count:
        unseen = rng.choice(classes, size, replace=False)
        is_train, is_test = draw_split(labels, np.isin(labels, unseen), rng, groups)
        split = replace(
            source,
            train_rows=rows[is_train],
            test_rows=rows[is_test],
            validation_classes=source.validation_classes[:0],
        )
        splits.setdefault(frozenset(unseen.tolist()), split)
    return list(splits.values())


def _number_unseen(data: Dataset, n_classes: int) -> int:
    """How many of `n_classes` to draw: the data set's own share, and two if possible."""
    if n_classes <= _FEWEST_SEEN:
        raise InputError(
            f"Redrawing the unseen classes needs at least {_FEWEST_SEEN + 1} classes with rows, "
            f"and there are {n_classes}. Compare on the data set's own split."
        )
    share = float(np.mean(~data.seen))
    return min(max(2, round(n_classes * share)), n_classes - _FEWEST_SEEN)
