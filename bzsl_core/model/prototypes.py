"""Prototypes, our extension: a class's mean as predicted from its attributes.

Kernel ridge regression, with an unpenalised intercept, takes the seen classes' attributes to
their means. A seen class's prototype is predicted from the other seen classes alone.
"""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import euclidean_distances

from ..support.cache import ByteCache
from ..support.types import Bools, Floats

_REGRESSIONS_KEPT = 2


class Prototypes:
    def __init__(self, attributes: Floats, seen: Bools, means: Floats) -> None:
        self._attributes = attributes - attributes[seen].mean(axis=0)
        self._seen = seen
        self._means = means
        self._predicted = ByteCache(_REGRESSIONS_KEPT * means.nbytes + 2**16)

    def predict(self, kernel: str, ridge: float) -> Floats:
        """(C, D): every class's prototype."""
        return self._predicted.get((kernel, ridge), lambda: self._regress(kernel, ridge))

    def _regress(self, kernel: str, ridge: float) -> Floats:
        similarity = kernel_matrix(self._attributes, self._seen, kernel)
        targets = self._means[self._seen]
        n = len(targets)
        # The border of ones solves for the intercept together with the dual coefficients.
        system = np.ones((n + 1, n + 1))
        system[:n, :n] = similarity[self._seen] + ridge * np.eye(n)
        system[n, n] = 0
        inverse = np.linalg.inv(system)
        solution = inverse[:, :n] @ targets
        prototypes = similarity @ solution[:n] + solution[n]
        prototypes[self._seen] = targets - solution[:n] / np.diag(inverse)[:n, None]
        return prototypes


def kernel_matrix(centered: Floats, seen: Bools, kernel: str) -> Floats:
    """(C, seen) similarities, scaled by the seen classes' median squared distance.

    The scaling makes one ridge mean the same for 7 binary attributes and a long embedding.
    """
    squared = pdist(centered[seen], "sqeuclidean")
    width = np.median(squared[squared > 0]) if squared.any() else 1.0
    if kernel == "linear":
        return 2 * centered @ centered[seen].T / width
    return np.exp(-euclidean_distances(centered, centered[seen], squared=True) / width)
