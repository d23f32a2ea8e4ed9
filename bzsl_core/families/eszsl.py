"""ESZSL (Romera-Paredes and Torr 2015), the linear baseline.

    V = (XᵀX + γI)⁻¹ XᵀY A (AᵀA + λI)⁻¹        score(x, c) = xᵀV a_c

X holds the training rows, Y their one-hot labels, and A the seen classes' attributes.
"""

import numpy as np
from scipy import linalg

from ..data.dataset import Dataset
from ..support.types import Floats


class ESZSL:
    """Two SVDs up front make every later pair of ridges one small product."""

    def __init__(self, data: Dataset) -> None:
        train, test = data.X_train.astype(np.float64), data.X_test.astype(np.float64)
        if data.standardize:
            center = train.mean(axis=0)
            scale = np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), 1)
            train, test = (train - center) / scale, (test - center) / scale
        attributes = data.attributes.to_numpy()
        self._feature_spectrum, feature_axes = _spectrum(train)
        self._attribute_spectrum, attribute_axes = _spectrum(attributes[data.seen])
        self._classes = attributes @ attribute_axes
        self._rows = test @ feature_axes
        self._link = feature_axes.T @ (train.T @ self._classes[data.train_labels])

    def scores(self, feature_ridge: float, attribute_ridge: float) -> Floats:
        """(test rows, classes), at γ = `feature_ridge` and λ = `attribute_ridge`."""
        weights = self._link / (self._feature_spectrum + feature_ridge)[:, None]
        weights /= self._attribute_spectrum + attribute_ridge
        return (self._classes @ weights.T @ self._rows.T).T


def _spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of MᵀM, and its eigenvectors as columns."""
    if len(matrix) >= matrix.shape[1]:
        values, vectors = linalg.eigh(matrix.T @ matrix, driver="evd")
        return np.maximum(values, 0), vectors
    _, singular, axes = linalg.svd(matrix, full_matrices=False)
    return np.square(singular), axes.T
