"""The memory that evaluations share, and the keys under which data sets are found in it."""

import hashlib
import itertools
import weakref
from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike

from ..support.cache import ByteCache
from ..support.types import Floats

DEFAULT_BUDGET = 1500 * 2**20
_MOVES_KEPT = 48

_serial_numbers: dict[int, int] = {}
_next_serial_number = itertools.count()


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
