"""Everything that is learned from rows. No slider changes any of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..support.types import Floats, Ints
from .forms import Form, ScatterForm
from .meta_classes import Neighbors
from .prototypes import Prototypes
from .space import FeatureSpace


@dataclass(frozen=True)
class SoftCounts:
    """Unlabelled rows shared out among the classes, with r[row, c] of each going to class c."""

    counts: Floats  # (C,) Σ r; zero for a seen class
    sums: Floats  # (C, D) Σ r·x; zero for a seen class


@dataclass(frozen=True, eq=False)
class ClassStatistics:
    """Each class's count n, mean x̄ and scatter S = Σ (x − x̄)(x − x̄)ᵀ, in the model's space."""

    form: Form
    space: FeatureSpace
    neighbors: Neighbors
    counts: Ints  # (C,)
    means: Floats  # (C, D); zero for a class with no rows
    scatters: Sequence[Floats]  # one a class, as `form.scatter` says
    unlabelled: SoftCounts | None = None  # what adapting to unlabelled rows found

    @property
    def dimension(self) -> int:
        """D."""
        return self.means.shape[1]

    @cached_property
    def global_mean(self) -> Floats:
        """(D,): μ0, the mean of the seen classes' means."""
        return self.means[self.neighbors.seen].mean(axis=0)

    @cached_property
    def between_variances(self) -> Floats:
        """(D,): the variance of the seen classes' means."""
        return self.means[self.neighbors.seen].var(axis=0)

    @cached_property
    def mean_variance(self) -> float:
        """v̄, the mean of the diagonal of Σ̄, which is the seen classes' mean covariance."""
        if self.form.whitens:
            return 1.0
        classes = np.flatnonzero(self.neighbors.seen & (self.counts > 1)).tolist()
        return float(np.mean([self.scatters[c].mean() / (self.counts[c] - 1) for c in classes]))

    @cached_property
    def prototypes(self) -> Prototypes:
        """The regression of the seen classes' means on their attributes."""
        return Prototypes(self.neighbors.attributes, self.neighbors.seen, self.means, self.space)

    def with_shots(self, rows: Floats, labels: Ints) -> Self:
        """Give unseen classes a few rows, which update their own predictives and nothing else."""
        counts, means, scatters = class_moments(rows, labels, len(self.counts), self.form.scatter)
        return self._with_same_seen_classes(
            counts=np.where(counts > 0, counts, self.counts),
            means=np.where(counts[:, None] > 0, means, self.means),
            scatters=[scatters[c] if n else self.scatters[c] for c, n in enumerate(counts)],
        )

    def with_unlabelled(self, unlabelled: SoftCounts | None) -> Self:
        """The same statistics, with other soft counts or with none."""
        return self._with_same_seen_classes(unlabelled=unlabelled)

    def _with_same_seen_classes(self, **changes: Any) -> Self:
        """A changed copy that keeps what is cached, all of which rests on the seen classes."""
        changed = replace(self, **changes)
        cached = ("global_mean", "between_variances", "prototypes")
        vars(changed).update({name: getattr(self, name) for name in cached})
        return changed


def class_moments(
    rows: Floats, labels: Ints, n_classes: int, scatter: ScatterForm
) -> tuple[Ints, Floats, list[Floats]]:
    """The (C,) counts, the (C, D) means and the C scatters of (N, D) rows."""
    counts = np.bincount(labels, minlength=n_classes)
    means = np.zeros((n_classes, rows.shape[1]))
    scatters = []
    for c, members in enumerate(np.split(np.argsort(labels, kind="stable"), counts.cumsum()[:-1])):
        deviations = rows[members]
        if len(members):
            means[c] = deviations.mean(axis=0)
        deviations -= means[c]
        scatters.append(_scatter(deviations, scatter))
    return counts, means, scatters


def _scatter(deviations: Floats, form: ScatterForm) -> Floats:
    """The scatter of (n, D) deviations from a class's mean, in the form asked for."""
    if form == "none":
        return np.zeros((0, deviations.shape[1]))
    if form == "diagonal":
        return np.square(deviations).sum(axis=0)
    if len(deviations) > 2 * deviations.shape[1]:
        return np.asarray(np.linalg.qr(deviations, mode="r"))
    return deviations
