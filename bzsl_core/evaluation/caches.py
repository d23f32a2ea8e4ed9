"""The caches that evaluations share, their keys, and how much of them a data set needs."""

import hashlib
import itertools
import weakref
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from ..model.space import MAX_AUTO_COMPONENTS
from ..support.cache import ByteCache
from ..support.types import Floats

DEFAULT_BUDGET = 1500 * 2**20
_LEAST_SEARCH_BUDGET = 400 * 2**20
_MOVES_KEPT = 48

_serial_numbers: dict[int, int] = {}
_next_serial_number = itertools.count()
_TYPICAL_TERMS = 24
_TYPICAL_POOL = 3  # classes whose scatters one predictive pools
_SHARES = (1.0, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01)


class Caches:
    """One memory budget in bytes, split so that a sweep's many scores never push a table out."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        # What a fast path keeps between slider moves. Only the last few moves are ever resumed.
        self.moves = ByteCache(budget // 6, most_values=_MOVES_KEPT)
        self.scores = ByteCache(min(budget // 8, 128 * 2**20))
        self.results = ByteCache(min(budget // 32, 32 * 2**20))
        self.predictions = ByteCache(min(budget // 32, 32 * 2**20))
        others = sum(
            each.budget for each in (self.moves, self.scores, self.results, self.predictions)
        )
        self.fits = ByteCache(budget - others)  # spaces, class statistics and tables


def serial_number(features: Floats) -> int:
    """A number that no other array ever gets. Hashing gigabytes of features would take seconds."""
    if id(features) not in _serial_numbers:
        weakref.finalize(features, _serial_numbers.pop, id(features), None)
    return _serial_numbers.setdefault(id(features), next(_next_serial_number))


def content_key(*arrays: ArrayLike) -> Hashable:
    """A hash of small arrays."""
    digest = hashlib.blake2b(digest_size=16)
    for array in map(np.ascontiguousarray, arrays):
        digest.update(repr((array.shape, array.dtype)).encode())
        digest.update(array.tobytes())
    return digest.digest()


def bytes_needed(data: Dataset, share: float = 1.0) -> int:
    """About what the statistics and one distance table take, for this share of the rows."""
    dimension = min(MAX_AUTO_COMPONENTS, data.features.shape[1])
    sizes, n_classes = share * data.train_counts[data.seen], len(data.seen)
    roots = 8 * dimension * np.minimum(sizes, 2 * dimension).sum()
    vectors = 4 * dimension * n_classes * min(dimension, _TYPICAL_POOL * sizes.mean())
    per_row = 4 * (_TYPICAL_TERMS * n_classes + 2 * dimension)
    return int(roots + vectors + per_row * share * len(data.test_rows))


def share_that_fits(data: Dataset, budget: int) -> float:
    """The largest round share of the rows that `budget` bytes can hold."""
    return next((share for share in _SHARES if bytes_needed(data, share) <= budget), _SHARES[-1])


def search_budget(data: Dataset) -> int:
    """The bytes of cache for a process that only searches: about two tables for each fold.

    A search seldom returns to an older table, so a larger budget would fill up to no purpose.
    """
    folds = validation_tasks(replace(data, validation_classes=data.validation_classes[:0]))
    return min(max(2 * sum(map(bytes_needed, folds)), _LEAST_SEARCH_BUDGET), DEFAULT_BUDGET)
