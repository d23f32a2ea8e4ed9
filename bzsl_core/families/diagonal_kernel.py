"""Σ_d log(1 + u_d²) for every row and class, with about one logarithm a pair.

A product of terms (1 + u²) is carried as its excess over 1, which keeps the precision of small
terms. It is emptied into a sum of logarithms only when it nears overflow.
"""

import math

import numpy as np

from ..support.compiled import compiled
from ..support.parallel import blocks, for_each
from ..support.types import Floats
from .lanes import WIDTH, fold_across, fold_square, load, multiply_add, zeros

_ROWS_AT_ONCE = 32  # They stay in the L2 cache while every class passes.
_ROWS_IN_STEP = 4  # They share each load of a class's values, and hide each other's latency.
_GROUP = 512  # Features folded in the rows' own precision before float64 takes over.
_EMPTY_AT = 1e30
_CACHE_LINE = 64


def sum_log1p_squares(rows: Floats, means: Floats, inverse_widths: Floats) -> Floats:
    """(C, N) float64 sums, for u = (rows[n] − means[c]) · inverse_widths[c]."""
    slopes = _padded(inverse_widths, rows.dtype)
    intercepts = _padded(-means * inverse_widths, rows.dtype)
    sums = np.empty((len(means), len(rows)))

    def fill(block: slice) -> None:
        """Score a block of rows against every class."""
        x = _padded(rows[block], rows.dtype, _ROWS_IN_STEP)
        sums[:, block] = _sums(x, slopes, intercepts)[:, : block.stop - block.start]

    for_each(fill, blocks(len(rows), _ROWS_AT_ONCE))
    return sums


def _padded(matrix: Floats, dtype: np.dtype[np.floating], row_multiple: int = 1) -> Floats:
    """A copy that starts on a cache line and is zero-filled to whole vectors; zeros add nothing."""
    n_rows, n_columns = matrix.shape
    shape = (n_rows + -n_rows % row_multiple, n_columns + -n_columns % WIDTH)
    memory = np.empty(math.prod(shape) + _CACHE_LINE, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    padded = memory[start : start + math.prod(shape)].reshape(shape)
    padded[:n_rows, :n_columns] = matrix
    padded[n_rows:] = padded[:, n_columns:] = 0
    return padded


@compiled()
def _sums(x: Floats, slopes: Floats, intercepts: Floats) -> Floats:
    """(C, N): Σ_d log(1 + u²) for u = x·slope + intercept, on padded arrays."""
    n_rows, n_features = x.shape
    sums = np.zeros((len(slopes), n_rows))
    carried = np.empty(n_rows)
    for c in range(len(slopes)):
        carried[:] = 0
        for first in range(0, n_features, _GROUP):
            last = min(first + _GROUP, n_features)
            for n in range(0, n_rows, _ROWS_IN_STEP):
                a0 = a1 = a2 = a3 = zeros(x)
                for d in range(first, last, WIDTH):
                    slope, intercept = load(slopes, c, d), load(intercepts, c, d)
                    a0 = fold_square(a0, multiply_add(load(x, n, d), slope, intercept))
                    a1 = fold_square(a1, multiply_add(load(x, n + 1, d), slope, intercept))
                    a2 = fold_square(a2, multiply_add(load(x, n + 2, d), slope, intercept))
                    a3 = fold_square(a3, multiply_add(load(x, n + 3, d), slope, intercept))
                groups = (fold_across(a0), fold_across(a1), fold_across(a2), fold_across(a3))
                for i in range(_ROWS_IN_STEP):
                    carried[n + i] += groups[i] * (1 + carried[n + i])
                    if carried[n + i] > _EMPTY_AT:
                        sums[c, n + i] += math.log1p(carried[n + i])
                        carried[n + i] = 0
        for n in range(n_rows):
            sums[c, n] += math.log1p(carried[n])
            if not math.isfinite(sums[c, n]):
                sums[c, n] = _term_by_term(x[n], slopes[c], intercepts[c])
    return sums


@compiled()
def _term_by_term(row: Floats, slope: Floats, intercept: Floats) -> float:
    """For a row so far out that one group's product overflowed."""
    total = 0.0
    for d in range(len(row)):
        total += 2 * math.log(math.hypot(1.0, np.float64(row[d]) * slope[d] + intercept[d]))
    return total
