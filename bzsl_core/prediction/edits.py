"""Changes to a fitted model. They are kept apart from what training gave, so each can be undone."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..model.meta_classes import Neighbors
from ..model.statistics import ClassStatistics, SoftCounts, class_moments
from ..support.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Shots:
    """Labelled examples."""

    features: Floats  # (n, F)
    classes: Ints  # (n,)
    replaces: bool = False  # whether the earlier shots of these classes are dropped


@dataclass(frozen=True, eq=False)
class NewClass:
    """An unseen class that comes after all the others."""

    name: Hashable
    attributes: Floats  # (A,)


@dataclass(frozen=True, eq=False)
class Adaptation:
    """What a pile of unlabelled rows taught. It replaces any earlier one."""

    counts: Floats  # (C,) for the classes that there were then; see SoftCounts
    sums: Floats  # (C, D)
    n_rows: int


@dataclass(frozen=True, eq=False)
class Mix:
    """The share of new rows that is expected to come from unseen classes."""

    unseen_share: float


Edit: TypeAlias = Shots | NewClass | Adaptation | Mix


def row_keys(features: Floats) -> list[bytes]:
    """What tells (N, F) rows apart, whatever the precision in which they were read."""
    return [row.tobytes() for row in features.astype(np.float32)]


def shots_in_force(edits: Sequence[Edit]) -> Shots | None:
    """All the shots that no later edit has replaced, by their class or by a label for their row."""
    batches = [edit for edit in edits if isinstance(edit, Shots)]
    if not batches:
        return None
    later_rows: set[bytes] = set()
    later_classes: list[int] = []
    features, classes = [], []
    for shots in reversed(batches):
        keys = row_keys(shots.features)
        kept = ~np.isin(shots.classes, later_classes)
        kept &= np.array([key not in later_rows for key in keys], dtype=bool)
        features.append(shots.features[kept])
        classes.append(shots.classes[kept])
        if shots.replaces:
            later_classes += shots.classes.tolist()
        else:
            later_rows.update(keys)
    return Shots(np.vstack(features[::-1]), np.concatenate(classes[::-1]))


def edited(trained: ClassStatistics, edits: Sequence[Edit]) -> ClassStatistics:
    """The statistics after some edits. The feature space stays as it was fitted."""
    statistics = trained
    if added := [edit.attributes for edit in edits if isinstance(edit, NewClass)]:
        statistics = _with_classes(statistics, np.array(added))
    if shots := shots_in_force(edits):
        rows = statistics.space.transform(shots.features)
        statistics = _with_rows(statistics, rows, shots.classes)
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
    return ClassStatistics(
        statistics.form,
        statistics.space,
        Neighbors(np.vstack([neighbors.attributes, attributes]), seen, n_added),
        np.concatenate([statistics.counts, counts]),
        np.vstack([statistics.means, means]),
        [*statistics.scatters, *scatters],
    )


def _with_rows(statistics: ClassStatistics, rows: Floats, labels: Ints) -> ClassStatistics:
    """The statistics with (N, D) rows pooled into their classes. An unseen class stays unseen.

    n rows with mean a and m with mean b have the scatter S_a + S_b + n·m/(n + m)·(b − a)(b − a)ᵀ.
    """
    form = statistics.form
    added, new_means, new_scatters = class_moments(
        rows, labels, len(statistics.counts), form.scatter
    )
    counts = statistics.counts + added
    means, scatters = statistics.means.copy(), list(statistics.scatters)
    for c in np.flatnonzero(added).tolist():
        step = new_means[c] - means[c]
        between = np.sqrt(statistics.counts[c] * added[c] / counts[c]) * step
        means[c] += added[c] / counts[c] * step
        if form.scatter == "diagonal":
            scatters[c] = scatters[c] + new_scatters[c] + np.square(between)
        elif form.scatter == "root":
            scatters[c] = np.vstack([scatters[c], new_scatters[c], between])
    return ClassStatistics(form, statistics.space, statistics.neighbors, counts, means, scatters)
