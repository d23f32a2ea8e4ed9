"""Mahalanobis distances with no table: one Cholesky factor a class.

With B = LLᵀ, (x − μ)ᵀB⁻¹(x − μ) = |L⁻¹x − L⁻¹μ|². L⁻¹ is triangular, so a band of its rows needs
only the features up to the band's end. The same band of several classes makes one large matrix
product, which does little more than half the work of a full one.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from ..support.compiled import compiled
from ..support.parallel import blocks, for_each
from ..support.types import Floats

_BAND = 48  # rows of L⁻¹
_VECTORS_AT_ONCE = 256
_ROWS_AT_ONCE = 512


def mahalanobis(
    rows: Floats, centers: Floats, scatter_of: Callable[[int], Floats], ridge: float
) -> tuple[Floats, Floats]:
    """(C,) log|B| and (C, N) squared distances, for (N, D) rows and (C, D) centres.

    Class c has B = scatter_of(c) + ridge·I, which is factored in float64. The rows are scored in
    their own precision.
    """
    n_classes, dimension = centers.shape
    log_determinants, distances = np.empty(n_classes), np.zeros((n_classes, len(rows)), rows.dtype)

    def score(classes: slice) -> None:
        """Fill in the results of a few classes."""
        positions = range(classes.start, classes.stop)
        inverses = np.array([_inverse_factor(scatter_of(c), ridge) for c in positions])
        log_determinants[classes] = -2 * np.log(inverses.diagonal(axis1=1, axis2=2)).sum(axis=1)
        shifts = np.einsum("cij,cj->ci", inverses, centers[classes]).astype(rows.dtype)
        bands = [
            (inverses[:, band, : band.stop].astype(rows.dtype).reshape(-1, band.stop), band)
            for band in blocks(dimension, _BAND)
        ]
        for block in blocks(len(rows), _ROWS_AT_ONCE):
            for vectors, band in bands:
                products = vectors @ rows[block, : band.stop].T
                _add_squares(products, shifts[:, band], distances[classes], block.start)

    for_each(score, blocks(n_classes, _VECTORS_AT_ONCE // min(_BAND, dimension)))
    return log_determinants, distances


def _inverse_factor(scatter: Floats, ridge: float) -> Floats:
    """L⁻¹ for LLᵀ = scatter + ridge·I. The scatter is overwritten."""
    # A ridge below the scatter's rounding error could not keep the sum positive definite.
    scatter.flat[:: len(scatter) + 1] += max(ridge, 1e-15 * scatter.trace())
    inverse, _ = lapack.dtrtri(np.linalg.cholesky(scatter).T, overwrite_c=True)
    return inverse.T


@compiled()
def _add_squares(products: Floats, shifts: Floats, distances: Floats, first: int) -> None:
    """distances[c, first + n] += Σ_i (products[c·width + i, n] − shifts[c, i])²."""
    n_classes, width = shifts.shape
    sums = np.empty(products.shape[1], products.dtype)
    for c in range(n_classes):
        sums[:] = 0
        for i in range(width):
            values, shift = products[c * width + i], shifts[c, i]
            for n in range(len(sums)):
                sums[n] += (values[n] - shift) * (values[n] - shift)
        own = distances[c, first:]
        for n in range(len(sums)):
            own[n] += sums[n]
