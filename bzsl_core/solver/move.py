"""Log-likelihoods after a slider move, from the distances q at this λ.

A move changes one vector a class, δ. With u = B⁻¹δ, b = (x − a)·u and d = δ·u, Sherman–Morrison
gives

    Mahalanobis      q + 2tb + t²d − r(b + td)²/(1 + rd)
    log-determinant  log|B| + log(1 + rd)

b takes one N × D × C matrix product, unless λ stays put and `products` has kept what it needs.
"""

import numpy as np

from ..model.predictives import Predictives, form_predictives, log_normalizer, wishart_prior
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.cache import ByteCache
from ..support.parallel import blocks, even_blocks, for_each
from ..support.types import Floats
from .products import Products, are_in_use, are_worth_keeping, kept_products
from .student import ClassTerms, fill_scores
from .table import DistanceTable

_SCORES_AT_ONCE = 2**16


def scores_from_table(
    table: DistanceTable, statistics: ClassStatistics, params: Params, cache: ByteCache
) -> Floats | None:
    """(N, C) log-densities, or None if the table does not cover the λ of this m and s."""
    predictives = form_predictives(statistics, table.pools, params)
    if not table.covers(scale := predictives.scale):
        return None
    q = cache.get((table.key, scale), lambda: table.distances(scale))
    if are_worth_keeping(table, predictives, cache) and are_in_use(table, predictives, cache):
        return _from_kept_products(table, predictives, q, kept_products(table, predictives, cache))
    return _from_new_product(table, predictives, q)


def _from_kept_products(
    table: DistanceTable, predictives: Predictives, q: Floats, kept: Products
) -> Floats:
    """(N, C) log-densities, with no work that grows with D."""
    shares = predictives.offset_coefficients
    d = np.einsum("cj,cjk,ck->c", shares, kept.with_each_other, shares)
    terms, weights = class_terms(table, predictives, d), shares.astype(q.dtype)
    at_anchor, scores = (shares * kept.with_anchors).sum(axis=1).astype(q.dtype), np.empty_like(q)

    def score(some: slice) -> None:
        """Score all rows against some classes."""
        products = kept.with_rows[some]
        fill_scores(products, weights[some], at_anchor[some], q[some], terms[some], scores[some], 0)

    for_each(score, blocks(len(q), max(1, 2 * _SCORES_AT_ONCE // max(1, q.shape[1]))))
    return scores.T


def _from_new_product(table: DistanceTable, predictives: Predictives, q: Floats) -> Floats:
    """(N, C) log-densities, from the product of the rows with u = B⁻¹δ."""
    solved = table.spectra.solve(predictives.offsets[:, None], predictives.scale)[:, 0]
    terms = class_terms(table, predictives, np.einsum("cd,cd->c", predictives.offsets, solved))
    at_anchor = np.einsum("cd,cd->c", table.pools.anchors, solved).astype(q.dtype)
    ones, scores = np.ones((len(solved), 1), q.dtype), np.empty_like(q)

    def score(some: slice) -> None:
        """Score some rows against all classes."""
        products = (solved @ table.rows[some].T).reshape(len(solved), 1, -1)
        fill_scores(products, ones, at_anchor, q, terms, scores, some.start)

    for_each(score, even_blocks(len(table.rows), max(256, _SCORES_AT_ONCE // len(solved))))
    return scores.T


def class_terms(table: DistanceTable, predictives: Predictives, d: Floats) -> Floats:
    """(C, 6): each class's ClassTerms in the table's precision, given its d = δ·B⁻¹δ."""
    statistics, t, r = predictives.statistics, predictives.shrinkage, predictives.offset_weights
    dimension, d = statistics.dimension, np.maximum(d, 0)
    scale, prior_dof = wishart_prior(predictives.params, dimension)
    dof = prior_dof + predictives.evidence
    peak = log_normalizer(dof, predictives.inflation, dimension) + statistics.space.log_jacobian
    peak -= (table.spectra.log_determinants(scale) + np.log1p(r * d)) / 2
    slope, deflation = -(dof + dimension) / 2, 1 / predictives.inflation
    terms = ClassTerms(peak, slope, deflation, t, t * d, r / (1 + r * d))
    return np.array(terms).T.astype(table.rows.dtype, order="C")
