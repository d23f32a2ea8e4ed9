"""The paper's full-covariance model, "unconstrained Bayesian zero-shot learning" (UBZSL).

Scored directly, it takes one Cholesky factor a class. Its fast path is in `solver`.
"""

from dataclasses import replace

import numpy as np

from ..model.predictives import Pools, form_predictives, log_normalizer, wishart_prior
from ..model.statistics import WHITENED, ClassStatistics, ScatterSums
from ..params import Params
from ..solver.direct import mahalanobis
from ..solver.move import scores_from_table
from ..solver.screen import winners_from_table
from ..solver.table import build_table, ranks
from ..support.types import Floats
from .family import EXTENSIONS, META_CLASSES, PROTOTYPES, V2, Family, FastPath

_NEARLY_FULL_RANK = 0.75


class FullDensities:
    """Multivariate Student-t predictives. Only a few D × D matrices exist at a time."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        self._statistics = statistics
        self._predictives = form_predictives(statistics, pools, params)
        self._prior_scale, prior_dof = wishart_prior(params, statistics.dimension)
        self._dof = prior_dof + self._predictives.evidence
        self._root_weights = np.sqrt(self._predictives.offset_weights)
        self._sums = ScatterSums(statistics.scatters)
        self.means = self._predictives.means

    def scores(self, rows: Floats) -> Floats:
        """(N, D) → (N, C) log-densities: peak − (ν + D)/2·log(1 + d²/inflation)."""
        dimension, inflation = self._statistics.dimension, self._predictives.inflation
        log_determinants, scores = mahalanobis(rows, self.means, self._scatter, self._prior_scale)
        peaks = log_normalizer(self._dof, inflation, dimension) - log_determinants / 2
        peaks += self._statistics.space.log_jacobian
        scores /= inflation.astype(scores.dtype)[:, None]
        np.log1p(scores, out=scores)
        scores *= -(self._dof + dimension).astype(scores.dtype)[:, None] / 2
        scores += peaks.astype(scores.dtype)[:, None]
        return scores.T

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        """The scale matrix along (D, P) directions, times ν/(ν − 2)."""
        pooled = self._predictives.pools.contributors(position)
        roots = [*(self._statistics.scatters[c] for c in pooled), self._offset(position)]
        root = np.vstack([each @ directions for each in roots])
        scatter = root.T @ root + self._prior_scale * directions.T @ directions
        return scatter * self._predictives.inflation[position] / (self._dof[position] - 2)

    def _scatter(self, position: int) -> Floats:
        """(D, D): the pooled scatters + S_μ."""
        scatter = self._sums.of(self._predictives.pools.contributors(position))
        offset = self._offset(position)
        scatter += np.outer(offset, offset)
        return scatter

    def _offset(self, position: int) -> Floats:
        """(D,): √r·δ, whose outer product is S_μ."""
        return self._root_weights[position] * self._predictives.offsets[position]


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
    fast_path=FastPath(build_table, scores_from_table, winners_from_table, _has_large_classes),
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
