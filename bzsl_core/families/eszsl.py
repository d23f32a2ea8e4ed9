"""ESZSL, the "embarrassingly simple" linear baseline of Romera-Paredes and Torr (2015).

    V = (XᵀX + γI)⁻¹ XᵀY A (AᵀA + λI)⁻¹        score(x, c) = xᵀV a_c

X holds the training rows, Y their one-hot labels, and A the seen classes' attributes. γ is the
feature ridge and λ the attribute ridge. The class statistics suffice, since
XᵀX = Σ_c (S_c + n_c·x̄_c x̄_cᵀ) and column c of XᵀY is n_c·x̄_c.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from ..model.predictives import Pools
from ..model.statistics import RAW, ClassStatistics
from ..params import PARAMETERS, Params
from ..support.cache import ByteCache
from ..support.types import Floats, Ints
from .family import Family, FastPath, fingerprints


@dataclass(frozen=True)
class _Decomposition:
    """V's three factors in the eigenbases of XᵀX and AᵀA, where the ridges only rescale."""

    feature_spectrum: Floats  # (P,)
    feature_axes: Floats  # (D, P)
    attribute_spectrum: Floats  # (Q,)
    classes: Floats  # (C, Q) each class's attributes
    link: Floats  # (P, Q) XᵀY A

    def weights(self, params: Params) -> Floats:
        """(C, P): V a_c for every class, along the feature axes."""
        link = self.link / (self.feature_spectrum + params.feature_ridge)[:, None]
        link /= self.attribute_spectrum + params.attribute_ridge
        return self.classes @ link.T


def _decompose(statistics: ClassStatistics, pools: Pools) -> _Decomposition:
    """Fit on the seen classes, for scoring those of `pools`."""
    attributes, seen = statistics.neighbors.attributes, statistics.neighbors.seen
    counts, means = statistics.counts[seen, None], statistics.means[seen]
    roots = [statistics.scatters[c] for c in np.flatnonzero(seen).tolist()]
    feature_spectrum, feature_axes = _spectrum(np.vstack([*roots, np.sqrt(counts) * means]))
    attribute_spectrum, attribute_axes = _spectrum(attributes[seen])
    link = (counts * means @ feature_axes).T @ (attributes[seen] @ attribute_axes)
    classes = attributes[pools.classes] @ attribute_axes
    return _Decomposition(feature_spectrum, feature_axes, attribute_spectrum, classes, link)


def _spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of MᵀM, and its eigenvectors as columns."""
    if len(matrix) >= matrix.shape[1]:
        values, vectors = linalg.eigh(matrix.T @ matrix, driver="evd")
        return np.maximum(values, 0), vectors
    _, singular, axes = linalg.svd(matrix, full_matrices=False)
    return np.square(singular), axes.T


class LinearScorer:
    """xᵀV a_c."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        decomposition = _decompose(statistics, pools)
        self._weights = decomposition.weights(params) @ decomposition.feature_axes.T

    def scores(self, rows: Floats) -> Floats:
        """(N, D) → (N, C)."""
        return (self._weights @ rows.T).T


def _build_table(
    statistics: ClassStatistics, pools: Pools, rows: Floats, budget: int
) -> tuple[_Decomposition, Floats] | None:
    """The decomposition, and the rows along its feature axes."""
    n_axes = min(statistics.dimension, int(statistics.counts.sum()))
    if (len(rows) + statistics.dimension) * n_axes * rows.itemsize > budget:
        return None
    decomposition = _decompose(statistics, pools)
    return decomposition, rows @ decomposition.feature_axes


def _score_from_table(
    table: tuple[_Decomposition, Floats], _: ClassStatistics, params: Params, cache: ByteCache
) -> Floats:
    """(N, C) scores at any pair of ridges, from one small product."""
    decomposition, rows = table
    return (decomposition.weights(params) @ rows.T).T


def _sources(statistics: ClassStatistics, pools: Pools, params: Params) -> Ints:
    """A class's score depends only on its attributes' products with the seen classes'."""
    attributes = statistics.neighbors.attributes
    return fingerprints(attributes @ attributes[statistics.neighbors.seen].T)


ESZSL = Family(
    label="ESZSL",
    covariance_type="eszsl",
    form=RAW,
    parameters=("feature_ridge", "attribute_ridge", "unseen_bias"),
    scorer=LinearScorer,
    sources=_sources,
    fast_path=FastPath(_build_table, _score_from_table),
    grid={name: PARAMETERS[name].stops for name in ("feature_ridge", "attribute_ridge")},
    is_baseline=True,
)
