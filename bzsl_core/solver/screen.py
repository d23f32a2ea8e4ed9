"""Screening: each row's best class, found without scoring the classes that cannot win it.

The costly part of a score is b = (x − a)·u (see `move`). At one reference λ0, the product b0 with
u0 = B0⁻¹δ comes from kept products. For any gain γ, Cauchy–Schwarz gives

    |b − γ·b0| ≤ error·√q,    error² = (u − γ·u0)ᵀB(u − γ·u0)

With d0 = δ·u0, the best gain is γ = d0/(d0 + (λ − λ0)·|u0|²), and then error² = d − γ·d0.

That gives every score a floor and a ceiling. A row's *leader* is the class with the highest
ceiling. If no other ceiling reaches the leader's floor, it has won. Otherwise it and its rivals are
scored exactly, so the answer is that of scoring every class.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..model.predictives import Predictives, form_predictives
from ..model.statistics import ClassStatistics
from ..params import Params
from ..support.cache import ByteCache
from ..support.compiled import compiled
from ..support.parallel import blocks, even_blocks, for_each
from ..support.types import Floats, Ints
from .batch import winners_at_one_scale
from .move import (
    ClassTerms,
    Products,
    above_log_density,
    class_terms,
    kept_distances,
    log_density,
    multiply_out,
    products_requested_twice,
    requested_twice,
    should_keep_products,
    squared_distance,
    terms_of,
    weigh,
)
from .table import DistanceTable

_REFERENCE_SCALE = 8  # mean eigenvalues. Errors then stay small from well below it to infinity.
_ROUNDING = 1e-5  # of d. This much is added to error², which is a difference.
_WIDEST_ERROR = 0.3  # of √d. Past this so many classes stay in that scoring all is quicker.
_VALUES_AT_ONCE = 2**18  # of the expansion
_SETTINGS_A_VECTOR = 4  # of the offset basis: with fewer, a batch does not repay its products
# Long runs of T are read fastest, but a block that several settings use should stay in the cache.
_ROWS_FOR_ONE, _ROWS_FOR_MANY = 2400, 320


class Bounded(NamedTuple):
    """The arrays that bound, and then give exactly, the scores of C classes at S settings."""

    terms: Floats  # (C, S, 6) ClassTerms
    solved: Floats  # (C, S, D) u
    at_anchor: Floats  # (C, S) a·u
    rough_weights: Floats  # (C, S, J) These and the next turn the kept products into γ·b0.
    rough_at_anchor: Floats  # (C, S)
    errors: Floats  # (C, S)


@dataclass(frozen=True)
class Reference:
    """The products at the reference λ0 of the J vectors v that δ is made of, for one table.

    Expanding 1/(λ + e) in R terms as the table does gives B⁻¹v = Σ f(λ)·g(scatter)·v. So u at any
    λ and κ is a weighted sum of R·J vectors, which are far fewer than the eigenvectors.
    """

    scale: float  # λ0
    products: Products  # at λ0
    lengths: Floats  # (C, J, J) B0⁻¹v·B0⁻¹v
    expansion: Floats  # (C, R·J, D) g(scatter)·v
    with_basis: Floats  # (C, R, J·J) v·g(scatter)·v

    @classmethod
    def of(cls, table: DistanceTable, basis: Floats) -> Self:
        """That of a (C, J, D) basis."""
        spectra, (n_classes, n_vectors, dimension) = table.spectra, basis.shape
        scale = 1 + _REFERENCE_SCALE * float(spectra.values.sum()) / max(1, len(spectra.values))
        solved = spectra.solve(basis, scale)
        expansion = spectra.apply(table.resolvent.of_eigenvalues, basis)
        expansion = expansion.reshape(n_classes, -1, dimension)
        with_basis = expansion @ basis.transpose(0, 2, 1)
        return cls(
            scale,
            multiply_out(table, basis, solved),
            solved.astype(np.float64) @ solved.transpose(0, 2, 1),
            expansion,
            with_basis.reshape(n_classes, -1, n_vectors**2),
        )

    def bounded(
        self, table: DistanceTable, settings: Sequence[Predictives]
    ) -> tuple[list[Predictives], Bounded]:
        """Those of the settings whose bounds are tight enough to be of use, and their bounds."""
        dtype, scales = table.rows.dtype, np.array([each.scale for each in settings])
        f = table.resolvent.of_scale(scales)
        shares = np.stack([each.offset_coefficients for each in settings], axis=1)
        d = np.vecdot(f @ self.with_basis, _outer(shares, shares))
        d0 = np.vecdot(shares @ self.products.with_basis, shares)
        stiffness = d0 + (scales - self.scale) * np.vecdot(shares @ self.lengths, shares)
        gains = np.divide(d0, stiffness, out=np.zeros_like(d0), where=stiffness > 0)
        errors = np.sqrt(np.abs(d - gains * d0) + _ROUNDING * np.abs(d))
        is_tight = errors.sum(axis=0) <= _WIDEST_ERROR * np.sqrt(np.abs(d)).sum(axis=0)
        tight: list[int] = np.flatnonzero(is_tight).tolist()

        terms = np.empty((len(d), len(tight), 6), dtype)
        for place, s in enumerate(tight):
            terms[:, place] = class_terms(table, settings[s], d[:, s])
        rough_weights = (gains[:, :, None] * shares)[:, tight]
        rough_at_anchor = np.vecdot(rough_weights, self.products.with_anchors[:, None])
        solved, at_anchor = self._solved(table, _outer(f[tight], shares[:, tight]).astype(dtype))
        arrays = (terms, solved, at_anchor, rough_weights, rough_at_anchor, errors[:, tight])
        return [settings[s] for s in tight], Bounded(
            *(np.ascontiguousarray(a, dtype) for a in arrays)
        )

    def _solved(self, table: DistanceTable, weights: Floats) -> tuple[Floats, Floats]:
        """(C, S, D) u and (C, S) a·u, from the (C, S, R·J) weights of the expansion."""
        expansion, anchors = self.expansion, table.pools.anchors
        solved = np.empty((*weights.shape[:2], expansion.shape[2]), weights.dtype)
        at_anchor = np.empty(weights.shape[:2], weights.dtype)

        def solve(some: slice) -> None:
            np.matmul(weights[some], expansion[some], out=solved[some])
            at_anchor[some] = np.vecdot(solved[some], anchors[some, None].astype(weights.dtype))

        for_each(solve, blocks(len(solved), max(1, _VALUES_AT_ONCE // expansion[0].size)))
        return solved, at_anchor


def _outer(first: Floats, second: Floats) -> Floats:
    """(…, m·n): the flattened outer products of (…, m) and (…, n) vectors."""
    products = first[..., :, None] * second[..., None, :]
    return products.reshape(*products.shape[:-2], first.shape[-1] * second.shape[-1])


def winners_from_table(
    table: DistanceTable, statistics: ClassStatistics, settings: Sequence[Params], cache: ByteCache
) -> dict[Params, Ints]:
    """The (N,) best classes at those of the settings that can do without the full score matrix.

    Many settings at one λ are scored as a batch, and the others are screened where that pays.
    """
    by_scale = defaultdict(list)
    by_basis: dict[Hashable, list[Predictives]] = defaultdict(list)
    for params in settings:
        predictives = form_predictives(statistics, table.pools, params)
        if table.covers(predictives.scale):
            by_scale[predictives.scale, predictives.offset_basis_key].append(predictives)
    found: dict[Params, Ints] = {}
    for (scale, basis_key), group in by_scale.items():
        if len(group) >= _SETTINGS_A_VECTOR * group[0].offset_coefficients.shape[1]:
            winners = winners_at_one_scale(table, group, kept_distances(table, scale, cache))
            found |= {each.params: row for each, row in zip(group, winners, strict=True)}
        elif should_keep_products(table, group[0], cache):
            by_basis[basis_key] += group
    for group in by_basis.values():
        if table.terms is not None and (reference := _reference(table, group, cache)):
            tight, bounded = reference.bounded(table, group)
            if tight:
                winners = _winners(table, table.terms, reference, tight, bounded)
                found |= {each.params: row for each, row in zip(tight, winners, strict=True)}
    return found


def _reference(
    table: DistanceTable, group: list[Predictives], cache: ByteCache
) -> Reference | None:
    """The reference for settings with one basis, unless a lone one is better off without it."""
    first = group[0]
    key = (table.key, "reference", first.offset_basis_key)
    if len(group) == 1 and (
        products_requested_twice(table, first, cache) or not requested_twice(key, first, cache)
    ):
        return None
    return cache.get(key, lambda: Reference.of(table, first.offset_basis()))


def _winners(
    table: DistanceTable,
    terms: Floats,
    reference: Reference,
    settings: list[Predictives],
    bounded: Bounded,
) -> Ints:
    """(S, N) best classes. The settings take a block of rows in turn, so T is read once for all."""
    rows, products = table.rows, reference.products.with_rows
    scales, scale_of = np.unique([each.scale for each in settings], return_inverse=True)
    f = table.resolvent.of_scale(scales).astype(rows.dtype)
    winners = np.empty((len(settings), len(rows)), np.int32)

    def screen(block: slice) -> None:
        _screen(bounded, f @ terms[:, :, block], scale_of, products, rows, block.start, winners)

    size = _ROWS_FOR_ONE if len(settings) == 1 else _ROWS_FOR_MANY
    for_each(screen, even_blocks(len(rows), size))
    return winners


@compiled()
def _screen(
    bounded: Bounded,
    distances: Floats,
    scale_of: Ints,
    products: Floats,
    rows: Floats,
    first: int,
    winners: Ints,
) -> None:
    """Fill in (S, N) `winners` for the n rows from `first` on.

    `distances` is their (C, L, n) q at L values of λ, of which setting s has number scale_of[s].
    """
    n_classes, _, n_rows = distances.shape
    ceilings = np.empty((n_classes, n_rows), rows.dtype)
    highest, second = np.empty(n_rows, rows.dtype), np.empty(n_rows, rows.dtype)
    best, contested = np.empty(n_rows, rows.dtype), np.empty(n_rows, np.uint32)
    all_terms, solved, at_anchor, rough_weights, rough_at_anchor, errors = bounded

    def floor(c: int, s: int, n: int) -> Any:
        """The least that row n can score for class c."""
        b, terms = -rough_at_anchor[c, s], terms_of(all_terms[c, s])
        for j in range(products.shape[1]):
            b += rough_weights[c, s, j] * products[c, j, first + n]
        return log_density(_range(distances[c, scale_of[s], n], b, errors[c, s], terms)[1], terms)

    def exact(c: int, s: int, n: int) -> Any:
        """The score of row n for class c."""
        b, terms = _dot(rows[first + n], solved[c, s]) - at_anchor[c, s], terms_of(all_terms[c, s])
        return log_density(squared_distance(distances[c, scale_of[s], n], b, terms), terms)

    for s in range(len(winners)):
        leaders = winners[s, first : first + n_rows]
        leaders[:], highest[:], second[:] = 0, -np.inf, -np.inf
        for c in range(n_classes):
            own, q = ceilings[c], distances[c, scale_of[s]]
            weigh(products[c], rough_weights[c, s], rough_at_anchor[c, s], first, own)
            _to_ceilings(own, q, errors[c, s], terms_of(all_terms[c, s]))
            _rank(own, c, highest, second, leaders)
        n_contested = 0
        for n in range(n_rows):
            if second[n] >= floor(leaders[n], s, n):
                best[n] = exact(leaders[n], s, n)
                if second[n] >= best[n]:
                    contested[n_contested] = n
                    n_contested += 1
        for c in range(n_classes):
            for n in contested[:n_contested]:
                if ceilings[c, n] >= best[n] and c != leaders[n]:
                    score = exact(c, s, n)
                    if score > best[n] or (score == best[n] and c < leaders[n]):
                        best[n], leaders[n] = score, c


@compiled()
def _rank(ceilings: Floats, c: int, highest: Floats, second: Floats, leaders: Ints) -> None:
    """Enter class c into each row's two highest ceilings. Classes must come in rising order."""
    for n in range(len(ceilings)):
        ceiling, so_far = ceilings[n], highest[n]
        leaders[n] = max(leaders[n], np.int32(c if ceiling > so_far else 0))
        second[n] = np.maximum(second[n], min(so_far, ceiling))
        highest[n] = max(so_far, ceiling)


@compiled()
def _range(q: Any, b: Any, unit_error: Any, terms: ClassTerms) -> tuple[Any, Any]:
    """The least and the greatest distance, with b off by up to unit_error·√q."""
    # The distance is a parabola in b, which opens downward.
    error = unit_error * np.sqrt(abs(q))
    half_slope = abs(terms.t - terms.pull * (b + terms.shift))
    middle, change = squared_distance(q, b, terms), (half_slope + half_slope) * error
    return middle - change - terms.pull * error * error, middle + change


@compiled()
def _to_ceilings(b: Floats, q: Floats, unit_error: Any, terms: ClassTerms) -> None:
    """Replace one class's rough b by the most that each row can score."""
    for n in range(len(b)):
        b[n] = _range(q[n], b[n], unit_error, terms)[0]
    for n in range(len(b)):
        b[n] = above_log_density(b[n], terms)


@compiled(fastmath=True)
def _dot(first: Floats, second: Floats) -> Any:
    """first·second, without the cost of a call to BLAS."""
    total = first.dtype.type(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total
