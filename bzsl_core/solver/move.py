"""Log-likelihoods after a slider move, from the distances q at this λ.

A move changes one vector a class, δ. With u = B⁻¹δ, b = (x − a)·u and d = δ·u, Sherman–Morrison
gives

    Mahalanobis      q + 2tb + t²d − r(b + td)²/(1 + rd)
    log-determinant  log|B| + log(1 + rd)

b takes one N × D × C matrix product. But δ is a weighted sum of a few vectors that no κ changes
(see `Predictives.offset_basis`), so while λ stays put, their products are kept and only reweighted.
"""

from dataclasses import dataclass

import numpy as np

from ..model.predictives import Predictives, form_predictives, log_normalizer, wishart_prior
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.cache import ByteCache
from ..support.parallel import blocks, for_each
from ..support.types import Floats
from .resolvent import SCALE_RANGE
from .student import ClassTerms, fill_scores
from .table import DistanceTable

_SCORES_AT_ONCE = 2**16
_COST_OF_A_READ = 8  # Reading a kept product takes about as long as this many multiplications.


@dataclass(frozen=True)
class _AtScale:
    """What one λ fixes."""

    scale: float
    distances: Floats  # (C, N) q
    log_determinants: Floats  # (C,) log|B|


@dataclass(frozen=True)
class _KeptProducts:
    """Products under B⁻¹ with the J vectors v that δ is made of."""

    with_rows: Floats  # (C, J, N) x·B⁻¹v
    with_anchors: Floats  # (C, J) a·B⁻¹v
    with_each_other: Floats  # (C, J, J) v·B⁻¹v


def scores_from_table(
    table: DistanceTable, statistics: ClassStatistics, params: Params, cache: ByteCache
) -> Floats | None:
    """(N, C) log-densities, or None if the table does not cover the λ of this m and s."""
    scale, _ = wishart_prior(params, statistics.dimension)
    if not SCALE_RANGE[0] <= scale <= SCALE_RANGE[1]:
        return None
    fixed = cache.get(
        (table.key, scale),
        lambda: _AtScale(scale, table.distances(scale), table.spectra.log_determinants(scale)),
    )
    predictives = form_predictives(statistics, table.pools, params)
    if kept := _kept_products(table, predictives, fixed, cache):
        return _from_kept_products(kept, predictives, fixed)
    return _from_new_product(table, predictives, fixed)


def _kept_products(
    table: DistanceTable, predictives: Predictives, fixed: _AtScale, cache: ByteCache
) -> _KeptProducts | None:
    """The products at this λ, if they are kept, or worth making as λ has just been used twice."""
    statistics, n_vectors = predictives.statistics, predictives.offset_coefficients.shape[1]
    would_fit = (n_vectors + 1) * fixed.distances.nbytes < cache.budget
    would_pay = _COST_OF_A_READ * n_vectors < statistics.dimension
    if statistics.unlabelled or not (would_fit and would_pay):
        return None
    key = (table.key, fixed.scale, predictives.offset_basis_key)
    is_repeated = cache.get((table.key, "last"), lambda: None) == key
    cache.put((table.key, "last"), key)
    if not is_repeated and key not in cache:
        return None
    return cache.get(key, lambda: _multiply_out(table, predictives.offset_basis(), fixed.scale))


def _multiply_out(table: DistanceTable, basis: Floats, scale: float) -> _KeptProducts:
    """The products with a (C, J, D) basis."""
    n_classes, n_vectors, dimension = basis.shape
    solved = np.stack([table.spectra.solve(basis[:, j], scale) for j in range(n_vectors)], axis=1)
    with_rows = solved.reshape(-1, dimension) @ table.rows.T
    return _KeptProducts(
        with_rows.reshape(n_classes, n_vectors, len(table.rows)),
        np.einsum("cjd,cd->cj", solved, table.pools.anchors),
        basis @ solved.transpose(0, 2, 1),
    )


def _from_kept_products(kept: _KeptProducts, predictives: Predictives, fixed: _AtScale) -> Floats:
    """(N, C) log-densities, with no work that grows with D."""
    weights, q = predictives.offset_coefficients, fixed.distances
    d = np.einsum("cj,cjk,ck->c", weights, kept.with_each_other, weights)
    terms = _class_terms(predictives, fixed, np.maximum(d, 0))
    at_anchor, scores = (weights * kept.with_anchors).sum(axis=1), np.empty_like(q)

    def score(some: slice) -> None:
        """Score all rows against some classes."""
        products = kept.with_rows[some]
        fill_scores(
            products, weights[some], at_anchor[some], q[some], terms.of(some), scores[some], 0
        )

    for_each(score, blocks(len(q), max(1, 2 * _SCORES_AT_ONCE // max(1, q.shape[1]))))
    return scores.T


def _from_new_product(table: DistanceTable, predictives: Predictives, fixed: _AtScale) -> Floats:
    """(N, C) log-densities, from the product of the rows with u = B⁻¹δ."""
    solved = table.spectra.solve(predictives.offsets, fixed.scale)
    terms = _class_terms(predictives, fixed, np.einsum("cd,cd->c", predictives.offsets, solved))
    at_anchor = np.einsum("cd,cd->c", table.pools.anchors, solved)
    ones, scores = np.ones((len(solved), 1)), np.empty_like(fixed.distances)

    def score(some: slice) -> None:
        """Score some rows against all classes."""
        products = (solved @ table.rows[some].T).reshape(len(solved), 1, -1)
        fill_scores(products, ones, at_anchor, fixed.distances, terms, scores, some.start)

    for_each(score, blocks(len(table.rows), max(256, _SCORES_AT_ONCE // len(solved))))
    return scores.T


def _class_terms(predictives: Predictives, fixed: _AtScale, d: Floats) -> ClassTerms:
    """Each class's constants, given its d = δ·B⁻¹δ."""
    statistics, r = predictives.statistics, predictives.offset_weights
    dimension = statistics.dimension
    dof = wishart_prior(predictives.params, dimension)[1] + predictives.evidence
    peak = log_normalizer(dof, predictives.inflation, dimension) + statistics.space.log_jacobian
    peak -= (fixed.log_determinants + np.log1p(r * d)) / 2
    return ClassTerms(
        peak, -(dof + dimension) / 2, predictives.inflation, predictives.shrinkage, r, d
    )
