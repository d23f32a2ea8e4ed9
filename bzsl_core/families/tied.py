"""The tied family, our extension: the paper's model as m → ∞, with plug-in means.

All classes share one covariance, shrunk toward a sphere of the same size:

    Σ = (1 − η)·Σ̄ + η·v̄·I        score(x, c) = −½·(x − μ_c)ᵀ Σ⁻¹ (x − μ_c)

Σ̄ is the mean class covariance, v̄ the mean of its diagonal, and μ_c the paper's posterior mean.
In the model's space Σ̄ is I and v̄·I is diagonal, so η only rescales the axes.
"""

import numpy as np

from ..model.predictives import Pools, form_predictives
from ..model.statistics import POOLED, ClassStatistics
from ..params import Params
from ..support.types import Floats
from .family import EXTENSIONS, META_CLASSES, Family


def _precision(statistics: ClassStatistics, params: Params) -> Floats:
    """(D,): the diagonal of Σ⁻¹."""
    assert statistics.space.sphere is not None
    return 1 / (1 - params.shrinkage + params.shrinkage * statistics.space.sphere)


class TiedDensities:
    """Gaussians with one covariance. Scores leave out the constant that they share."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        self.means = form_predictives(statistics, pools, params).means
        self._precision = _precision(statistics, params)

    def scores(self, rows: Floats) -> Floats:
        """(N, D) → (N, C), as x·Σ⁻¹μ − ½·μ·Σ⁻¹μ − ½·x·Σ⁻¹x, in the precision of the rows."""
        slopes = self.means * self._precision
        scores = slopes.astype(rows.dtype) @ rows.T
        scores -= np.einsum("cd,cd->c", slopes, self.means).astype(rows.dtype)[:, None] / 2
        scores -= np.square(rows) @ (self._precision / 2).astype(rows.dtype)
        return scores.T

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        """directionsᵀ·Σ·directions, for every class alike."""
        return directions.T @ (directions / self._precision[:, None])


TIED = Family(
    label="Tied",
    covariance_type="tied",
    form=POOLED,
    parameters=("kappa0", "kappa1", "shrinkage", *META_CLASSES, *EXTENSIONS),
    scorer=TiedDensities,
    grid={"shrinkage": (0.1, 0.4, 0.8)},
    precision=_precision,
)
