"""Probabilities that are calibrated for seen and for unseen answers.

One temperature cannot serve both: it leaves answers of unseen classes claiming too little. So the
best class's log-odds z under softmax(ℓ/T) are mapped to

    q = 1 / (1 + exp(−z − b))

with one shift b for seen answers and one for unseen answers. The other classes share 1 − q, and no
class changes its rank. z gets no slope of its own: one pair of look-alike classes in validation
would flatten it, and it then carried over worse to other classes.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp, softmax

from ..support.types import Bools, Floats, Ints

_MOST_LOG_ODDS = 30.0
_SHIFT_STEP = 1e-12
_SHIFTS = range(-(10**14), 10**14)  # in steps
_LEAD = 1 + 1e-6  # The best class stays ahead by this factor.


def top_log_odds(logits: Floats, most: float = _MOST_LOG_ODDS) -> Floats:
    """(N,): log(p / (1 − p)) for the highest p in each row of softmax((N, C) logits)."""
    odds = logits.max(axis=1) - logsumexp(_without_best(logits), axis=1)
    return np.minimum(odds, most)


def fit_shift(log_odds: Floats, right: Bools, weights: Floats) -> float:
    """The b at which answers claim as much as they deliver. A prior N(0, 1) steadies few rows."""

    def slope(steps: int) -> float:
        """The slope of the penalised log loss, which rises with the shift."""
        shift = steps * _SHIFT_STEP
        return float(weights @ (expit(log_odds + shift) - right)) + shift

    # Importing scipy.optimize would take longer than all the rest of `bzsl predict`.
    return (_SHIFTS.start + bisect_left(_SHIFTS, 0.0, key=slope)) * _SHIFT_STEP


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


@dataclass(frozen=True, eq=False)
class Evidence:
    """How the validation rows were answered: one entry a row of each fold, and no features."""

    log_odds: Floats  # of the answer, before its group's shift
    right: Bools
    answered_unseen: Bools
    is_unseen: Bools  # whether the true class acted as unseen
    balance: Floats  # 1 / the rows of the true class, so that classes count alike
    fold: Ints

    def weights(self, unseen_share: float) -> Floats:
        """Row weights with mean 1, of which unseen classes hold this share."""
        return group_weights(self.balance, self.is_unseen, unseen_share)

    @property
    def harmonic(self) -> float:
        """H in percent, as a mean over the folds."""
        by_fold = []
        for rows in self.fold == np.unique(self.fold)[:, None]:
            weights = (group_weights(self.balance[rows], self.is_unseen[rows], s) for s in (0, 1))
            seen, unseen = (100 * np.mean(each * self.right[rows]) for each in weights)
            by_fold.append(2 * seen * unseen / (seen + unseen or 1))
        return float(np.mean(by_fold))


def class_balance(labels: Ints) -> Floats:
    """(N,): 1 / the number of rows with each row's label."""
    return 1 / np.bincount(labels)[labels]


def group_weights(balance: Floats, is_unseen: Bools, unseen_share: float) -> Floats:
    """`balance` scaled to mean 1, with `unseen_share` of its sum on the rows of unseen classes."""
    weights = np.zeros(len(balance))
    for rows, share in ((is_unseen, unseen_share), (~is_unseen, 1 - unseen_share)):
        if rows.any():
            weights[rows] = len(balance) * share * balance[rows] / balance[rows].sum()
    return weights


def evidence_of(folds: Sequence[tuple[Floats, Ints, Bools]]) -> Evidence:
    """The evidence from each fold's (N, C) logits, (N,) labels and (C,) seen classes."""
    parts = []
    for fold, (logits, labels, seen) in enumerate(folds):
        best, log_odds = logits.argmax(axis=1), top_log_odds(logits)
        rows = ~seen[labels], class_balance(labels), np.full(len(labels), fold)
        parts.append((log_odds, best == labels, ~seen[best], *rows))
    return Evidence(*map(np.concatenate, zip(*parts, strict=True)))
