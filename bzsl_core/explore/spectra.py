"""The eigendecomposition of every class's pooled scatter, made once per K."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.predictives import Pools
from ..model.training import Training
from ..parallel import blocks, for_each
from ..types import Floats, Ints

_GRAM_BELOW = 0.75  # of D. With more rows than that, a complete basis is both cheap and safer.
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Spectra:
    """Class c's eigenpairs are rows starts[c] to starts[c + 1]. Outside their span e = 0."""

    starts: Ints  # (C + 1,)
    values: Floats  # (Σ ranks,)
    vectors: Floats  # (Σ ranks, D)

    def of(self, c: int) -> slice:
        return slice(self.starts[c], self.starts[c + 1])

    def log_determinants(self, scale: float) -> Floats:
        """(C,): log|λI + pooled scatter|."""
        totals = np.concatenate([[0], np.log1p(self.values / scale).cumsum()])
        return np.diff(totals[self.starts]) + self.vectors.shape[1] * np.log(scale)


def ranks(training: Training, pools: Pools) -> Ints:
    """How many eigenvectors each class will keep."""
    heights = np.array([len(root) for root in training.scatters])
    pooled = heights[pools.members].sum(axis=1) + heights[pools.classes]
    return np.where(pooled < _GRAM_BELOW * training.dimension, pooled, training.dimension)


def decompose(training: Training, pools: Pools, dtype: Any, pause: Callable[[], None]) -> Spectra:
    starts = np.concatenate([[0], ranks(training, pools).cumsum()])
    spectra = Spectra(
        starts, np.zeros(starts[-1]), np.zeros((starts[-1], training.dimension), dtype)
    )

    def fill(classes: slice) -> None:
        for c in range(classes.start, classes.stop):
            pause()
            if roots := [training.scatters[i] for i in pools.contributors(c)]:
                pairs = spectra.of(c)
                spectra.values[pairs], spectra.vectors[pairs] = _eigenpairs(np.vstack(roots))

    for_each(fill, blocks(len(pools.classes), 2))
    return spectra


def _eigenpairs(root: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues of rootᵀroot, and its eigenvectors as rows."""
    through_gram = len(root) < _GRAM_BELOW * root.shape[1]
    values, vectors = np.linalg.eigh(root @ root.T if through_gram else root.T @ root)
    real = values > _ROUNDING * values[-1]
    values = np.where(real, values, 0.0)
    if not through_gram:
        return values, vectors.T
    # A null direction of the Gram matrix has no counterpart; a zero row stands in its place.
    lengths = np.where(real, np.sqrt(values), np.inf)
    return values, (vectors / lengths).T @ root
