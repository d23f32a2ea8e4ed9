"""Counts, means and scatters that can be merged without loss of precision.

Two groups merge as in Chan, Golub and LeVeque (1979), with no sums of raw squares:

    S = S_a + S_b + (n_a·n_b / n)·δδᵀ        δ = mean_b − mean_a
"""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from ..support.types import Floats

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
        """Those of (n, D) rows."""
        mean = rows.mean(axis=0, dtype=np.float64)
        return cls(form, len(rows), mean, _summed(form, [_scatter(rows - mean, form)]))

    def merged(self, other: Self) -> Self:
        """Those of both groups together."""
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
