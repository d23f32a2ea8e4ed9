"""The temperature T that minimises the log loss of softmax(ℓ/T).

The loss is convex in 1/T. It is least where the gap that the softmax expects (a gap being a score
less its row's best) equals the true class's gap, both as means over the rows. So T is the root of

    f(u) = log(expected gap / true gap),    u = log T,

which rises and is nearly straight. With k1, k2 and k3 the rows' mean cumulants of gap/T,

    expected gap = T·k1        f′ = −k2/k1        f″ = (k2 + k3)/k1 − f′²

One pass over the scores gives all three, and Halley's method then triples the correct digits.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from ..params import PARAMETERS
from ..support.compiled import compiled, exp
from ..support.parallel import blocks, for_each
from ..support.types import Floats, Ints

_LAST_STEP = 0.02  # in u. The error that a step leaves is a fraction of its cube.
_LONGEST_STEP = 2.0
_NARROWEST_BRACKET = 1e-6
_SAMPLE_STRIDE = 8
_FEWEST_SAMPLED_ROWS = 50
_SCORES_AT_ONCE = 2**16
_ROWS_TOGETHER = 64  # A block has a multiple of this, which suits vector instructions.
_SMALLEST_EXPONENT = -60.0  # Lower ones add nothing, and subnormal floats are slow.


@dataclass(frozen=True)
class SoftmaxRows:
    """Some of the rows of a score matrix, held without a copy.

    It gives means over the rows of p = softmax(ℓ/T), each in one threaded pass. A pass takes a
    block of rows at a time, small enough to stay in the processor's cache, so the scores are read
    once and no array of their size is made. Blocks are summed in a fixed order, so the result does
    not depend on the number of threads.
    """

    by_class: Floats  # (C, all rows), contiguous
    rows: Ints  # (N,) those in use
    best: Floats  # (N,) their best scores
    callers: int = 1  # how many such sets of rows are worked on at once, and share the threads

    @classmethod
    def of(cls, scores: Floats) -> Self:
        """Every row of (N, C) finite scores. They are copied only if not stored class by class."""
        by_class = np.ascontiguousarray(scores.T)
        return cls(by_class, np.arange(len(scores)), by_class.max(axis=0))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Ints | slice) -> Self:
        return replace(self, rows=self.rows[which], best=self.best[which])

    def gaps_of(self, labels: Ints) -> Floats:
        """(N,): each row's gap for the class that `labels` gives it."""
        return self.by_class[labels, self.rows] - self.best

    def mean_probabilities(self, temperature: float) -> Floats:
        """(C,): the mean over rows of p."""
        return self._mean(_summed_probabilities, temperature, self.by_class.dtype)

    def mean_cumulants(self, temperature: float) -> Floats:
        """(3,): the mean over rows of the mean, variance and third central moment of z under p.

        z is a row's gaps over T. Single precision is ample, since the rounding averages out.
        """
        return self._mean(_summed_cumulants, temperature, np.float32)

    def _mean(
        self, summed: Callable[[Floats], Floats], temperature: float, dtype: DTypeLike
    ) -> Floats:
        """The mean over rows of what `summed` adds up for a block, from its (C, n) z."""
        n_classes = len(self.by_class)
        pieces = blocks(
            len(self), _ROWS_TOGETHER * max(1, _SCORES_AT_ONCE // n_classes // _ROWS_TOGETHER)
        )
        scale = self.by_class.dtype.type(1 / temperature)
        rows = self.rows.astype(np.uintp)  # Unsigned spares numba a test at every read.
        sums = {}

        def work(piece: slice) -> None:
            exponents = np.empty((n_classes, piece.stop - piece.start), dtype)
            _gather_exponents(self.by_class, rows[piece], self.best[piece], scale, exponents)
            sums[piece.start] = summed(exponents)

        for_each(work, pieces, self.callers)
        return np.sum([sums[piece.start] for piece in pieces], axis=0) / len(self)


def fit_temperature(scores: Floats, labels: Ints) -> float:
    """T for (N, C) finite scores and their (N,) true classes.

    Its relative error is under 1e-5, unless the scores are so near chance that the loss is flat.
    """
    return best_temperature(SoftmaxRows.of(scores), labels)


def best_temperature(rows: SoftmaxRows, labels: Ints) -> float:
    """T for some rows of a matrix, within the limits of `Params.temperature`."""
    true_gap = float(rows.gaps_of(labels).mean(dtype=np.float64))
    if true_gap == 0:
        # With no mistake the loss falls all the way to T = 0, so the rows say nothing about T.
        return 1.0
    start = math.log(-true_gap)  # The answer is of the order of the true class's gap.
    if len(rows) >= _SAMPLE_STRIDE * _FEWEST_SAMPLED_ROWS:
        # The expected gap varies far less from row to row than the true one, so a sample of it
        # against the whole true gap comes close.
        start = _root(rows[::_SAMPLE_STRIDE], true_gap, start)
    return float(np.clip(math.exp(_root(rows, true_gap, start)), *PARAMETERS["temperature"].limits))


def _root(rows: SoftmaxRows, true_gap: float, start: float) -> float:
    """The u at which f is 0, or the limit that it lies beyond.

    Every value of f narrows a bracket around the root. A step that would leave the bracket is
    replaced by one to its middle.
    """
    lowest, highest = np.log(PARAMETERS["temperature"].limits).tolist()
    below, above = -math.inf, math.inf
    u = min(max(start, lowest), highest)
    while above - below > _NARROWEST_BRACKET:
        value, step = _halley(rows, true_gap, u)
        if abs(step) < _LAST_STEP:
            return u + step
        if value < 0:
            below = u
        else:
            above = u
        if below == highest or above == lowest:
            break
        u = min(max(u + step, lowest), highest)
        if not below < u < above:
            u = (below + above) / 2
    return u


def _halley(rows: SoftmaxRows, true_gap: float, u: float) -> tuple[float, float]:
    """f(u), and a step toward its root: Halley's, kept within a factor of two of Newton's."""
    temperature = math.exp(u)
    k1, k2, k3 = rows.mean_cumulants(temperature).tolist()
    value, slope = math.log(temperature * k1 / true_gap), -k2 / k1
    if abs(value) >= slope * _LONGEST_STEP:
        return value, math.copysign(_LONGEST_STEP, -value)
    curvature = (k2 + k3) / k1 - slope**2
    damping = 1 - value * curvature / (2 * slope**2)
    return value, -value / slope / min(max(damping, 0.5), 2.0)


@compiled()
def _gather_exponents(
    by_class: Floats, rows: Ints, best: Floats, scale: np.floating, out: Floats
) -> None:
    """out[c, n] = (by_class[c, rows[n]] − best[n])·scale, but not below the smallest exponent."""
    floor, gathered = by_class.dtype.type(_SMALLEST_EXPONENT), np.empty_like(best)
    for c in range(len(by_class)):
        # Apart, so that the arithmetic is vectorised although the reading cannot be.
        for n in range(len(rows)):
            gathered[n] = by_class[c, rows[n]]
        for n in range(len(rows)):
            out[c, n] = max((gathered[n] - best[n]) * scale, floor)


@compiled(fastmath=True)
def _summed_probabilities(exponents: Floats) -> Floats:
    """(C,): the sum of each column's softmax. The (C, n) `exponents` are overwritten."""
    n_classes, n_rows = exponents.shape
    totals, sums = np.zeros(n_rows, exponents.dtype), np.empty(n_classes)
    for c in range(n_classes):
        weights = exponents[c]
        for n in range(n_rows):
            weights[n] = exp(weights[n])
            totals[n] += weights[n]
    shares = np.reciprocal(totals)
    for c in range(n_classes):
        total = exponents.dtype.type(0)
        for n in range(n_rows):
            total += exponents[c, n] * shares[n]
        sums[c] = total
    return sums


@compiled(fastmath=True)
def _summed_cumulants(exponents: Floats) -> Floats:
    """(3,): the sum of each column's first three cumulants of z, under its softmax."""
    n_classes, n_rows = exponents.shape
    sums, totals = np.zeros((5, n_rows), exponents.dtype), np.zeros(3)
    zeroth, first, second, third, weights = sums[0], sums[1], sums[2], sums[3], sums[4]
    for c in range(n_classes):
        z = exponents[c]
        # In several loops, so that the compiler can rule out overlap and vectorise each.
        for n in range(n_rows):
            weights[n] = exp(z[n])
        for n in range(n_rows):
            zeroth[n] += weights[n]
            first[n] += weights[n] * z[n]
        for n in range(n_rows):
            squared = weights[n] * z[n] * z[n]
            second[n] += squared
            third[n] += squared * z[n]
    for n in range(n_rows):
        total = np.float64(zeroth[n])
        mean, square, cube = first[n] / total, second[n] / total, third[n] / total
        totals[0] += mean
        totals[1] += square - mean**2
        totals[2] += cube - 3 * mean * square + 2 * mean**3
    return totals
