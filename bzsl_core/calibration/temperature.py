"""The temperature T that minimises the log loss of softmax(ℓ/T).

The loss is convex in 1/T. It is least where the gap that the softmax expects (a gap being a score
less its row's best) equals the true class's gap, both as means over the rows. So T is the root of

    f(u) = log(expected gap / true gap),    u = log T,

which rises and is nearly straight. With k1, k2 and k3 the rows' mean cumulants of gap/T,

    expected gap = T·k1        f′ = −k2/k1        f″ = (k2 + k3)/k1 − f′²

One pass over the scores gives all three, and Halley's method then triples the correct digits.
"""

import math

import numpy as np

from ..params.fields import PARAMETERS
from ..support.types import Floats, Ints
from .softmax import SoftmaxRows

_LAST_STEP = 0.02  # in u. The error that a step leaves is a fraction of its cube.
_LONGEST_STEP = 2.0
_NARROWEST_BRACKET = 1e-6
_SAMPLE_STRIDE = 8
_FEWEST_SAMPLED_ROWS = 50


def fit_temperature(scores: Floats, labels: Ints) -> float:
    """T for (N, C) finite scores and their (N,) true classes.

    Its relative error is under 1e-5, unless the scores are so near chance that the loss is flat.
    """
    return best_temperature(SoftmaxRows.of(scores), labels)


def best_temperature(rows: SoftmaxRows, labels: Ints) -> float:
    """The same for some rows of a matrix. It keeps within the limits of `Params.temperature`."""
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
