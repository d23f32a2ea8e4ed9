"""Log-densities after a slider move, from the table's distances q at the new λ.

A move changes one vector a class, δ. With u = B⁻¹δ, b = (x − a)·u and d = δ·u, Sherman–Morrison
gives

    Mahalanobis      q + 2tb + t²d − r(b + td)²/(1 + rd)
    log-determinant  log|B| + log(1 + rd)

b takes one N × D × C matrix product. But while one slider moves, u stays a weighted sum of a few
fixed vectors, so their `Products` with the rows are kept, and only reweighted:

    along κ or ρ    u = Σ_j share_j·B⁻¹v_j, for the vectors v of `Predictives.offset_basis`
    along m or s    u = Σ_j f_j(λ)·g_j(scatter)·δ, by the table's expansion of 1/(λ + e)
"""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..model.predictives import Predictives, form_predictives, log_normalizer, wishart_prior
from ..model.statistics import ClassStatistics
from ..params import Params
from ..support.cache import ByteCache
from ..support.compiled import below_log1p, compiled, log1p
from ..support.parallel import blocks, even_blocks, for_each
from ..support.types import Floats
from .table import DistanceTable

_ZERO = np.float32(0)  # A bare 0 would turn float32 into float64.
_SCORES_AT_ONCE = 2**16
_COST_OF_A_READ = 8  # Reading a kept product takes about as long as this many multiplications.
_VECTORS_AT_ONCE = 384
_ROWS_AT_ONCE = 1024


class ClassTerms(NamedTuple):
    """The constants of one class's log-density, in the symbols of this module.

    The kernels take them as the last axis of an array, in this order.
    """

    peak: Any  # its value at the mean
    slope: Any  # −(ν + D)/2
    deflation: Any  # 1/inflation
    t: Any
    shift: Any  # t·d
    pull: Any  # r/(1 + r·d)


@dataclass(frozen=True)
class Products:
    """Products with the J fixed vectors w of each class, of which u is a weighted sum."""

    with_rows: Floats  # (C, J, N) x·w
    with_anchors: Floats  # (C, J) a·w
    with_basis: Floats  # (C, I, J) v·w, for the I vectors v of which δ is a weighted sum


def scores_from_table(
    table: DistanceTable, statistics: ClassStatistics, params: Params, cache: ByteCache
) -> Floats | None:
    """(N, C) log-densities, or None if the table does not cover the λ of this m and s."""
    predictives = form_predictives(statistics, table.pools, params)
    if not table.covers(scale := predictives.scale):
        return None
    q = kept_distances(table, scale, cache)
    if should_keep_products(table, predictives, cache) and products_requested_twice(
        table, predictives, cache
    ):
        kept, shares = kept_products(table, predictives, cache), predictives.offset_coefficients
        d = np.einsum("cj,cjk,ck->c", shares, kept.with_basis, shares)
        return _from_kept_products(table, predictives, q, kept, shares, d)
    if along_scale := _products_along_scale(table, predictives, cache):
        shares = np.tile(table.resolvent.of_scale(scale), (len(q), 1))
        d = np.vecdot(along_scale.with_basis[:, 0], shares)
        return _from_kept_products(table, predictives, q, along_scale, shares, d)
    return _from_new_product(table, predictives, q)


def kept_distances(table: DistanceTable, scale: float, cache: ByteCache) -> Floats:
    """(C, N): q at this λ, which is computed if it is not kept."""
    return cache.get((table.key, scale), lambda: table.distances(scale))


def _from_kept_products(
    table: DistanceTable,
    predictives: Predictives,
    q: Floats,
    kept: Products,
    shares: Floats,
    d: Floats,
) -> Floats:
    """(N, C) log-densities, given the (C, J) `shares` of u. No work here grows with D."""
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


def should_keep_products(table: DistanceTable, predictives: Predictives, cache: ByteCache) -> bool:
    """Whether the products would fit in the cache, and be quicker to read than b is to compute."""
    n_classes, n_vectors = predictives.offset_coefficients.shape
    would_fit = (n_vectors + 1) * n_classes * len(table.rows) * table.rows.itemsize < cache.budget
    would_pay = _COST_OF_A_READ * n_vectors < predictives.statistics.dimension
    return would_fit and would_pay and not predictives.statistics.unlabelled


def requested_twice(key: tuple[Hashable, ...], predictives: Predictives, cache: ByteCache) -> bool:
    """Whether a cache entry is held, or two settings in a row have asked for it.

    The key's first two parts are its table and its kind.
    """
    setting = hash(predictives.params)
    last_key, last_setting = cache.get(("last asked", key[:2]), lambda: (None, None))
    if key in cache or (key == last_key and setting != last_setting):
        return True
    cache.put(("last asked", key[:2]), (key, setting))
    return False


def products_requested_twice(
    table: DistanceTable, predictives: Predictives, cache: ByteCache
) -> bool:
    """Whether the products at this setting's λ are kept, or worth making as λ stays put."""
    return requested_twice(_key(table, predictives), predictives, cache)


