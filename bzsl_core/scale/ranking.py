"""Each row's best classes, from blocks of classes. No rows × classes matrix ever exists."""

from functools import partial

import numpy as np

from ..families.scoring import class_scores
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.compiled import compiled
from ..support.parallel import blocks, for_each
from ..support.types import Bools, Floats, Ints, Progress, no_progress

_CLASSES_AT_ONCE = 1024
_ROWS_AT_ONCE = 512


def top_classes(
    statistics: ClassStatistics,
    params: Params,
    rows: Floats,
    searches: Bools,
    k: int,
    progress: Progress = no_progress,
) -> Ints:
    """(searches, N, k) classes, best first, and −1 where a search has fewer than k.

    Each row of `searches` marks the classes that compete in it. The first class wins a tie.
    """
    best = np.full((len(searches), k, len(rows)), -np.inf)
    winners = np.full(best.shape, -1, dtype=np.int32)
    candidates = np.flatnonzero(searches.any(axis=0))
    for block in blocks(len(candidates), _CLASSES_AT_ONCE):
        classes = candidates[block]
        scores = class_scores(statistics, params, rows, classes)
        insert = partial(_insert, np.ascontiguousarray(scores.T), classes, searches, best, winners)
        for_each(insert, [(some.start, some.stop) for some in blocks(len(rows), _ROWS_AT_ONCE)])
        progress(block.stop / len(candidates))
    return winners.transpose(0, 2, 1)


@compiled()
def _insert(
    by_class: Floats,
    classes: Ints,
    searches: Bools,
    best: Floats,
    winners: Ints,
    rows: tuple[int, int],
) -> None:
    """Put a block of classes into each search's sorted (k, N) lists, for the rows in a range."""
    (first, stop), last = rows, best.shape[1] - 1
    # Most scores are too low for every list, and one comparison shows that.
    floors = np.array([best[:, last, n].min() for n in range(first, stop)])
    for position, c in enumerate(classes):
        scores = by_class[position, first:stop]
        for row in range(len(scores)):
            score, n = scores[row], first + row
            if score <= floors[row]:
                continue
            for search in range(len(searches)):
                if searches[search, c] and score > best[search, last, n]:
                    place = last
                    while place and score > best[search, place - 1, n]:
                        best[search, place, n] = best[search, place - 1, n]
                        winners[search, place, n] = winners[search, place - 1, n]
                        place -= 1
                    best[search, place, n], winners[search, place, n] = score, c
            floors[row] = best[:, last, n].min()
