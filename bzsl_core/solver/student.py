"""The kernel that turns distances into Student-t log-densities, in one pass over the scores."""

from typing import Any, NamedTuple

import numpy as np

from ..support.compiled import compiled
from ..support.elementary import below_log1p, log1p
from ..support.types import Floats

_ZERO = np.float32(0)  # A bare 0 would turn float32 into float64.
_ROWS_AT_ONCE = 1024


class ClassTerms(NamedTuple):
    """The constants of one class's log-density, in the symbols of `move`.

    The kernels take them as the last axis of an array, in this order.
    """

    peak: Any  # its value at the mean
    slope: Any  # −(ν + D)/2
    deflation: Any  # 1/inflation
    t: Any
    shift: Any  # t·d
    pull: Any  # r/(1 + r·d)


@compiled()
def terms_of(row: Floats) -> ClassTerms:
    """One class's constants as plain numbers, which a loop can keep in registers."""
    return ClassTerms(row[0], row[1], row[2], row[3], row[4], row[5])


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
def squared_distance(q: Any, b: Any, terms: ClassTerms) -> Any:
    """q + 2tb + t²d − r(b + td)²/(1 + rd)."""
    shifted = b + terms.shift
    return q + terms.t * (b + shifted) - terms.pull * shifted * shifted


@compiled()
def log_density(squared: Any, terms: ClassTerms) -> Any:
    """peak + slope·log(1 + squared/inflation). A distance below 0 counts as 0."""
    return terms.peak + terms.slope * log1p(max(squared, _ZERO) * terms.deflation)


@compiled()
def above_log_density(squared: Any, terms: ClassTerms) -> Any:
    """A cheaper value that is never below `log_density`, and is close to it near the mean."""
    return terms.peak + terms.slope * below_log1p(max(squared, _ZERO) * terms.deflation)


@compiled()
def weigh(products: Floats, weights: Floats, at_anchor: Any, first: int, b: Floats) -> None:
    """b[n] = Σ_j weights[j]·products[j, first + n] − at_anchor, for one class."""
    weight, values = weights[0], products[0, first:]
    for n in range(len(b)):
        b[n] = weight * values[n] - at_anchor
    for j in range(1, len(weights)):
        weight, values = weights[j], products[j, first:]
        for n in range(len(b)):
            b[n] += weight * values[n]


@compiled()
def fill_scores(
    products: Floats,
    weights: Floats,
    at_anchor: Floats,
    distances: Floats,
    class_terms: Floats,
    scores: Floats,
    first: int,
) -> None:
    """Write the log-densities of some rows, from row `first` on, into (C, N) `scores`.

    `products` is (C, J, rows), and holds J products for each class and row, which the (C, J)
    `weights` turn into b. `distances` is the (C, N) q.
    """
    b = np.empty(min(products.shape[2], _ROWS_AT_ONCE), scores.dtype)
    for c in range(len(products)):
        terms = terms_of(class_terms[c])
        for start in range(0, products.shape[2], _ROWS_AT_ONCE):
            some = b[: products.shape[2] - start]
            weigh(products[c], weights[c], at_anchor[c], start, some)
            q, out = distances[c, first + start :], scores[c, first + start :]
            for n in range(len(some)):
                some[n] = squared_distance(q[n], some[n], terms)
            # Two short loops keep more rows in the processor's pipeline than one long one.
            for n in range(len(some)):
                out[n] = log_density(some[n], terms)