def kept_products(table: DistanceTable, predictives: Predictives, cache: ByteCache) -> Products:
    """The products at this setting's λ, which are made if they are not kept."""

    def make() -> Products:
        basis = predictives.offset_basis()
        return multiply_out(table, basis, table.spectra.solve(basis, predictives.scale))

    return cache.get(_key(table, predictives), make)


def _key(table: DistanceTable, predictives: Predictives) -> tuple[Hashable, ...]:
    """All that the products depend on."""
    return (table.key, "products", predictives.scale, predictives.offset_basis_key)


def _products_along_scale(
    table: DistanceTable, predictives: Predictives, cache: ByteCache
) -> Products | None:
    """The products that serve this setting's δ at any λ, if it is m or s that is moving.

    They are as large as the table, and cost about eight moves.
    """
    if table.terms is None or predictives.statistics.unlabelled:
        return None
    would_fit = 2 * table.terms.nbytes < cache.budget
    would_pay = _COST_OF_A_READ * len(table.resolvent) < predictives.statistics.dimension
    key = (table.key, "products along λ", predictives.offsets_key)
    if not (would_fit and would_pay and requested_twice(key, predictives, cache)):
        return None

    def make() -> Products:
        offsets = predictives.offsets[:, None]
        expansion = table.spectra.apply(table.resolvent.of_eigenvalues, offsets)
        return multiply_out(table, offsets, expansion[:, :, 0])

    return cache.get(key, make)


def multiply_out(table: DistanceTable, basis: Floats, solved: Floats) -> Products:
    """The Products for a (C, I, D) basis v of δ, and the (C, J, D) vectors w that make up u."""
    n_classes, n_vectors, dimension = solved.shape
    vectors, rows = solved.reshape(-1, dimension), table.rows
    with_rows = np.empty((len(vectors), len(rows)), rows.dtype)

    def multiply(piece: tuple[slice, slice]) -> None:
        np.matmul(vectors[piece[0]], rows[piece[1]].T, out=with_rows[piece])

    pieces = product(blocks(len(vectors), _VECTORS_AT_ONCE), blocks(len(rows), _ROWS_AT_ONCE))
    for_each(multiply, list(pieces))
    return Products(
        with_rows.reshape(n_classes, n_vectors, len(rows)),
        np.einsum("cjd,cd->cj", solved, table.pools.anchors),
        basis @ solved.transpose(0, 2, 1),
    )


@compiled()
def terms_of(row: Floats) -> ClassTerms:
    """One class's constants as plain numbers, which a loop can keep in registers."""
    return ClassTerms(row[0], row[1], row[2], row[3], row[4], row[5])


@compiled()
def squared_distance(q: Any, b: Any, terms: ClassTerms) -> Any:
    """q + 2tb + t²d − r(b + td)²/(1 + rd)."""
    shifted = b + terms.shift
    return q + terms.t * (b + shifted) - terms.pull * shifted * shifted


@compiled()
def log_density(squared: Any, terms: ClassTerms) -> Any:
    """peak + slope·log(1 + squared/inflation). A distance below 0 counts as 0."""
    return terms.peak + terms.slope * log1p(max(squared, _ZERO) * terms.deflation)


@compiled()
def above_log_density(squared: Any, terms: ClassTerms) -> Any:
    """A cheaper value that is never below `log_density`, and is close to it near the mean."""
    return terms.peak + terms.slope * below_log1p(max(squared, _ZERO) * terms.deflation)


@compiled()
def weigh(products: Floats, weights: Floats, at_anchor: Any, first: int, b: Floats) -> None:
    """b[n] = Σ_j weights[j]·products[j, first + n] − at_anchor, for one class."""
    weight, values = weights[0], products[0, first:]
    for n in range(len(b)):
        b[n] = weight * values[n] - at_anchor
    for j in range(1, len(weights)):
        weight, values = weights[j], products[j, first:]
        for n in range(len(b)):
            b[n] += weight * values[n]


@compiled()
def fill_scores(
    products: Floats,
    weights: Floats,
    at_anchor: Floats,
    distances: Floats,
    class_terms: Floats,
    scores: Floats,
    first: int,
) -> None:
    """Write the log-densities of some rows, from row `first` on, into (C, N) `scores`.

    `products` is (C, J, rows), and holds J products for each class and row, which the (C, J)
    `weights` turn into b. `distances` is the (C, N) q.
    """
    b = np.empty(min(products.shape[2], _ROWS_AT_ONCE), scores.dtype)
    for c in range(len(products)):
        terms = terms_of(class_terms[c])
        for start in range(0, products.shape[2], _ROWS_AT_ONCE):
            some = b[: products.shape[2] - start]
            weigh(products[c], weights[c], at_anchor[c], start, some)
            q, out = distances[c, first + start :], scores[c, first + start :]
            for n in range(len(some)):
                some[n] = squared_distance(q[n], some[n], terms)
            # Two short loops keep more rows in the processor's pipeline than one long one.
            for n in range(len(some)):
                out[n] = log_density(some[n], terms)
