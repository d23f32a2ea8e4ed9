"""Splits: into seen and unseen, into training and test, and the validation task.

Whatever a seed draws is drawn from the classes sorted by name, so their order changes nothing.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from ..support.errors import InputError
from ..support.types import Bools, Ints
from .dataset import Dataset
from .names import listed, name_ranks

HELD_OUT = 0.2
VALIDATION_FOLDS = 3
SEED = 0
MAX_SHOTS = 10
_FURTHER_FOLDS, _ROWS = 12, 50
_FURTHER_CLASSES = 400  # that act as unseen, summed over the further folds, at most


def rank_within_class(labels: Ints, rng: np.random.Generator) -> Ints:
    """Number each class's rows 0, 1, 2… in a random order."""
    order = rng.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    ranks = np.empty(len(labels), dtype=np.intp)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def hold_out(labels: Ints, rng: np.random.Generator) -> Bools:
    """Mark 20% of each class's rows, never all of them. Number the classes by `name_ranks`."""
    counts = np.bincount(labels)
    # Carrying the fractions from class to class gives 20% even of classes with two rows.
    owed = np.cumsum(np.where(counts > 1, HELD_OUT * counts, 0))
    quota = np.diff(np.ceil(owed - 1e-9), prepend=0)
    return rank_within_class(labels, rng) < np.minimum(quota, counts - 1)[labels]


def draw_split(
    labels: Ints, is_unseen: Bools, rng: np.random.Generator, groups: Ints | None = None
) -> tuple[Bools, Bools]:
    """Mark the training rows and the scored rows: the unseen ones, and 20% of each seen class.

    All arrays are (N,), with classes numbered by `name_ranks`. With `groups`, whole groups are
    scored, and the unseen rows of a group that is trained on are in neither set.
    """
    if groups is None:
        is_scored = hold_out(labels, rng) | is_unseen
    else:
        is_scored = _hold_out_groups(labels, is_unseen, groups, rng)
    return ~is_scored & ~is_unseen, is_scored


def _hold_out_groups(
    labels: Ints, is_unseen: Bools, groups: Ints, rng: np.random.Generator
) -> Bools:
    """Take groups in a random order, while their classes are short of 20% and keep other rows."""
    counts = np.bincount(labels)
    held, is_scored = np.zeros_like(counts), ~np.isin(groups, groups[~is_unseen])
    held += np.bincount(labels[is_scored], minlength=len(counts))
    rows_by_group = pd.Series(groups).groupby(groups).indices
    for group in rng.permutation(np.unique(groups[~is_scored])):
        rows = rows_by_group[group]
        own, after = labels[rows], held + np.bincount(labels[rows], minlength=len(counts))
        is_wanted = np.mean(held[own] < HELD_OUT * counts[own]) >= 0.5
        is_needed = (is_unseen[rows] & (held[own] == 0)).any()
        if (is_wanted or is_needed) and (is_unseen[rows] | (after < counts)[own]).all():
            is_scored[rows], held = True, after
    if not is_scored.any():
        raise InputError(
            "No group can be held out, since each holds all the rows of some seen class. "
            "Give rows of more groups, or give the column of groups the role `ignore`."
        )
    return is_scored


@dataclass(frozen=True)
class Split:
    """The training and test rows, and what had to be assumed to get them."""

    train_rows: Ints
    test_rows: Ints
    notices: tuple[str, ...]
    used_seed: bool


def complete_split(
    labels: Ints,
    names: list[str],
    is_test: Bools | None,
    unseen: Bools | None,
    seed: int,
    groups: Ints | None = None,
    are_chosen: bool = False,
) -> Split:
    """Fill in what a file leaves open: which rows are for testing, and which classes unseen.

    `are_chosen` says that the user, not the file, named the unseen classes. If they are the very
    ones that the seed would draw, the rows stay those of that draw.
    """
    rng, notices, ranks = np.random.default_rng(seed), [], name_ranks(names)
    drawn = np.isin(ranks, rng.choice(len(names), max(1, round(HELD_OUT * len(names))), False))
    used_seed = False
    has_rows = np.bincount(labels, minlength=len(names)) > 0
    if unseen is None:
        trained = labels if is_test is None else labels[~is_test]
        unseen = np.bincount(trained, minlength=len(names)) == 0
        if not unseen.any():
            unseen, used_seed = drawn, True
            chosen = listed([names[c] for c in np.flatnonzero(unseen)], most=200)
            notices.append(f"No class was marked unseen, so seed {seed} chose: {chosen}.")
    if not (used_seed or (are_chosen and (unseen == drawn).all())):
        rng = np.random.default_rng(seed)
    if is_test is not None:
        if moved := np.count_nonzero(unseen[labels] & ~is_test):
            notices.append(f"{moved} training rows belong to unseen classes, and became test rows.")
        is_test = is_test | unseen[labels]
        is_train = ~is_test
    elif unseen.any() and not has_rows[unseen].any():
        is_train, is_test = np.ones(len(labels), dtype=bool), np.zeros(len(labels), dtype=bool)
        notices.append(
            "The unseen classes have no examples, so every row is used for training and there "
            "are no test scores. The validation task gives the estimate."
        )
    else:
        is_train, is_test = draw_split(ranks[labels], unseen[labels], rng, groups)
        used_seed = True
        what = "20% of each seen class" if groups is None else "about 20% of the groups, whole"
        notices.append(f"No split was given, so seed {seed} held out {what}.")
    untrained = (np.bincount(labels[is_train], minlength=len(names)) == 0) & ~unseen
    if untrained.any():
        which = listed([names[c] for c in np.flatnonzero(untrained)])
        notices.append(f"With no training row, these classes count as unseen: {which}.")
    return Split(np.flatnonzero(is_train), np.flatnonzero(is_test), tuple(notices), used_seed)


