"""The eigendecomposition of every class's pooled scatter, made once per K."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.predictives import Pools
from ..model.statistics import ClassStatistics
from ..support.parallel import blocks, for_each
from ..support.types import Floats, Ints

_GRAM_BELOW = 0.75  # of D. With more rows than that, a complete basis is both cheap and safer.
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Spectra:
    """Class c's eigenpairs are rows starts[c] to starts[c + 1]. Outside their span e = 0."""

    starts: Ints  # (C + 1,)
    values: Floats  # (Σ ranks,)
    vectors: Floats  # (Σ ranks, D)

    def of(self, c: int) -> slice:
        return slice(self.starts[c], self.starts[c + 1])

    def log_determinants(self, scale: float) -> Floats:
        """(C,): log|λI + pooled scatter|."""
        totals = np.concatenate([[0], np.log1p(self.values / scale).cumsum()])
        return np.diff(totals[self.starts]) + self.vectors.shape[1] * np.log(scale)


def ranks(statistics: ClassStatistics, pools: Pools) -> Ints:
    """How many eigenvectors each class will keep."""
    heights = np.array([len(root) for root in statistics.scatters])
    pooled = heights[pools.members].sum(axis=1) + heights[pools.classes]
    return np.where(pooled < _GRAM_BELOW * statistics.dimension, pooled, statistics.dimension)


def decompose(
    statistics: ClassStatistics, pools: Pools, dtype: Any, pause: Callable[[], None]
) -> Spectra:
    starts = np.concatenate([[0], ranks(statistics, pools).cumsum()])
    spectra = Spectra(
        starts, np.zeros(starts[-1]), np.zeros((starts[-1], statistics.dimension), dtype)
    )

    roots, dimension = statistics.scatters, statistics.dimension
    # A large class is in several pools, and its scatter is not much larger than its root.
    large = [c for c, root in enumerate(roots) if len(root) > dimension / 2]
    scatters = {c: roots[c].T @ roots[c] for c in large}

    def fill(classes: slice) -> None:
        for c in range(classes.start, classes.stop):
            pause()
            pairs, pooled = spectra.of(c), pools.contributors(c)
            if pairs.stop - pairs.start == dimension:
                total = sum(scatters[i] if i in scatters else roots[i].T @ roots[i] for i in pooled)
                spectra.values[pairs], spectra.vectors[pairs] = _eigenpairs(np.asarray(total))
            elif pooled:
                root = np.vstack([roots[i] for i in pooled])
                spectra.values[pairs], spectra.vectors[pairs] = _eigenpairs_through_gram(root)

    for_each(fill, blocks(len(pools.classes), 1))
    return spectra


def _eigenpairs(scatter: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, and eigenvectors as rows."""
    values, vectors = np.linalg.eigh(scatter)
    return np.where(values > _ROUNDING * values[-1], values, 0.0), vectors.T


def _eigenpairs_through_gram(root: Floats) -> tuple[Floats, Floats]:
    """Those of rootᵀroot, for a root with fewer rows than columns."""
    values, vectors = _eigenpairs(root @ root.T)
    # A null direction of the Gram matrix has no counterpart; a zero row stands in its place.
    lengths = np.where(values > 0, np.sqrt(values), np.inf)
    return values, vectors / lengths[:, None] @ root
