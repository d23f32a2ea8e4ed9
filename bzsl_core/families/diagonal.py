"""The diagonal model (CBZSL): equations 7 and 8 for each feature on its own.

2·b0 stands for Σ0 and 2·a0 for m − D + 1.
"""

import numpy as np

from ..model.predictives import Pools, form_predictives, log_normalizer
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.types import Floats
from .diagonal_kernel import sum_log1p_squares


class DiagonalDensities:
    """Products of univariate Student-t densities, scored in the precision of the rows given."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        predictives = form_predictives(statistics, pools, params)
        b0 = params.a0 * statistics.mean_variance / params.s if params.b0 is None else params.b0
        scatters = predictives.offset_weights[:, None] * np.square(predictives.offsets) + 2 * b0
        for position, scatter in enumerate(scatters):
            for c in pools.contributors(position):
                scatter += statistics.scatters[c]
        self.means = predictives.means
        self._dof = 2 * params.a0 + predictives.evidence
        self._inverse_widths = 1 / np.sqrt(scatters * predictives.inflation[:, None])
        self._peaks = statistics.dimension * log_normalizer(self._dof, predictives.inflation, 1)
        self._peaks -= 0.5 * np.log(scatters).sum(axis=1)

    def log_density(self, rows: Floats) -> Floats:
        scores = sum_log1p_squares(rows, self.means, self._inverse_widths)
        scores *= -(self._dof[:, None] + 1) / 2
        scores += self._peaks[:, None]
        return scores.T

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        # At ν ≤ 2 the variance is infinite; the floor keeps the ellipse drawable.
        scaled = directions / self._inverse_widths[position][:, None]
        return scaled.T @ scaled / max(self._dof[position] - 2, 1e-3)
