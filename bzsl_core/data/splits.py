"""Splits: into seen and unseen, into training and test, and the validation task."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..support.errors import InputError
from ..support.types import Bools, Ints
from .dataset import Dataset
from .names import listed

HELD_OUT = 0.2
VALIDATION_FOLDS = 3
SEED = 0
MAX_SHOTS = 10


def rank_within_class(labels: Ints, rng: np.random.Generator) -> Ints:
    """Number each class's rows 0, 1, 2… in a random order."""
    order = rng.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    ranks = np.empty(len(labels), dtype=np.intp)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def hold_out(labels: Ints, rng: np.random.Generator) -> Bools:
    """Mark 20% of each class's rows, never all of them."""
    counts = np.bincount(labels)
    # Carrying the fractions from class to class gives 20% even of classes with two rows.
    owed = np.cumsum(np.where(counts > 1, HELD_OUT * counts, 0))
    quota = np.diff(np.ceil(owed - 1e-9), prepend=0)
    return rank_within_class(labels, rng) < np.minimum(quota, counts - 1)[labels]


@dataclass(frozen=True)
class Split:
    """The training and test rows, and what had to be assumed to get them."""

    train_rows: Ints
    test_rows: Ints
    notices: tuple[str, ...]
    used_seed: bool


def complete_split(
    labels: Ints, names: list[str], is_test: Bools | None, unseen: Bools | None, seed: int
) -> Split:
    """Fill in what a file leaves open: which rows are for testing, and which classes unseen."""
    rng, notices = np.random.default_rng(seed), []
    used_seed = False
    has_rows = np.bincount(labels, minlength=len(names)) > 0
    if unseen is None:
        trained = labels if is_test is None else labels[~is_test]
        unseen = np.bincount(trained, minlength=len(names)) == 0
        if not unseen.any():
            count = max(1, round(HELD_OUT * len(names)))
            unseen[rng.choice(len(names), count, replace=False)] = True
            used_seed = True
            chosen = listed([names[c] for c in np.flatnonzero(unseen)], most=200)
            notices.append(f"No class was marked unseen, so seed {seed} chose: {chosen}.")
    if is_test is None and unseen.any() and not has_rows[unseen].any():
        is_test = np.zeros(len(labels), dtype=bool)
        notices.append(
            "The unseen classes have no examples, so every row is used for training and there "
            "are no test scores. The validation task gives the estimate."
        )
    elif is_test is None:
        is_test, used_seed = hold_out(labels, rng), True
        notices.append(f"No split was given, so seed {seed} held out 20% of each seen class.")
    elif moved := np.count_nonzero(unseen[labels] & ~is_test):
        notices.append(f"{moved} training rows belong to unseen classes, and became test rows.")
    is_test = is_test | unseen[labels]
    untrained = (np.bincount(labels[~is_test], minlength=len(names)) == 0) & ~unseen
    if untrained.any():
        which = listed([names[c] for c in np.flatnonzero(untrained)])
        notices.append(f"With no training row, these classes count as unseen: {which}.")
    return Split(np.flatnonzero(~is_test), np.flatnonzero(is_test), tuple(notices), used_seed)


def validation_tasks(data: Dataset, seed: int = SEED) -> list[Dataset]:
    """GZSL problems made of training rows alone.

    In each, some seen classes act as unseen and 20% of every other is held out. There is one
    task if the data set names validation classes, and otherwise up to three folds of classes.
    """
    rng = np.random.default_rng(seed)
    seen = np.flatnonzero(data.seen)
    if len(seen) < 3:
        raise InputError(
            f"Validation needs at least 3 seen classes, and there are {len(seen)}. "
            "Mark fewer classes as unseen."
        )
    folds = [data.validation_classes]
    if not len(data.validation_classes):
        # As many as the real task has in proportion, and two if possible, so that they compete.
        size = int(np.clip(round(len(seen) * np.mean(~data.seen)), 2, max(2, len(seen) // 3)))
        size = min(size, len(seen) - 2)
        n_folds = min(VALIDATION_FOLDS, len(seen) // size)
        folds = list(rng.permutation(seen)[: n_folds * size].reshape(n_folds, size))
    return [_validation_task(data, fold, rng) for fold in folds]


def _validation_task(data: Dataset, acting_unseen: Ints, rng: np.random.Generator) -> Dataset:
    """The task in which these seen classes act as unseen. It has the seen classes only."""
    is_unseen = np.isin(data.train_labels, acting_unseen)
    held = hold_out(data.train_labels, rng) | is_unseen
    if not _varying_class(data, ~held):
        # With tiny classes, holding out can leave no spread to learn from, so one keeps its rows.
        held &= ~np.isin(data.train_labels, _varying_class(data, ~is_unseen))
    renumbered = np.where(data.seen, data.seen.cumsum() - 1, -1)
    return replace(
        data,
        labels=renumbered[data.labels],
        attributes=data.attributes[data.seen],
        other_attributes={},
        descriptions=data.descriptions and tuple(compress(data.descriptions, data.seen)),
        train_rows=data.train_rows[~held],
        test_rows=data.train_rows[held],
        validation_classes=data.validation_classes[:0],
    )


def _varying_class(data: Dataset, among: Bools) -> list[int]:
    """The first class with two different rows among these training rows, in a list; or []."""
    rows, labels = data.train_rows[among], data.train_labels[among]
    for label in np.flatnonzero(np.bincount(labels) > 1):
        if np.ptp(data.features[rows[labels == label]], axis=0).any():
            return [int(label)]
    return []


def with_all_rows_for_training(data: Dataset) -> Dataset:
    """The same data set, with its test rows moved to training."""
    rows = np.union1d(data.train_rows, data.test_rows)
    return replace(data, train_rows=rows, test_rows=rows[:0])


def stratified_sample(data: Dataset, share: float) -> Dataset:
    """A seeded share of each class's training rows and of its test rows."""
    rng = np.random.default_rng(SEED)

    def sample(rows: Ints, at_least: int) -> Ints:
        """The share of these rows, and at least so many of each class."""
        labels = data.labels[rows]
        quota = np.maximum(at_least, np.floor(share * np.bincount(labels)))
        return rows[rank_within_class(labels, rng) < quota[labels]]

    train, test = sample(data.train_rows, 2), sample(data.test_rows, 1)
    notice = (
        f"This is a stratified sample: {len(train):,} of {len(data.train_rows):,} "
        f"training rows and {len(test):,} of {len(data.test_rows):,} test rows."
    )
    return replace(
        data,
        train_rows=train,
        test_rows=test,
        notices=(*data.notices, notice),
        choices=(*data.choices, f"{100 * share:.3g}% sample"),
    )


def shot_numbers(data: Dataset) -> Ints:
    """For each test row, k if it is its class's k-th shot, and 0 if it is outside the pool.

    An unseen class's pool holds up to 10 of its test rows, and never more than half.
    """
    labels = data.test_labels
    quota = np.minimum(MAX_SHOTS, np.bincount(labels, minlength=len(data.seen)) // 2) * ~data.seen
    ranks = rank_within_class(labels, np.random.default_rng(SEED))
    return np.where(ranks < quota[labels], ranks + 1, 0)
