"""Mahalanobis distances with no table: one Cholesky factor a class.

With B = LLᵀ, (x − μ)ᵀB⁻¹(x − μ) = |L⁻¹x − L⁻¹μ|². L⁻¹ is triangular, so a band of its rows needs
only the features up to the band's end. The same band of several classes makes one large matrix
product, which does little more than half the work of a full one.

Nothing here is compiled, so a saved model scores its first row without loading numba.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack, solve_triangular

from ..support.parallel import blocks, for_each
from ..support.types import Floats

_FEW_ROWS = 0.25  # of D. Solving for fewer rows than this is quicker than inverting L.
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
    # With a first feature of 1, the matrix product also subtracts L⁻¹μ.
    extended = np.insert(rows, 0, 1, axis=1)

    def solve(c: int) -> None:
        """Fill in the results of one class, without L⁻¹."""
        factor = _factor(scatter_of(c), ridge)
        log_determinants[c] = 2 * np.log(factor.diagonal()).sum()
        z = solve_triangular(factor, (rows - centers[c]).T, lower=True, check_finite=False)
        distances[c] = np.square(z).sum(axis=0)

    def score(classes: slice) -> None:
        positions = range(classes.start, classes.stop)
        inverses = np.array([_inverse(_factor(scatter_of(c), ridge)) for c in positions])
        log_determinants[classes] = -2 * np.log(inverses.diagonal(axis1=1, axis2=2)).sum(axis=1)
        shifts = inverses @ centers[classes, :, None]
        affine = np.concatenate([-shifts, inverses], axis=2).astype(rows.dtype)
        bands = [
            np.concatenate(affine[:, band, : 1 + band.stop]) for band in blocks(dimension, _BAND)
        ]
        for block in blocks(len(rows), _ROWS_AT_ONCE):
            for vectors in bands:
                z = vectors @ extended[block, : vectors.shape[1]].T
                z = z.reshape(len(positions), -1, z.shape[1])
                distances[classes, block] += np.einsum("cin,cin->cn", z, z)

    if len(rows) < _FEW_ROWS * dimension:
        for_each(solve, range(n_classes))
    else:
        for_each(score, blocks(n_classes, _VECTORS_AT_ONCE // min(_BAND, dimension)))
    return log_determinants, distances


def _factor(scatter: Floats, ridge: float) -> Floats:
    """L for LLᵀ = scatter + ridge·I. The scatter is overwritten."""
    # A ridge below the scatter's rounding error could not keep the sum positive definite.
    scatter.flat[:: len(scatter) + 1] += max(ridge, 1e-15 * scatter.trace())
    return np.linalg.cholesky(scatter)


def _inverse(factor: Floats) -> Floats:
    """L⁻¹. The factor L is overwritten."""
    inverse, _ = lapack.dtrtri(factor.T, overwrite_c=True)
    return inverse.T
