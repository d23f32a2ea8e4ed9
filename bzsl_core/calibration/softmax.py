"""Means over rows of p = softmax(ℓ/T), each in one threaded pass over the scores.

A pass takes a block of rows at a time, small enough to stay in the processor's cache, so the
scores are read once and no array of their size is made. Blocks are summed in a fixed order, so the
result does not depend on the number of threads.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from ..support.compiled import compiled
from ..support.parallel import blocks, for_each
from ..support.types import Bools, Floats, Ints

_SCORES_AT_ONCE = 2**16
_FEWEST_ROWS_AT_ONCE = 64
_SMALLEST_EXPONENT = -60.0  # Lower ones add nothing, and subnormal floats are slow.


@dataclass(frozen=True)
class SoftmaxRows:
    """Some of the rows of a score matrix, held without a copy.

    A row's *gaps* are its scores less its best score, so none is above 0.
    """

    by_class: Floats  # (C, all rows), contiguous
    rows: Ints  # (N,) those in use
    best: Floats  # (N,) their best scores

    @classmethod
    def of(cls, scores: Floats) -> Self:
        """Every row of (N, C) finite scores. They are copied only if not stored class by class."""
        by_class = np.ascontiguousarray(scores.T)
        return cls(by_class, np.arange(len(scores)), by_class.max(axis=0))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Bools | slice) -> Self:
        return replace(self, rows=self.rows[which], best=self.best[which])

    def gaps_of(self, labels: Ints) -> Floats:
        """(N,): each row's gap for the class that `labels` gives it."""
        return self.by_class[labels, self.rows] - self.best

    def mean_probabilities(self, temperature: float) -> Floats:
        """(C,): the mean over rows of p."""

        def summed(_: Floats, weights: Floats) -> Floats:
            return weights @ (1 / weights.sum(axis=0))

        return self._mean(summed, temperature, self.by_class.dtype)

    def mean_cumulants(self, temperature: float) -> Floats:
        """(3,): the mean over rows of the mean, variance and third central moment of z under p.

        z is a row's gaps over T. Single precision is ample, since the rounding averages out.
        """

        def summed(exponents: Floats, weights: Floats) -> Floats:
            totals = np.zeros(3)
            _add_cumulants(exponents, weights, totals)
            return totals

        return self._mean(summed, temperature, np.float32)

    def _mean(
        self, summed: Callable[[Floats, Floats], Floats], temperature: float, dtype: DTypeLike
    ) -> Floats:
        """The mean over rows of what `summed` adds up for a block, from its (C, n) z and exp(z)."""
        n_classes = len(self.by_class)
        pieces = blocks(len(self), max(_FEWEST_ROWS_AT_ONCE, _SCORES_AT_ONCE // n_classes))
        scale = self.by_class.dtype.type(1 / temperature)
        sums = {}

        def work(piece: slice) -> None:
            rows = self.rows[piece].astype(np.uintp)  # Unsigned spares numba a test at every read.
            exponents = np.empty((n_classes, len(rows)), dtype)
            _gather_exponents(self.by_class, rows, self.best[piece], scale, exponents)
            sums[piece.start] = summed(exponents, np.exp(exponents))

        for_each(work, pieces)
        in_order = np.array([sums[piece.start] for piece in pieces], dtype=np.float64)
        return in_order.sum(axis=0) / len(self)


@compiled(fastmath=True)
def _gather_exponents(
    by_class: Floats, rows: Ints, best: Floats, scale: np.floating, out: Floats
) -> None:
    """out[c, n] = (by_class[c, rows[n]] − best[n])·scale, but not below the smallest exponent."""
    floor = by_class.dtype.type(_SMALLEST_EXPONENT)
    for c in range(len(by_class)):
        scores, exponents = by_class[c], out[c]
        for n in range(len(rows)):
            exponents[n] = max((scores[rows[n]] - best[n]) * scale, floor)


@compiled(fastmath=True)
def _add_cumulants(exponents: Floats, weights: Floats, totals: Floats) -> None:
    """Add to `totals` each column's first three cumulants of z, under weights in any scale."""
    n_classes, n_rows = exponents.shape
    sums = np.zeros((4, n_rows), exponents.dtype)
    zeroth, first, second, third = sums[0], sums[1], sums[2], sums[3]
    for c in range(n_classes):
        z, weight = exponents[c], weights[c]
        for n in range(n_rows):
            zeroth[n] += weight[n]
            first[n] += weight[n] * z[n]
        # Apart from the loop above, so that the compiler can rule out overlap and vectorise both.
        for n in range(n_rows):
            squared = weight[n] * z[n] * z[n]
            second[n] += squared
            third[n] += squared * z[n]
    for n in range(n_rows):
        total = np.float64(zeroth[n])
        mean, square, cube = first[n] / total, second[n] / total, third[n] / total
        totals[0] += mean
        totals[1] += square - mean**2
        totals[2] += cube - 3 * mean * square + 2 * mean**3
