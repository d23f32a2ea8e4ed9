"""Probabilities that are calibrated for seen and for unseen answers.

One temperature cannot serve both: it leaves answers of unseen classes claiming too little. So the
best class's log-odds z under softmax(ℓ/T) are mapped to

    q = 1 / (1 + exp(−a·z − b))

with one (a, b) for seen answers and one for unseen answers (Platt scaling). The other classes
share 1 − q, and no class changes its rank.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp, softmax

from ..support.types import Bools, Floats

_MOST_LOG_ODDS = 30.0
_LEAST_SLOPE = 0.01  # A positive slope keeps the order of the answers' confidence.
_LEAD = 1 + 1e-6  # The best class stays ahead by this factor.


def top_log_odds(logits: Floats) -> Floats:
    """(N,): log(p / (1 − p)) for the highest p in each row of softmax((N, C) logits)."""
    odds = logits.max(axis=1) - logsumexp(_without_best(logits), axis=1)
    return np.minimum(odds, _MOST_LOG_ODDS)


def fit_platt(log_odds: Floats, right: Bools, weights: Floats) -> tuple[float, float]:
    """The (a, b) of least log loss. A unit Gaussian prior at (1, 0) steadies it on few rows."""
    sign, unchanged = np.where(right, 1.0, -1.0), np.array([1.0, 0.0])
    inputs = sign * np.stack([log_odds, np.ones_like(log_odds)])

    def loss(line: Floats) -> tuple[float, Floats]:
        """The penalised loss, and its gradient."""
        margins, shift = line @ inputs, line - unchanged
        value = shift @ shift / 2 - weights @ log_expit(margins)
        return float(value), shift - inputs @ (weights * expit(-margins))

    bounds = [(_LEAST_SLOPE, None), (None, None)]
    slope, intercept = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(slope), float(intercept)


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
