"""Sums of classes' scatters, as D × D matrices."""

from collections.abc import Sequence

import numpy as np

from ..support.cache import ByteCache
from ..support.types import Floats

_BYTES_KEPT = 2**27


class ScatterSums:
    """Adds up scatters S = RᵀR from their roots R.

    A class is in several pools, so the scatter of a large class is formed once and kept.
    """

    def __init__(self, roots: Sequence[Floats]) -> None:
        self._roots = roots
        self._kept = ByteCache(_BYTES_KEPT)

    def of(self, classes: Sequence[int]) -> Floats:
        """A new (D, D) matrix: the sum over these classes."""
        dimension = self._roots[0].shape[1]
        large = [c for c in classes if len(self._roots[c]) > max(64, dimension / 2)]
        small = [self._roots[c] for c in classes if c not in large]
        root = np.concatenate([np.zeros((0, dimension)), *small])
        total = root.T @ root
        for c in large:
            total += self._scatter(c)
        return total

    def _scatter(self, c: int) -> Floats:
        """(D, D): that of one large class."""
        return self._kept.get(c, lambda: self._roots[c].T @ self._roots[c])
