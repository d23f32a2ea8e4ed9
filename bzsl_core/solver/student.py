"""The kernel that turns distances into Student-t log-densities, in one pass over the scores."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..support.compiled import compiled
from ..support.types import Floats

# Bare numbers would be float64, and would halve the width of every vector that they touch.
_ONE, _TWO, _LOG_2, _ROOT_2 = map(np.float32, (1, 2, math.log(2), math.sqrt(2)))
_THIRD, _FIFTH, _SEVENTH, _NINTH = map(np.float32, (1 / 3, 1 / 5, 1 / 7, 1 / 9))
_MANTISSA_BITS, _EXPONENT_OF_ONE = 23, 127


class ClassTerms(NamedTuple):
    """The (C,) constants of each class's log-density, in the symbols of `move`."""

    peak: Floats  # its value at the mean
    slope: Floats  # −(ν + D)/2
    inflation: Floats
    t: Floats
    r: Floats
    d: Floats

    def of(self, classes: slice) -> "ClassTerms":
        """Those of some classes."""
        return ClassTerms(*(values[classes] for values in self))


@compiled()
def log1p(x: Any) -> Any:
    """log(1 + x) for x ≥ 0. For float32 it takes steps that, unlike math.log1p, can be vectorised.

    Write 1 + x = 2ᵏ·(1 + s)/(1 − s) with |s| < 0.172. The logarithm is k·log 2 + 2·artanh(s), and
    five terms of artanh's series reach float32's precision.
    """
    if not isinstance(x, np.float32):
        return math.log1p(x)
    exponent = np.int32(np.float32((_ONE + x) * _ROOT_2).view(np.int32) >> _MANTISSA_BITS)
    power = np.int32(exponent << _MANTISSA_BITS).view(np.float32)
    k = np.float32(np.int32(exponent - _EXPONENT_OF_ONE))
    s = (x - (power - _ONE)) / (x + (power + _ONE))
    z = s * s
    return k * _LOG_2 + _TWO * s * (
        _ONE + z * (_THIRD + z * (_FIFTH + z * (_SEVENTH + z * _NINTH)))
    )


@compiled()
def to_log_densities(distances: Floats, peak: Floats, slope: Floats, inflation: Floats) -> None:
    """Replace (C, N) squared distances d² by peak + slope·log(1 + d²/inflation)."""
    real = distances.dtype.type
    for c in range(len(distances)):
        top, steepness, deflation = real(peak[c]), real(slope[c]), real(1 / inflation[c])
        own = distances[c]
        for n in range(len(own)):
            own[n] = top + steepness * log1p(own[n] * deflation)


@compiled()
def fill_scores(
    products: Floats,
    weights: Floats,
    at_anchor: Floats,
    distances: Floats,
    terms: ClassTerms,
    scores: Floats,
    first: int,
) -> None:
    """Write the log-densities of some rows, from row `first` on, into (C, N) `scores`.

    `products` is (C, J, rows), and holds J products for each class and row. With (C, J)
    `weights`, b = Σ_j weights·products − at_anchor. `distances` is the (C, N) q.
    """
    n_classes, n_vectors, n_rows = products.shape
    real, zero = scores.dtype.type, scores.dtype.type(0)
    b = np.empty(n_rows, scores.dtype)
    for c in range(n_classes):
        start = real(-at_anchor[c])
        for n in range(n_rows):
            b[n] = start
        for j in range(n_vectors):
            weight, values = real(weights[c, j]), products[c, j]
            for n in range(n_rows):
                b[n] += weight * values[n]
        t, shift = real(terms.t[c]), real(terms.t[c] * terms.d[c])
        pull = real(terms.r[c] / (1 + terms.r[c] * terms.d[c]))
        peak, slope = real(terms.peak[c]), real(terms.slope[c])
        deflation = real(1 / terms.inflation[c])
        q, out = distances[c, first:], scores[c, first:]
        for n in range(n_rows):
            shifted = b[n] + shift
            squared = q[n] + t * (b[n] + shifted) - pull * shifted * shifted
            out[n] = peak + slope * log1p((squared if squared > zero else zero) * deflation)
