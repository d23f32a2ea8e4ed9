"""Each row's best classes, from blocks of classes. No rows × classes matrix ever exists."""

import numpy as np

from ..families.scoring import class_scores
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.compiled import compiled
from ..support.parallel import blocks
from ..support.types import Bools, Floats, Ints, Progress, no_progress

_CLASSES_AT_ONCE = 128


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
        _insert(np.ascontiguousarray(scores.T), classes, searches, best, winners)
        progress(block.stop / len(candidates))
    return winners.transpose(0, 2, 1)


@compiled()
def _insert(by_class: Floats, classes: Ints, searches: Bools, best: Floats, winners: Ints) -> None:
    """Put a block of classes into each search's sorted (k, N) lists of scores and winners."""
    for position in range(len(classes)):
        c, scores = classes[position], by_class[position]
        for search in range(len(searches)):
            if not searches[search, c]:
                continue
            kept, names = best[search], winners[search]
            last = len(kept) - 1
            for n in range(len(scores)):
                if scores[n] > kept[last, n]:
                    place = last
                    while place and scores[n] > kept[place - 1, n]:
                        kept[place, n], names[place, n] = kept[place - 1, n], names[place - 1, n]
                        place -= 1
                    kept[place, n], names[place, n] = scores[n], c
