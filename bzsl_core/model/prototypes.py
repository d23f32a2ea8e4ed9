"""Prototypes, our extension: a class's mean as predicted from its attributes.

Kernel ridge regression R, with an unpenalised intercept, takes the seen classes' attributes to
their means x̄. A seen class's prototype is predicted from the other seen classes alone.

Where a class's vector a lives in the features' own space, it is already a guess at the mean. Then
only the rest is regressed: p = g·a + R(x̄ − g·a), and g = 0 is the plain regression.
"""

import numpy as np

from ..params import Params
from ..support.cache import ByteCache
from ..support.errors import InputError
from ..support.types import Bools, Floats
from .space import FeatureSpace

_REGRESSIONS_KEPT = 3


class Prototypes:
    """Predicts (C, D) class means from (C, A) attributes, and keeps its latest predictions."""

    def __init__(self, attributes: Floats, seen: Bools, means: Floats, space: FeatureSpace) -> None:
        self._attributes = attributes
        self._seen = seen
        self._means = means
        self._space = space
        self._predicted = ByteCache(_REGRESSIONS_KEPT * means.nbytes + 2**16)

    def predict(self, params: Params) -> Floats:
        """(C, D): every class's prototype, for the kernel, ridge and g of `params`."""
        settings = prototype_settings(params)
        return self._predicted.get(settings, lambda: self._predict(*settings))

    def _predict(self, kernel: str, ridge: float, shared_weight: float) -> Floats:
        """g·a + R(x̄ − g·a)."""
        similarity = kernel_matrix(self._attributes, self._seen, kernel)
        if not shared_weight:
            return _regress(similarity, self._means[self._seen], self._seen, ridge)
        guesses = shared_weight * class_vectors(self._attributes, self._space)
        residuals = (self._means - guesses)[self._seen]
        return guesses + _regress(similarity, residuals, self._seen, ridge)


def prototype_settings(params: Params) -> tuple[str, float, float]:
    """What prototypes depend on: the kernel, the ridge and g."""
    return params.prototype_kernel, params.prototype_ridge, params.shared_weight


def class_vectors(attributes: Floats, space: FeatureSpace) -> Floats:
    """(C, D): each class's side information, mapped as if it were a row of features."""
    if attributes.shape[1] != len(space.center):
        raise InputError(
            f"The classes have {attributes.shape[1]} attributes and the rows {len(space.center)} "
            "features, so they do not share a space. Describe the classes with the encoder that "
            "made the features, or use a model that needs no shared space, with g at 0."
        )
    return space.transform(attributes)


def kernel_matrix(attributes: Floats, seen: Bools, kernel: str) -> Floats:
    """(C, seen) similarities: exp(−|a − b|²/w) for "rbf", and 2·a·b/w for "linear".

    w is the seen classes' median squared distance, so that one ridge means the same for 7 binary
    attributes as for a long embedding.
    """
    centered = attributes - attributes[seen].mean(axis=0)
    products, lengths = 2 * centered @ centered[seen].T, np.square(centered).sum(axis=1)
    squared = np.maximum(lengths[:, None] + lengths[seen] - products, 0)
    # Rounding leaves equal classes a little apart, so they are found by value.
    kinds = np.unique(centered[seen], axis=0, return_inverse=True)[1].ravel()
    between_unequal = squared[seen][kinds[:, None] < kinds]
    apart = between_unequal[between_unequal > 0]
    width = np.median(apart) if len(apart) else 1.0
    return products / width if kernel == "linear" else np.exp(-squared / width)


def _regress(similarity: Floats, targets: Floats, seen: Bools, ridge: float) -> Floats:
    """(C, D) predictions of the seen classes' `targets`, each seen class left out of its own."""
    n = len(targets)
    # The border of ones solves for the intercept together with the dual coefficients.
    system = np.ones((n + 1, n + 1))
    system[:n, :n] = similarity[seen] + ridge * np.eye(n)
    system[n, n] = 0
    inverse = np.linalg.inv(system)
    solution = inverse[:, :n] @ targets
    predictions = similarity @ solution[:n] + solution[n]
    predictions[seen] = targets - solution[:n] / np.diag(inverse)[:n, None]
    return predictions