def validation_tasks(data: Dataset) -> list[Dataset]:
    """GZSL problems made of training rows alone, drawn with the data set's seed.

    In each, some seen classes act as unseen and 20% of every other is held out. There is one
    task if the data set names validation classes, and otherwise up to three folds of classes.
    """
    rng, size = np.random.default_rng(data.seed), _fold_size(data)
    folds = [data.validation_classes]
    if not len(data.validation_classes):
        folds = _deal_classes(data, size, rng)[:VALIDATION_FOLDS]
    return [_validation_task(data, fold, rng) for fold in folds]


def further_tasks(data: Dataset) -> list[Dataset]:
    """About twelve more folds of classes, on which a search chooses among its leading settings.

    The classes are dealt out again and again, so each acts as unseen about equally often. Large
    folds vary little, so fewer of them will do. Which classes are unseen matters far more than
    which rows are scored, so a fold scores at most 50 rows of a class.
    """
    rng, size = np.random.default_rng([data.seed, 1]), _fold_size(data)
    count = int(np.clip(_FURTHER_CLASSES // size, 2, _FURTHER_FOLDS))
    folds: list[Ints] = []
    while len(folds) < count:
        folds += _deal_classes(data, size, rng)
    tasks = (_validation_task(data, fold, rng) for fold in folds[:count])
    return [
        replace(task, test_rows=task.test_rows[rank_within_class(task.test_labels, rng) < _ROWS])
        for task in tasks
    ]


def _fold_size(data: Dataset) -> int:
    """How many classes act as unseen: the real task's share, and two if possible, to compete."""
    n_seen = int(data.seen.sum())
    if n_seen < 3:
        raise InputError(
            f"Validation needs at least 3 seen classes, and there are {n_seen}. "
            "Mark fewer classes as unseen."
        )
    size = np.clip(round(n_seen * np.mean(~data.seen)), 2, max(2, n_seen // 3))
    return min(int(size), n_seen - 2)


def _deal_classes(data: Dataset, size: int, rng: np.random.Generator) -> list[Ints]:
    """As many disjoint, random sets of `size` seen classes as there are."""
    by_name = np.argsort(data.name_ranks)
    seen = rng.permutation(by_name[data.seen[by_name]])
    return list(seen[: len(seen) // size * size].reshape(-1, size))


def _validation_task(data: Dataset, acting_unseen: Ints, rng: np.random.Generator) -> Dataset:
    """The task in which these seen classes act as unseen. It has the seen classes only."""
    is_unseen = np.isin(data.train_labels, acting_unseen)
    groups = None if data.groups is None else data.groups[data.train_rows]
    is_train, is_scored = draw_split(data.name_ranks[data.train_labels], is_unseen, rng, groups)
    if groups is None and not _varying_class(data, is_train):
        # With tiny classes, holding out can leave no spread to learn from, so one keeps its rows.
        is_train |= np.isin(data.train_labels, _varying_class(data, ~is_unseen))
        is_scored = ~is_train
    rows = data.train_rows
    return replace(seen_classes_of(data), train_rows=rows[is_train], test_rows=rows[is_scored])


def seen_classes_of(data: Dataset) -> Dataset:
    """The training rows alone, with the seen classes numbered from 0."""
    seen = data.seen
    return replace(
        data,
        labels=np.where(seen, seen.cumsum() - 1, -1)[data.labels],
        attributes=data.attributes[seen],
        other_attributes={name: table[seen] for name, table in data.other_attributes.items()},
        descriptions=data.descriptions and tuple(compress(data.descriptions, seen)),
        test_rows=data.test_rows[:0],
        validation_classes=data.validation_classes[:0],
    )


def _varying_class(data: Dataset, among: Bools) -> list[int]:
    """The first class by name with two different rows among these training rows; or []."""
    rows, labels = data.train_rows[among], data.train_labels[among]
    for label in sorted(np.flatnonzero(np.bincount(labels) > 1), key=data.name_ranks.take):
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
