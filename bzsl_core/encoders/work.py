"""The bookkeeping of one encoding: what is known, what is missing, and what was skipped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..support.types import Bools, Floats
from . import cache


@dataclass(frozen=True)
class Encoded:
    """The features of n examples, less those that could not be encoded."""

    features: Floats  # (kept.sum(), F) float32, in the examples' order
    kept: Bools  # (n,)
    problems: dict[int, str]  # the reason why each other example was skipped, by position
    n_cut: int  # how many texts were too long, so that only their start was read


class Work:
    """Collects the features of `count` examples. Equal examples are encoded once."""

    def __init__(self, count: int) -> None:
        self.problems: dict[int, str] = {}
        self._keys: dict[int, bytes] = {}
        self._waiting: dict[bytes, list[int]] = {}  # the positions that still lack each key
        self._features = np.empty((count, 0), dtype=np.float32)
        self._is_cut = np.zeros(count, dtype=bool)

    def expect(self, position: int, key: bytes) -> None:
        """Note which content an example has."""
        self._waiting.setdefault(key, []).append(position)

    def fill(self, entries: Sequence[cache.Entry]) -> None:
        """Give each entry's features to the examples that wait for them."""
        for key, vector, is_cut in entries:
            if not self._features.size:
                self._features = np.empty((len(self._features), len(vector)), dtype=np.float32)
            positions = self._waiting.pop(key)
            self._features[positions], self._is_cut[positions] = vector, is_cut

    def missing(self) -> list[int]:
        """One position for each content that must be encoded, to hand to `add` or `skip`."""
        self._keys = {positions[0]: key for key, positions in self._waiting.items()}
        return list(self._keys)

    def add(self, positions: Sequence[int], vectors: Floats, are_cut: Sequence[bool]) -> None:
        """Take a batch of new features. They are cached at once, so a stopped run can resume."""
        keys = [self._keys[position] for position in positions]
        entries = [cache.Entry(*entry) for entry in zip(keys, vectors, are_cut, strict=True)]
        cache.keep(entries)
        self.fill(entries)

    def skip(self, position: int, reason: str) -> None:
        """Leave out an example, and its copies."""
        self.problems.update(dict.fromkeys(self._waiting.pop(self._keys[position]), reason))

    def result(self) -> Encoded:
        """What was collected."""
        kept = np.ones(len(self._features), dtype=bool)
        kept[list(self.problems)] = False
        features = self._features if kept.all() else self._features[kept]
        return Encoded(features, kept, dict(sorted(self.problems.items())), int(self._is_cut.sum()))
