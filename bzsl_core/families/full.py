"""The paper's full-covariance model, "unconstrained Bayesian zero-shot learning" (UBZSL).

Scored directly, it takes one Cholesky factor a class. Its fast path is in `solver`.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from ..model.forms import WHITENED
from ..model.predictives import Pools, form_predictives, log_normalizer, wishart_prior
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..solver.move import scores_from_table
from ..solver.resolvent import SCALE_RANGE
from ..solver.spectra import ranks
from ..solver.table import DistanceTable, build_table
from ..support.parallel import blocks
from ..support.types import Floats
from .family import EXTENSIONS, META_CLASSES, PROTOTYPES, V2, Family, FastPath, Remember

_ROWS_AT_ONCE = 2048
_NEARLY_FULL_RANK = 0.75


class FullDensities:
    """Multivariate Student-t predictives. Only one class's D × D matrix exists at a time."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        self._statistics = statistics
        self._predictives = form_predictives(statistics, pools, params)
        self._prior_scale, prior_dof = wishart_prior(params, statistics.dimension)
        self._dof = prior_dof + self._predictives.evidence
        self.means = self._predictives.means

    def scores(self, rows: Floats) -> Floats:
        """(N, D) → (N, C) log-densities: peak − ½·log|B| − (ν + D)/2·log(1 + d²/inflation)."""
        dimension, inflation = self._statistics.dimension, self._predictives.inflation
        peaks = (
            log_normalizer(self._dof, inflation, dimension) + self._statistics.space.log_jacobian
        )
        scores = np.empty((len(self.means), len(rows)))
        for c, mean in enumerate(self.means):
            half_log_det, distances = mahalanobis(rows, mean, self._root(c), self._prior_scale)
            tail = np.log1p(distances / inflation[c])
            scores[c] = peaks[c] - half_log_det - (self._dof[c] + dimension) / 2 * tail
        return scores.T

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        """The scale matrix along (D, P) directions, times ν/(ν − 2)."""
        root = self._root(position) @ directions
        scatter = root.T @ root + self._prior_scale * directions.T @ directions
        return scatter * self._predictives.inflation[position] / (self._dof[position] - 2)

    def _root(self, position: int) -> Floats:
        """R with RᵀR = pooled scatters + S_μ."""
        predictives = self._predictives
        roots = [self._statistics.scatters[c] for c in predictives.pools.contributors(position)]
        offset = np.sqrt(predictives.offset_weights[position]) * predictives.offsets[position]
        return np.vstack([*roots, offset])


def mahalanobis(rows: Floats, mean: Floats, root: Floats, ridge: float) -> tuple[float, Floats]:
    """½·log|B| and each row's (x − mean)ᵀB⁻¹(x − mean), for B = rootᵀroot + ridge·I.

    B is factored in float64, and the rows are scored in their own precision.
    """
    # Every product goes through SciPy: alternating with NumPy's own BLAS makes their threads fight.
    scatter = blas.dsyrk(1.0, root.T, lower=True)
    # A ridge below the scatter's rounding error could not keep B positive definite.
    scatter[np.diag_indices(len(mean))] += max(ridge, 1e-15 * float(np.trace(scatter)))
    factor = cholesky(scatter, lower=True, overwrite_a=True, check_finite=False)
    # Multiplying by the inverse factor is about twice as fast as solving with the factor.
    inverse, _ = lapack.dtrtri(factor, lower=True)
    inverse, mean = inverse.astype(rows.dtype, copy=False), mean.astype(rows.dtype, copy=False)
    multiply, distances = blas.get_blas_funcs("trmm", [inverse]), np.empty(len(rows))
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        solved = multiply(1.0, inverse, (rows[block] - mean).T, lower=True, overwrite_b=True)
        distances[block] = np.einsum("dn,dn->n", solved, solved)
    return float(np.log(np.diag(factor)).sum()), distances


def _score_from_table(
    table: DistanceTable, statistics: ClassStatistics, params: Params, remember: Remember
) -> Floats | None:
    """(N, C) log-densities, or None if the table does not cover the λ of this m and s."""
    scale, _ = wishart_prior(params, statistics.dimension)
    if not SCALE_RANGE[0] <= scale <= SCALE_RANGE[1]:
        return None
    distances = remember(scale, lambda: table.distances(scale))
    return scores_from_table(statistics, table, distances, params)


def _has_large_classes(statistics: ClassStatistics, pools: Pools) -> bool:
    """Where pools have more rows than dimensions, the table costs about a refit."""
    return bool(ranks(statistics, pools).mean() > _NEARLY_FULL_RANK * statistics.dimension)


_WISHART = ("m_ratio", "m", "s")

UBZSL = Family(
    label="UBZSL",
    covariance_type="full",
    form=WHITENED,
    parameters=("kappa0", "kappa1", *_WISHART, *META_CLASSES, *EXTENSIONS),
    scorer=FullDensities,
    fast_path=FastPath(build_table, _score_from_table, _has_large_classes),
    precision=lambda statistics, params: np.full(statistics.dimension, params.s),
)
FLAT = replace(
    UBZSL,
    label="UBZSL, no meta-classes",
    ablation="flat",
    parameters=("kappa0", *_WISHART),
    precision=None,
)
UBZSL_V2 = replace(
    FLAT,
    label="UBZSL V2, κ1 ≪ 1",
    ablation="v2",
    parameters=("kappa0", *_WISHART, *META_CLASSES, *PROTOTYPES),
    fixed=V2,
)
