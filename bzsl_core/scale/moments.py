"""Counts, means and scatters that can be merged without loss of precision.

Two groups merge as in Chan, Golub and LeVeque (1979), with no sums of raw squares:

    S = S_a + S_b + (n_a·n_b / n)·δδᵀ        δ = mean_b − mean_a
"""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from ..support.types import Floats

#: How a scatter S is held: whole, as its diagonal, or as a root R with RᵀR = S.
Form: TypeAlias = Literal["matrix", "diagonal", "root"]


@dataclass(frozen=True)
class Moments:
    form: Form
    count: int
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, rows: Floats, form: Form) -> Self:
        mean = rows.mean(axis=0, dtype=np.float64)
        return cls(form, len(rows), mean, _summed(form, [_scatter(rows - mean, form)]))

    def merged(self, other: Self) -> Self:
        count, step = self.count + other.count, other.mean - self.mean
        between = _scatter(np.sqrt(self.count * other.count / count) * step[None], self.form)
        scatter = _summed(self.form, [self.scatter, other.scatter, between])
        return type(self)(self.form, count, self.mean + other.count / count * step, scatter)


def _scatter(deviations: Floats, form: Form) -> Floats:
    if form == "root":
        return deviations
    return deviations.T @ deviations if form == "matrix" else np.square(deviations).sum(axis=0)


def _summed(form: Form, scatters: list[Floats]) -> Floats:
    if form != "root":
        return sum(scatters[1:], scatters[0])
    root = np.vstack(scatters)
    return np.asarray(np.linalg.qr(root, mode="r")) if len(root) > root.shape[1] else root
