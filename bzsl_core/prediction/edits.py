"""Changes to a fitted model. They are kept apart from what training gave, so each can be undone."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from ..data.pile import Keys
from ..model.meta_classes import Neighbors
from ..model.statistics import ClassStatistics, SoftCounts, class_moments
from ..support.types import Bools, Floats, Ints
from .guarantee import Guarantee

NONE_OF_THESE = "none of these"
#: In place of a class's position: no label, the label NONE_OF_THESE, and a label that is no class.
UNLABELLED, UNLISTED, UNKNOWN = -1, -2, -3
_ROUNDING = 1e-4  # of a row's length: what an encoder's batches can differ by, and more


@dataclass(frozen=True, eq=False)
class Shots:
    """Labelled examples."""

    features: Floats  # (n, F)
    classes: Ints  # (n,) positions, or UNLISTED
    keys: Keys
    #: Whether the earlier shots of these classes are dropped. Such shots are the paper's, and count
    #: in full; others take the weight that validation chose.
    replaces: bool = False


@dataclass(frozen=True, eq=False)
class NewClass:
    """An unseen class that comes after all the others."""

    name: Hashable
    attributes: Floats  # (A,)


@dataclass(frozen=True, eq=False)
class Adaptation:
    """The soft counts and sums of a pile of unlabelled rows. It replaces any earlier one."""

    counts: Floats  # (C,) for the classes that there were then; see SoftCounts
    sums: Floats  # (C, D)
    n_rows: int


@dataclass(frozen=True, eq=False)
class Mix:
    """The share of new rows that is expected to come from unseen classes."""

    unseen_share: float


#: A Guarantee is in force only while it is the last edit.
Edit: TypeAlias = Shots | NewClass | Adaptation | Mix | Guarantee


def encode_alike(features: Floats, others: Floats) -> Bools:
    """(N, M): which of an encoder's (N, F) and (M, F) rows differ by no more than its rounding."""
    rows, others = features.astype(np.float64), others.astype(np.float64)
    squares = np.vecdot(rows, rows)[:, None] + np.vecdot(others, others)
    return squares - 2 * rows @ others.T <= _ROUNDING**2 * squares / 2


def shots_in_force(edits: Sequence[Edit]) -> list[Shots]:
    """The shots that no later edit has replaced, by their class or by a label for their row."""
    later_rows: set[int] = set()
    later_classes: list[int] = []
    in_force = []
    for shots in reversed([edit for edit in edits if isinstance(edit, Shots)]):
        keys = shots.keys.tolist()
        kept = ~np.isin(shots.classes, later_classes)
        kept &= np.array([key not in later_rows for key in keys], dtype=bool)
        arrays = shots.features[kept], shots.classes[kept], shots.keys[kept]
        in_force.append(Shots(*arrays, shots.replaces))
        if shots.replaces:
            later_classes += shots.classes.tolist()
        else:
            later_rows.update(keys)
    return in_force[::-1]


def joined(batches: Sequence[Shots]) -> Shots | None:
    """Batches of shots as one, or None if there are none."""
    if not batches:
        return None
    features, classes, keys = zip(*((s.features, s.classes, s.keys) for s in batches), strict=True)
    return Shots(np.vstack(features), np.concatenate(classes), np.concatenate(keys))


def edited(trained: ClassStatistics, edits: Sequence[Edit], label_weight: float) -> ClassStatistics:
    """The statistics after some edits. The feature space stays as it was fitted."""
    statistics, in_force = trained, shots_in_force(edits)
    if added := [edit.attributes for edit in edits if isinstance(edit, NewClass)]:
        statistics = _with_classes(statistics, np.array(added))
    for replaces, weight in ((True, 1.0), (False, label_weight)):
        if shots := joined([batch for batch in in_force if batch.replaces == replaces]):
            is_listed = shots.classes != UNLISTED
            rows = statistics.space.transform(shots.features[is_listed])
            statistics = with_rows(statistics, rows, shots.classes[is_listed], weight)
    if adaptations := [edit for edit in edits if isinstance(edit, Adaptation)]:
        last = adaptations[-1]
        later = len(statistics.counts) - len(last.counts)
        soft = SoftCounts(np.pad(last.counts, (0, later)), np.pad(last.sums, ((0, later), (0, 0))))
        statistics = statistics.with_unlabelled(soft)
    return statistics


def _with_classes(statistics: ClassStatistics, attributes: Floats) -> ClassStatistics:
    """The statistics with further unseen classes, from their (n, A) attributes."""
    n_added, neighbors = len(attributes), statistics.neighbors
    no_rows, no_labels = np.zeros((0, statistics.dimension)), np.zeros(0, dtype=np.intp)
    counts, means, scatters = class_moments(no_rows, no_labels, n_added, statistics.form.scatter)
    seen = np.pad(neighbors.seen, (0, n_added))
    ranks = np.append(neighbors.name_ranks, np.arange(len(neighbors.seen), len(seen)))
    attributes = np.vstack([neighbors.attributes, attributes])
    return ClassStatistics(
        statistics.form,
        statistics.space,
        Neighbors(attributes, seen, n_added, ranks, neighbors.chosen),
        np.concatenate([statistics.counts, counts]),
        np.vstack([statistics.means, means]),
        [*statistics.scatters, *scatters],
    )


def with_rows(
    statistics: ClassStatistics, rows: Floats, labels: Ints, unseen_weight: float
) -> ClassStatistics:
    """The statistics with (N, D) rows pooled into their classes. An unseen class stays unseen.

    Each row of an unseen class counts as `unseen_weight` rows. n rows with mean a, and m with mean
    b, have the scatter S_a + S_b + n·m/(n + m)·(b − a)(b − a)ᵀ.
    """
    form, weights = statistics.form.scatter, np.where(statistics.neighbors.seen, 1, unseen_weight)
    n_new, new_means, new_scatters = class_moments(rows, labels, len(weights), form)
    added = weights * n_new
    counts: Any = statistics.counts + added  # no longer whole numbers
    means, scatters = statistics.means.copy(), list(statistics.scatters)
    for c in np.flatnonzero(added).tolist():
        step = new_means[c] - means[c]
        between = np.sqrt(statistics.counts[c] * added[c] / counts[c]) * step
        means[c] += added[c] / counts[c] * step
        if form == "diagonal":
            scatters[c] = scatters[c] + weights[c] * new_scatters[c] + np.square(between)
        elif form == "root":
            scatters[c] = np.vstack([scatters[c], np.sqrt(weights[c]) * new_scatters[c], between])
    return replace(statistics, counts=counts, means=means, scatters=scatters)
