"""The paper's ablation V1, which has no priors.

A seen class is one Gaussian, and an unseen class an equal mixture of its K members' Gaussians.
"""

import numpy as np
from scipy.special import logsumexp

from ..model.predictives import Pools
from ..model.statistics import WHITENED, ClassStatistics
from ..params import Params
from ..solver.direct import mahalanobis
from ..support.types import Floats, Ints
from .family import META_CLASSES, Family

#: The share of Σ̄ added to each sample covariance, which is singular with fewer rows than D.
RIDGE = 0.01


class MixtureDensities:
    """Equal mixtures of Gaussians with the sample means and covariances of seen classes."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        self._statistics = statistics
        self._components = [sorted(set(c)) for c in _components(statistics, pools, params).tolist()]
        self.means = pools.anchors

    def scores(self, rows: Floats) -> Floats:
        """(N, D) → (N, C) log-densities."""
        needed = sorted({c for components in self._components for c in components})
        gaussians = dict(zip(needed, self._log_gaussians(needed, rows), strict=True))
        scores = [
            logsumexp([gaussians[c] for c in components], axis=0) - np.log(len(components))
            for components in self._components
        ]
        return np.array(scores).T

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        """The components' mean covariance plus that of their means, along (D, P) directions."""
        components = self._components[position]
        spread = (self._statistics.means[components] - self.means[position]) @ directions
        roots = np.vstack([spread, *(self._root(c) @ directions for c in components)])
        return roots.T @ roots / len(components) + RIDGE * directions.T @ directions

    def _root(self, c: int) -> Floats:
        """R with RᵀR = the sample covariance of class c."""
        return self._statistics.scatters[c] / np.sqrt(max(1, self._statistics.counts[c] - 1))

    def _log_gaussians(self, classes: list[int], rows: Floats) -> Floats:
        """(classes, N): the log-densities of some seen classes' Gaussians."""
        statistics, roots = self._statistics, [self._root(c) for c in classes]
        log_determinants, distances = mahalanobis(
            rows, statistics.means[classes], lambda i: roots[i].T @ roots[i], RIDGE
        )
        constant = statistics.space.log_jacobian - statistics.dimension / 2 * np.log(2 * np.pi)
        return constant - (log_determinants[:, None] + distances) / 2


def _components(statistics: ClassStatistics, pools: Pools, params: Params) -> Ints:
    """(C, K): each class's Gaussians. At K = 1 an unseen class is a copy of its member."""
    return np.where(pools.counts[:, None] > 0, pools.classes[:, None], pools.members)


V1 = Family(
    label="UBZSL V1, no priors",
    covariance_type="full",
    ablation="v1",
    form=WHITENED,
    parameters=META_CLASSES,
    scorer=MixtureDensities,
    sources=_components,
)
