"""The winning class of each row, after adding one vector of offsets a fold."""

import numpy as np

from ..support.compiled import compiled
from ..support.types import Bools, Floats, Ints

_ROWS_AT_ONCE = 1024


def decide(scores: Floats, offsets: Floats | None = None, second_fold: Bools | None = None) -> Ints:
    """argmax(scores + offsets[fold]) for (N, C) scores; the first class wins a tie.

    `offsets` is (C,), or (2, C) with `second_fold` marking the rows that take its second row.
    It is fastest when each class's scores are contiguous, as the models return them.
    """
    n_rows, n_classes = scores.shape
    both = np.zeros((2, n_classes), scores.dtype)
    both[:] = 0 if offsets is None else offsets
    folds = np.zeros(n_rows, dtype=np.bool_) if second_fold is None else second_fold
    winners = np.zeros(n_rows, dtype=np.int32)
    _decide(np.ascontiguousarray(scores.T), both, folds, winners)
    return winners


@compiled()
def _decide(by_class: Floats, offsets: Floats, second_fold: Bools, winners: Ints) -> None:
    """Fill (N,) `winners` from (C, N) scores, with loops along the rows so that they vectorise."""
    n_classes, n_rows = by_class.shape
    for first in range(0, n_rows, _ROWS_AT_ONCE):
        winner, second = winners[first : first + _ROWS_AT_ONCE], second_fold[first:]
        best = np.full(len(winner), -np.inf, by_class.dtype)
        for c in range(n_classes):
            scores, in_first, in_second = by_class[c, first:], offsets[0, c], offsets[1, c]
            for n in range(len(winner)):
                score, so_far = scores[n] + (in_second if second[n] else in_first), best[n]
                # As c only rises, maxima will do. A store under a condition is four times slower.
                winner[n] = max(winner[n], np.int32(c if score > so_far else 0))
                best[n] = max(so_far, score)
