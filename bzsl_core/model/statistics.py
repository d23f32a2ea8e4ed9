"""Everything that is learned from rows. No slider changes any of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..data.checks import require_two_seen_classes
from ..support.types import Components, Floats, Ints
from . import space as spaces
from .meta_classes import Neighbors
from .prototypes import Prototypes
from .space import FeatureSpace

_FLOAT64_WORK = 2e7  # classes × rows × dimensions that are still quick in float64
# float32 loses a row's place in its class once classes are this many variances apart.
_FLOAT32_SEPARATION = 30.0
_FLOAT32_RANGE = (1e-10, 1e10)


@dataclass(frozen=True, eq=False)
class ClassStatistics:
    """Class statistics in the model's space.

    For the full model the space is whitened, so Σ̄ = I, and `scatters[c]` is a root R of the
    class's scatter, S = RᵀR: a class of n rows costs n × D numbers, not D × D. For the diagonal
    model `scatters[c]` is the diagonal of S.
    """

    covariance_type: str
    space: FeatureSpace
    neighbors: Neighbors
    counts: Ints  # (C,)
    means: Floats  # (C, D); zero for a class with no rows
    scatters: Sequence[Floats]

    def __getstate__(self) -> dict[str, object]:
        """What travels to a cluster's workers; the cached prototypes hold a lock."""
        return {name: value for name, value in vars(self).items() if name != "prototypes"}

    @property
    def dimension(self) -> int:
        return self.means.shape[1]

    @cached_property
    def global_mean(self) -> Floats:
        """μ0, the mean of the seen classes' means."""
        return self.means[self.neighbors.seen].mean(axis=0)

    @cached_property
    def mean_variance(self) -> float:
        """v̄, the mean of Σ̄'s diagonal, for the diagonal model."""
        classes = np.flatnonzero(self.neighbors.seen & (self.counts > 1)).tolist()
        return float(np.mean([self.scatters[c].mean() / (self.counts[c] - 1) for c in classes]))

    @cached_property
    def prototypes(self) -> Prototypes:
        return Prototypes(self.neighbors.attributes, self.neighbors.seen, self.means)

    def with_shots(self, rows: Floats, labels: Ints) -> Self:
        """Give unseen classes a few rows, which update their own predictives and nothing else."""
        counts, means, scatters = class_statistics(
            rows, labels, len(self.counts), self.covariance_type
        )
        return replace(
            self,
            counts=np.where(counts > 0, counts, self.counts),
            means=np.where(counts[:, None] > 0, means, self.means),
            scatters=[scatters[c] if n else self.scatters[c] for c, n in enumerate(counts)],
        )


def class_statistics(
    rows: Floats, labels: Ints, n_classes: int, covariance_type: str
) -> tuple[Ints, Floats, list[Floats]]:
    """Counts, means and scatters, in the forms that Training describes."""
    counts = np.bincount(labels, minlength=n_classes)
    means = np.zeros((n_classes, rows.shape[1]))
    scatters = []
    for c, members in enumerate(np.split(np.argsort(labels, kind="stable"), counts.cumsum()[:-1])):
        if len(members):
            means[c] = rows[members].mean(axis=0)
        deviations = rows[members] - means[c]
        if covariance_type == "diag":
            scatters.append(np.square(deviations).sum(axis=0))
        elif len(members) > 2 * rows.shape[1]:
            scatters.append(np.linalg.qr(deviations, mode="r"))
        else:
            scatters.append(deviations)
    return counts, means, scatters


def fit_statistics(
    features: Floats,
    labels: Ints,
    attributes: Floats,
    covariance_type: str = "full",
    n_components: Components = "auto",
    standardize: bool = False,
    feature_names: Sequence[str] | None = None,
) -> ClassStatistics:
    """Fit the space and the class statistics on (N, F) training rows."""
    counts = np.bincount(labels, minlength=len(attributes))
    require_two_seen_classes(counts)
    spare_rows = len(features) - int(np.count_nonzero(counts))
    spaces.require_variation(spare_rows > 0)
    kept = spaces.components_to_keep(n_components, covariance_type, features.shape[1], spare_rows)
    space, rows = _reduce(features, kept, standardize)
    _, means, scatters = class_statistics(rows, labels, len(attributes), covariance_type)
    statistics = ClassStatistics(
        covariance_type, space, Neighbors(attributes, counts > 0), counts, means, scatters
    )
    if covariance_type == "diag":
        spaces.require_variation(statistics.mean_variance > 0)
        return statistics
    return whitened(statistics, feature_names)


def _reduce(features: Floats, kept: int | None, standardize: bool) -> tuple[FeatureSpace, Floats]:
    """Centre, scale and project the training rows."""
    # A constant column must centre to exactly zero, or scaling would blow its rounding error up.
    constant = features.min(axis=0) == features.max(axis=0)
    center = np.where(constant, features[0], features.mean(axis=0, dtype=np.float64))
    rows = features - center
    scale = np.ones_like(center)
    if standardize:
        scale = np.where(constant, 1.0, rows.std(axis=0))
        rows /= scale
    if kept is None:
        return FeatureSpace(center, scale), rows
    basis = spaces.principal_axes_of_rows(rows, kept)
    return FeatureSpace(center, scale, basis), rows @ basis


def whitened(
    statistics: ClassStatistics, feature_names: Sequence[str] | None = None
) -> ClassStatistics:
    """Move full-covariance statistics to the space where Σ̄, the mean class covariance, is I."""
    counts, space = statistics.counts, statistics.space
    covariance = np.zeros((statistics.dimension, statistics.dimension))
    for c in np.flatnonzero(counts > 1).tolist():
        covariance += statistics.scatters[c].T @ statistics.scatters[c] / (counts[c] - 1)
    covariance /= np.count_nonzero(counts > 1)
    whitener, log_jacobian, constant = spaces.whitening(
        covariance, np.abs(statistics.means).max(axis=0)
    )
    notices = []
    if constant and space.basis is None:
        notices.append(spaces.dropped_columns_notice(constant, feature_names))
    if whitener.shape[1] < statistics.dimension:
        notices.append(
            f"Kept {whitener.shape[1]} of {statistics.dimension} dimensions: "
            "in the others no seen class varies."
        )
    spare_rows = int(counts.sum() - np.count_nonzero(counts))
    space = replace(
        space,
        whitener=whitener,
        log_jacobian=log_jacobian,
        notices=tuple(notices),
        warning=spaces.crowding_warning(whitener.shape[1], spare_rows),
    )
    scatters = [root @ whitener for root in statistics.scatters]
    return replace(statistics, space=space, means=statistics.means @ whitener, scatters=scatters)


def in_working_precision(statistics: ClassStatistics, rows: Floats) -> Floats:
    """Rows of the model's space, in float32 where that is safe and pays."""
    if len(statistics.counts) * rows.size <= _FLOAT64_WORK:
        return rows
    variance = statistics.mean_variance if statistics.covariance_type == "diag" else 1.0
    separation = np.square(statistics.means[statistics.counts > 0]).mean(axis=1).max() / variance
    in_range = _FLOAT32_RANGE[0] < max(rows.max(), -rows.min()) < _FLOAT32_RANGE[1]
    return rows.astype(np.float32) if in_range and separation < _FLOAT32_SEPARATION else rows
