"""The eigendecomposition of every class's pooled scatter, made once per K."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.predictives import Pools
from ..model.scatters import ScatterSums
from ..model.statistics import ClassStatistics
from ..support.compiled import compiled
from ..support.parallel import blocks, for_each
from ..support.types import Floats, Ints

_GRAM_BELOW = 0.75  # of D. With more rows than that, a complete basis is both cheap and safer.
_ROUNDING = 1e-11
_VALUES_AT_ONCE = 2**20  # of the eigenvectors, for one thread
_LARGEST_PRODUCT = 1e100


@dataclass(frozen=True)
class Spectra:
    """Class c's eigenpairs are rows starts[c] to starts[c + 1]. Outside their span e = 0."""

    starts: Ints  # (C + 1,)
    values: Floats  # (Σ ranks,)
    vectors: Floats  # (Σ ranks, D)

    def of(self, c: int) -> slice:
        """Where class c's eigenpairs are."""
        return slice(self.starts[c], self.starts[c + 1])

    def log_determinants(self, scale: float) -> Floats:
        """(C,): log|λI + pooled scatter|."""
        return _sums_of_logs(self.starts, self.values, scale) + self.vectors.shape[1] * np.log(
            scale
        )

    def solve(self, offsets: Floats, scale: float) -> Floats:
        """(C, J, D): each class's (λI + pooled scatter)⁻¹ times its J rows of `offsets`."""
        offsets = offsets.astype(self.vectors.dtype, order="C")
        solved = np.empty_like(offsets)

        def solve_some(classes: slice) -> None:
            """Fill in the rows of some classes."""
            starts = self.starts[classes.start : classes.stop + 1]
            _solve(starts, self.values, self.vectors, scale, offsets[classes], solved[classes])

        per_class = max(1, self.vectors.size // len(offsets))
        for_each(solve_some, blocks(len(offsets), max(1, _VALUES_AT_ONCE // per_class)))
        return solved

    def apply(self, functions: Callable[[Floats], Floats], offsets: Floats) -> Floats:
        """(C, R, J, D): R functions of each class's pooled scatter, times its J rows of `offsets`.

        `functions` maps n eigenvalues to (R, n) values.
        """
        dtype, (n_classes, n_offsets, dimension) = self.vectors.dtype, offsets.shape
        at_values, at_zero = functions(self.values), functions(np.zeros(1))
        applied = np.empty((n_classes, len(at_zero), n_offsets, dimension), dtype)

        def apply_one(c: int) -> None:
            """Outside the span of its vectors, a class has the eigenvalue 0."""
            vectors, own = self.vectors[self.of(c)], offsets[c].astype(dtype)
            outside = at_zero * (len(vectors) < dimension)
            weights = (at_values[:, self.of(c)] - outside).astype(dtype)[:, None] * (
                own @ vectors.T
            )
            applied[c] = np.tensordot(weights, vectors, 1) + outside[:, :, None] * own

        for_each(apply_one, range(n_classes))
        return applied


@compiled()
def _sums_of_logs(starts: Ints, values: Floats, scale: float) -> Floats:
    """(C,): Σ log(1 + e/λ) over each class's eigenvalues, with one logarithm for many of them."""
    sums = np.zeros(len(starts) - 1)
    for c in range(len(sums)):
        excess = 0.0  # the product less 1, which keeps the precision of tiny terms
        for value in values[starts[c] : starts[c + 1]]:
            ratio = value / scale
            excess = excess * (1 + ratio) + ratio
            if excess > _LARGEST_PRODUCT:
                sums[c], excess = sums[c] + np.log1p(excess), 0.0
        sums[c] += np.log1p(excess)
    return sums


@compiled(fastmath=True)
def _solve(
    starts: Ints, values: Floats, vectors: Floats, scale: float, offsets: Floats, out: Floats
) -> None:
    """out = δ/λ + Σ_v (v·δ)·(1/(λ + e) − 1/λ)·v, with no 1/λ terms if the basis is complete."""
    n_classes, n_offsets, dimension = offsets.shape
    for c in range(n_classes):
        outside = 0.0 if starts[c + 1] - starts[c] == dimension else 1 / scale
        for j in range(n_offsets):
            for i in range(dimension):
                out[c, j, i] = outside * offsets[c, j, i]
        for pair in range(starts[c], starts[c + 1]):
            for j in range(n_offsets):
                along = offsets.dtype.type(0)
                for i in range(dimension):
                    along += vectors[pair, i] * offsets[c, j, i]
                weight = offsets.dtype.type(along * (1 / (scale + values[pair]) - outside))
                for i in range(dimension):
                    out[c, j, i] += weight * vectors[pair, i]


def ranks(statistics: ClassStatistics, pools: Pools) -> Ints:
    """How many eigenvectors each class will keep."""
    heights = np.array([len(root) for root in statistics.scatters])
    pooled = heights[pools.members].sum(axis=1) + heights[pools.classes]
    return np.where(pooled < _GRAM_BELOW * statistics.dimension, pooled, statistics.dimension)


def decompose(statistics: ClassStatistics, pools: Pools, dtype: Any) -> Spectra:
    """The spectra of all pools, with vectors of `dtype`."""
    starts = np.concatenate([[0], ranks(statistics, pools).cumsum()])
    spectra = Spectra(
        starts, np.zeros(starts[-1]), np.zeros((starts[-1], statistics.dimension), dtype)
    )

    roots, dimension = statistics.scatters, statistics.dimension
    sums = ScatterSums(roots)

    def fill(classes: slice) -> None:
        """Decompose the pools of some classes."""
        for c in range(classes.start, classes.stop):
            pairs, pooled = spectra.of(c), pools.contributors(c)
            if pairs.stop - pairs.start == dimension:
                spectra.values[pairs], spectra.vectors[pairs] = _eigenpairs(sums.of(pooled))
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
