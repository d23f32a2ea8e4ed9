"""Class statistics: each class's count, mean and scatter, in the form that a family asks for.

They are all that is learned from rows, and no slider changes them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from ..support.cache import ByteCache
from ..support.types import Floats, Ints
from .meta_classes import Neighbors
from .prototypes import Prototypes
from .space import FeatureSpace

#: How a class's scatter S is held: as a root R with RᵀR = S, which for n rows costs n × D numbers
#: instead of D × D; as its (D,) diagonal; or not at all.
ScatterForm: TypeAlias = Literal["root", "diagonal", "none"]
_BYTES_KEPT = 2**27


@dataclass(frozen=True)
class Form:
    """The form of a family's class statistics: how rows are mapped, and what is kept."""

    scatter: ScatterForm
    #: Whether the space is mapped so that the mean class covariance Σ̄ is I. That takes a D × D
    #: matrix, so such a form uses principal component analysis (PCA) by default.
    whitens: bool = False
    #: Whether rows keep their origin and all their features, with no centring and no PCA.
    raw: bool = False


WHITENED = Form("root", whitens=True)
POOLED = Form("none", whitens=True)
DIAGONAL = Form("diagonal")
RAW = Form("root", raw=True)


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

    @cached_property
    def known_twins(self) -> dict[Any, dict[int, int]]:
        """Where `families.scoring.twins` keeps what it has found for these statistics."""
        return {}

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


class ScatterSums:
    """Adds up scatters S = RᵀR from their roots R.

    A class is in several pools, so the scatter of a large class is formed once and kept.
    """

    def __init__(self, roots: Sequence[Floats]) -> None:
        self._roots = roots
        self._kept = ByteCache(_BYTES_KEPT)

    def of(self, classes: Sequence[int]) -> Floats:
        """A new (D, D) matrix: the sum over these classes."""
        dimension = self._roots[0].shape[1]
        large = [c for c in classes if len(self._roots[c]) > max(64, dimension / 2)]
        small = [self._roots[c] for c in classes if c not in large]
        root = np.concatenate([np.zeros((0, dimension)), *small])
        total = root.T @ root
        for c in large:
            total += self._scatter(c)
        return total

    def _scatter(self, c: int) -> Floats:
        """(D, D): that of one large class."""
        return self._kept.get(c, lambda: self._roots[c].T @ self._roots[c])
