"""The kernel that turns distances into Student-t log-densities, in one pass over the scores."""

import math
from typing import NamedTuple

import numpy as np

from ..support.compiled import compiled
from ..support.types import Floats

_LOG_2, _ROOT_2 = math.log(2), math.sqrt(2)
_MANTISSA_BITS, _EXPONENT_OF_ONE = 52, 1023
_TWO_TO_52 = 0x4330000000000000  # the bits of 2⁵², whose last place is worth 1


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
def log1p(x: float) -> float:
    """log(1 + x) for finite x ≥ 0, in steps that the compiler can vectorise, unlike math.log1p.

    Write 1 + x = 2ᵏ·(1 + s)/(1 − s) with |s| < 0.172. The logarithm is k·log 2 + 2·artanh(s), and
    ten terms of artanh's series reach float64's precision.
    """
    exponent = np.float64((1 + x) * _ROOT_2).view(np.int64) >> _MANTISSA_BITS
    power = np.int64(exponent << _MANTISSA_BITS).view(np.float64)
    k = np.int64(exponent | _TWO_TO_52).view(np.float64) - (2.0**52 + _EXPONENT_OF_ONE)
    s = (x - (power - 1)) / (x + (power + 1))
    z = s * s
    late = 1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17 + z * (1 / 19))))
    series = 1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * late))))
    return k * _LOG_2 + 2 * s * series


@compiled()
def to_log_densities(distances: Floats, peak: Floats, slope: Floats, inflation: Floats) -> None:
    """Replace (C, N) squared distances d² by peak + slope·log(1 + d²/inflation)."""
    for c in range(len(distances)):
        own, top, steepness, deflation = distances[c], peak[c], slope[c], 1 / inflation[c]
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
    b = np.empty(n_rows)
    for c in range(n_classes):
        b[:] = -at_anchor[c]
        for j in range(n_vectors):
            weight, values = weights[c, j], products[c, j]
            for n in range(n_rows):
                b[n] += weight * values[n]
        t, shift = terms.t[c], terms.t[c] * terms.d[c]
        pull = terms.r[c] / (1 + terms.r[c] * terms.d[c])
        peak, slope, deflation = terms.peak[c], terms.slope[c], 1 / terms.inflation[c]
        q, out = distances[c, first:], scores[c, first:]
        for n in range(n_rows):
            squared = q[n] + t * (2 * b[n] + shift) - pull * (b[n] + shift) * (b[n] + shift)
            out[n] = peak + slope * log1p((squared if squared > 0 else 0.0) * deflation)
