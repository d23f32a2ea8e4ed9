"""Log-likelihoods after a slider move, from the distance table and one matrix product.

A move changes one vector a class, δ. With u = B⁻¹δ, b = (x − a)·u and d = δ·u, Sherman–Morrison
gives

    Mahalanobis      q + 2tb + t²d − r(b + td)²/(1 + rd)
    log-determinant  log|B| + log(1 + rd)
"""

import numpy as np

from ..model.predictives import form_predictives, log_normalizer, wishart_prior
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.compiled import compiled
from ..support.parallel import blocks, for_each
from ..support.types import Floats, Ints
from .table import DistanceTable

_VALUES_AT_ONCE = 2**20  # of the eigenvectors, for one thread
_VECTORS_IN_CACHE = 64
_SCORES_AT_ONCE = 2**15


def scores_from_table(
    statistics: ClassStatistics, table: DistanceTable, distances: Floats, params: Params
) -> Floats:
    """(N, C) log-likelihoods, given q = `table.distances(λ)` for the λ of `params`."""
    dimension, spectra = statistics.dimension, table.spectra
    scale, prior_dof = wishart_prior(params, dimension)
    predictives = form_predictives(statistics, table.pools, params)
    offsets, t, r = predictives.offsets, predictives.shrinkage, predictives.offset_weights

    solved = np.empty(offsets.shape, distances.dtype)
    d, at_anchor = np.empty(len(offsets)), np.empty(len(offsets))

    def solve(classes: slice) -> None:
        starts = spectra.starts[classes.start : classes.stop + 1]
        u = solved[classes]
        _solve(starts, spectra.values, spectra.vectors, scale, offsets[classes], u)
        d[classes] = np.einsum("cd,cd->c", offsets[classes], u)
        at_anchor[classes] = np.einsum("cd,cd->c", table.pools.anchors[classes], u)

    per_class = max(1, spectra.vectors.size // len(offsets))
    for_each(solve, blocks(len(offsets), max(1, _VALUES_AT_ONCE // per_class)))

    dof = prior_dof + predictives.evidence
    peaks = log_normalizer(dof, predictives.inflation, dimension) + statistics.space.log_jacobian
    peaks -= (spectra.log_determinants(scale) + np.log1p(r * d)) / 2
    slopes = -(dof + dimension) / 2
    scores = np.empty_like(distances)

    def score(some: slice) -> None:
        first = some.start * table.tiles.shape[2]
        values = solved @ table.tiles[some]
        _to_mahalanobis(values, distances, first, at_anchor, d, t, r, predictives.inflation)
        np.log1p(values, out=values)
        _store(values, slopes, peaks, scores, first)

    per_tile = len(offsets) * table.tiles.shape[2]
    for_each(score, blocks(len(table.tiles), max(1, _SCORES_AT_ONCE // per_tile)))
    return scores.T


@compiled(fastmath=True)
def _solve(
    starts: Ints, values: Floats, vectors: Floats, scale: float, offsets: Floats, out: Floats
) -> None:
    """out[c] = B⁻¹·offsets[c], reading each eigenvector from memory once."""
    for c in range(len(offsets)):
        offset = offsets[c].astype(out.dtype)
        outside = 0.0 if starts[c + 1] - starts[c] == len(offset) else 1 / scale
        out[c] = outside * offset
        for first in range(starts[c], starts[c + 1], _VECTORS_IN_CACHE):
            some = vectors[first : min(first + _VECTORS_IN_CACHE, starts[c + 1])]
            along = some @ offset
            for i in range(len(along)):
                along[i] *= 1 / (scale + values[first + i]) - outside
            out[c] += along @ some


@compiled(fastmath=True)
def _to_mahalanobis(
    products: Floats,
    distances: Floats,
    first: int,
    at_anchor: Floats,
    d: Floats,
    t: Floats,
    r: Floats,
    inflation: Floats,
) -> None:
    """Turn (tiles, C, width) products x·u into Mahalanobis / inflation, in place."""
    n_tiles, n_classes, width = products.shape
    for c in range(n_classes):
        shift, weight = t[c] * d[c], r[c] / (1 + r[c] * d[c])
        anchor, shrinkage, deflation = at_anchor[c], t[c], 1 / inflation[c]
        for tile in range(n_tiles):
            values, q = products[tile, c], distances[c, first + tile * width :]
            for n in range(min(width, len(q))):
                b = values[n] - anchor
                mahalanobis = q[n] + shrinkage * (2 * b + shift) - weight * (b + shift) ** 2
                values[n] = max(mahalanobis, 0.0) * deflation


@compiled(fastmath=True)
def _store(tails: Floats, slopes: Floats, peaks: Floats, scores: Floats, first: int) -> None:
    n_tiles, n_classes, width = tails.shape
    for c in range(n_classes):
        slope, peak = slopes[c], peaks[c]
        for tile in range(n_tiles):
            values, out = tails[tile, c], scores[c, first + tile * width :]
            for n in range(min(width, len(out))):
                out[n] = peak + slope * values[n]
