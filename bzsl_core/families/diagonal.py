"""The paper's diagonal model, "constrained Bayesian zero-shot learning" (CBZSL).

It is equations 7 and 8 for each feature on its own.
2·b0 stands for Σ0 and 2·a0 for m − D + 1.
"""

from dataclasses import replace

import numpy as np

from ..model.predictives import Pools, form_predictives, log_normalizer
from ..model.statistics import DIAGONAL, ClassStatistics
from ..params import Params
from ..support.types import Floats
from .family import EXTENSIONS, META_CLASSES, PROTOTYPES, V2, Family


def _b0(statistics: ClassStatistics, params: Params) -> float:
    """b0 as given, or else a0·v̄/s, which suits features of any scale."""
    return params.a0 * statistics.mean_variance / params.s if params.b0 is None else params.b0


def _precision(statistics: ClassStatistics, params: Params) -> Floats:
    """(D,): a0/b0, the inverse variance that the prior expects."""
    return np.full(statistics.dimension, params.a0 / _b0(statistics, params))


class DiagonalDensities:
    """Products of univariate Student-t densities, scored in the precision of the rows given."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        predictives = form_predictives(statistics, pools, params)
        b0 = _b0(statistics, params)
        scatters = predictives.offset_weights[:, None] * np.square(predictives.offsets) + 2 * b0
        for position, scatter in enumerate(scatters):
            for c in pools.contributors(position):
                scatter += statistics.scatters[c]
        self.means = predictives.means
        self._dof = 2 * params.a0 + predictives.evidence
        self._inverse_widths = 1 / np.sqrt(scatters * predictives.inflation[:, None])
        self._peaks = statistics.dimension * log_normalizer(self._dof, predictives.inflation, 1)
        self._peaks -= 0.5 * np.log(scatters).sum(axis=1)

    def scores(self, rows: Floats) -> Floats:
        """(N, C) log-densities: peak − (ν + 1)/2·Σ_d log(1 + u_d²), u = (x − mean)/width."""
        from ..solver.diagonal import sum_log1p_squares  # It loads numba, which takes a second.

        scores = sum_log1p_squares(rows, self.means, self._inverse_widths)
        scores *= -(self._dof[:, None] + 1) / 2
        scores += self._peaks[:, None]
        return scores.T

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        """diag(width²/(ν − 2)) along (D, P) directions."""
        # At ν ≤ 2 the variance is infinite; the floor keeps the ellipse drawable.
        scaled = directions / self._inverse_widths[position][:, None]
        return scaled.T @ scaled / max(self._dof[position] - 2, 1e-3)


_GAMMA = ("a0", "b0", "s")

CBZSL = Family(
    label="CBZSL",
    covariance_type="diag",
    form=DIAGONAL,
    parameters=("kappa0", "kappa1", *_GAMMA, *META_CLASSES, *EXTENSIONS),
    scorer=DiagonalDensities,
    precision=_precision,
)
FLAT = replace(
    CBZSL,
    label="CBZSL, no meta-classes",
    ablation="flat",
    parameters=("kappa0", *_GAMMA),
    precision=None,
)
CBZSL_V2 = replace(
    FLAT,
    label="CBZSL V2, κ1 ≪ 1",
    ablation="v2",
    parameters=("kappa0", *_GAMMA, *META_CLASSES, *PROTOTYPES),
    fixed=V2,
)
