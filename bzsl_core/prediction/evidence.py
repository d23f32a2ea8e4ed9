"""What the validation task showed of a model's answers, row by row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..support.types import Bools, Floats, Ints
from .confidence import top_log_odds


@dataclass(frozen=True, eq=False)
class Evidence:
    """One entry for each validation row of each fold. It holds no features."""

    log_odds: Floats  # of the answer, before its group's shift
    rank: Ints  # of the true class: 0 where the answer is right
    answered_unseen: Bools
    is_unseen: Bools  # whether the true class acted as unseen
    balance: Floats  # 1 / the rows of the true class, so that classes count alike

    def weights(self, unseen_share: float) -> Floats:
        """Row weights with mean 1, of which unseen classes hold this share."""
        return group_weights(self.balance, self.is_unseen, unseen_share)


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
    """From each fold's (N, C) logits, (N,) labels and (C,) seen classes."""
    parts = []
    for logits, labels, seen in folds:
        own = logits[np.arange(len(labels)), labels][:, None]
        # Of equal logits the first class wins, as it does in the answers.
        wins_tie = (logits == own) & (np.arange(len(seen)) < labels[:, None])
        rank = np.count_nonzero((logits > own) | wins_tie, axis=1)
        answered_unseen = ~seen[logits.argmax(axis=1)]
        parts.append(
            (top_log_odds(logits), rank, answered_unseen, ~seen[labels], class_balance(labels))
        )
    return Evidence(*map(np.concatenate, zip(*parts, strict=True)))
