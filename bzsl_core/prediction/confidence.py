"""Probabilities that are calibrated for seen and for unseen answers.

One temperature cannot serve both: it leaves answers of unseen classes claiming too little. So the
best class's log-odds z under softmax(ℓ/T) are mapped to

    q = 1 / (1 + exp(−z − b))

with one shift b for seen answers and one for unseen answers. The other classes share 1 − q, and no
class changes its rank. z gets no slope of its own: one pair of look-alike classes in validation
would flatten it, and it then carried over worse to other classes.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logsumexp, softmax

from ..support.types import Bools, Floats

_MOST_LOG_ODDS = 30.0
_LEAD = 1 + 1e-6  # The best class stays ahead by this factor.


def top_log_odds(logits: Floats) -> Floats:
    """(N,): log(p / (1 − p)) for the highest p in each row of softmax((N, C) logits)."""
    odds = logits.max(axis=1) - logsumexp(_without_best(logits), axis=1)
    return np.minimum(odds, _MOST_LOG_ODDS)


def fit_shift(log_odds: Floats, right: Bools, weights: Floats) -> float:
    """The b at which answers claim as much as they deliver. A prior N(0, 1) steadies few rows."""

    def surplus(shift: float) -> float:
        """The slope of the penalised log loss, which rises with the shift."""
        return float(weights @ (expit(log_odds + shift) - right)) + shift

    widest = float(weights.sum()) + 1
    return float(brentq(surplus, -widest, widest))


def with_top_probability(logits: Floats, top: Floats) -> Floats:
    """(N, C) probabilities in the order of `logits`, whose highest in each row is `top`.

    The other classes keep their proportions. Where the runner-up would then overtake, the row is
    mixed with the uniform distribution instead, so `top` cannot go below 1/C.
    """
    uniform = 1 / logits.shape[1]
    others = softmax(_without_best(logits), axis=1)
    runner_up = others.max(axis=1)
    first = np.maximum(top, _LEAD * runner_up / (1 + runner_up))
    probabilities = others * (1 - first)[:, None]
    probabilities[np.arange(len(logits)), logits.argmax(axis=1)] = first
    kept = (np.maximum(top, _LEAD * uniform) - uniform) / (first - uniform)
    kept = np.minimum(kept, 1)[:, None]
    return kept * probabilities + (1 - kept) * uniform


def _without_best(logits: Floats) -> Floats:
    """A copy with −∞ for each row's best class."""
    others = logits.astype(np.float64)
    others[np.arange(len(logits)), logits.argmax(axis=1)] = -np.inf
    return others
