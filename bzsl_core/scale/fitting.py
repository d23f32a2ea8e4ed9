"""Class statistics from the pieces of a file: one pass for the PCA, and one for the classes.

A form that keeps no scatters takes a third pass, for their mean Σ̄.

Two groups merge as in Chan, Golub and LeVeque (1979), with no sums of raw squares:

    S = S_a + S_b + (n_a·n_b / n)·δδᵀ        δ = mean_b − mean_a
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, Self, TypeAlias

import numpy as np

from ..families.registry import effective, family_of
from ..model import fitting
from ..model import space as spaces
from ..model.meta_classes import Neighbors
from ..model.space import FeatureSpace, transformed
from ..model.statistics import ClassStatistics, ScatterForm
from ..params import Params
from ..support.errors import InputError
from ..support.types import Components, Floats, Progress
from .cluster import Outcome, Runner, Shared
from .imagenet import ImageNet, Piece

#: How a scatter S is held: whole, as its diagonal, as a root R with RᵀR = S, or not at all.
MomentForm: TypeAlias = Literal["matrix", "diagonal", "root", "none"]


@dataclass(frozen=True)
class Moments:
    """The count, (D,) mean and scatter of a group of rows."""

    form: MomentForm
    count: int
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, rows: Floats, form: MomentForm) -> Self:
        """The moments of (n, D) rows."""
        mean = rows.mean(axis=0, dtype=np.float64)
        return cls(form, len(rows), mean, _summed(form, [_scatter(rows - mean, form)]))

    def merged(self, other: Self) -> Self:
        """The moments of both groups together."""
        count, step = self.count + other.count, other.mean - self.mean
        between = _scatter(np.sqrt(self.count * other.count / count) * step[None], self.form)
        scatter = _summed(self.form, [self.scatter, other.scatter, between])
        return type(self)(self.form, count, self.mean + other.count / count * step, scatter)


def _scatter(deviations: Floats, form: MomentForm) -> Floats:
    """The scatter of (n, D) deviations."""
    if form == "none":
        return np.zeros((0, deviations.shape[1]))
    if form == "root":
        return deviations
    return deviations.T @ deviations if form == "matrix" else np.square(deviations).sum(axis=0)


def _summed(form: MomentForm, scatters: list[Floats]) -> Floats:
    """The sum of scatters. Roots are stacked, and cut back to D rows by a QR factorisation."""
    if form != "root":
        return sum(scatters[1:], scatters[0])
    root = np.vstack(scatters)
    return np.asarray(np.linalg.qr(root, mode="r")) if len(root) > root.shape[1] else root


def fit_streamed(
    files: ImageNet,
    pieces: Sequence[Piece],
    params: Params,
    n_components: Components,
    runner: Runner,
    progress: Progress,
) -> ClassStatistics:
    """The statistics that the family of `params` needs, from the pieces of the training file."""
    family, counts = family_of(params), files.train_counts
    if family.form.raw:
        raise InputError(f"{family.label} is not streamed. Use the full, diagonal or tied model.")
    form, n_passes = family.form, 3 if family.form.scatter == "none" else 2
    steps = itertools.count(1)

    def one_pass(work: Callable[[Shared, Piece], Outcome], shared: Shared) -> Iterator[Outcome]:
        """The outcome for each piece, with the progress through all the passes."""
        for outcome in runner.map(work, shared, pieces):
            yield outcome
            progress(next(steps) / (n_passes * len(pieces)))

    kept = fitting.dimension_to_keep(counts, files.n_features, form, n_components)
    transform = effective(params).feature_transform
    total = reduce(Moments.merged, one_pass(_moments, ("matrix" if kept else "none", transform)))
    basis = spaces.principal_axes(total.scatter, kept) if kept else None
    space = FeatureSpace(total.mean, np.ones_like(total.mean), basis, row_transform=transform)

    classes: dict[int, Moments] = {}
    for parts in one_pass(_class_moments, (space, form.scatter)):
        classes |= {c: classes[c].merged(new) if c in classes else new for c, new in parts.items()}
    means = np.zeros((len(counts), space.dimension))
    means[list(classes)] = [moments.mean for moments in classes.values()]
    empty = np.zeros(space.dimension if form.scatter == "diagonal" else (0, space.dimension))
    scatters = [classes[c].scatter if c in classes else empty for c in range(len(counts))]
    neighbors = Neighbors(files.attributes, counts > 0)
    statistics = ClassStatistics(form, space, neighbors, counts, means, scatters)
    if not form.whitens:
        return fitting.require_variance(statistics)
    if form.scatter == "root":
        return fitting.whitened(statistics, fitting.mean_covariance(statistics))
    return fitting.whitened(statistics, reduce(np.add, one_pass(_share_of_covariance, statistics)))


def _moments(shared: tuple[MomentForm, str | None], piece: Piece) -> Moments:
    """The moments of all a piece's rows, after the feature transform."""
    form, transform = shared
    return Moments.of(transformed(piece.read()[0], transform), form)


def _share_of_covariance(statistics: ClassStatistics, piece: Piece) -> Floats:
    """(D, D): what a piece's rows add to Σ̄."""
    features, labels = piece.read()
    rows = statistics.space.transform(features)
    return fitting.share_of_covariance(rows, labels, statistics.counts, statistics.means)


def _class_moments(shared: tuple[FeatureSpace, ScatterForm], piece: Piece) -> dict[int, Moments]:
    """The moments of each class in a piece, in the model's space."""
    (space, form), (features, labels) = shared, piece.read()
    rows = space.transform(features)
    return {c: Moments.of(rows[labels == c], form) for c in np.unique(labels).tolist()}
