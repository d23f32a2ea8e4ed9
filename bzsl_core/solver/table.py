"""The distance table, which is built once for each K and lets m and s move without a refit.

A class's pooled scatter has the eigendecomposition V·diag(e)·Vᵀ (`Spectra`). With
B = λI + V·diag(e)·Vᵀ and z = Vᵀ(x − a), the squared distance of row x from the anchor a is

    q = (x − a)ᵀB⁻¹(x − a) = Σ_d z_d²/(λ + e_d)

Expanding 1/(λ + e) as Σ_j f_j(λ)·g_j(e) (`Resolvent`) leaves q = f(λ)·T, where the table
T[c, j, row] = Σ_d g_j(e_d)·z_d² does not depend on λ (`DistanceTable`).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..model.predictives import Pools
from ..model.statistics import ClassStatistics, ScatterSums
from ..support.cache import ByteCache, size_in_bytes
from ..support.compiled import compiled
from ..support.parallel import blocks, for_each, give_way
from ..support.types import Floats, Ints
from .direct import mahalanobis

#: The λ that the expansion covers: every slider position, for up to 100,000 dimensions.
SCALE_RANGE = (0.04, 1e9)
_GRAM_BELOW = 0.75  # of D. With more rows than that, a complete basis is both cheap and safer.
_ROUNDING = 1e-11
_VALUES_AT_ONCE = 2**20  # of the eigenvectors, for one thread
_LARGEST_PRODUCT = 1e100
_TOLERANCE = {4: 5e-7, 8: 1e-11}  # of the expansion, by the bytes in a float
_VECTORS_AT_ONCE = 512
_ROWS_AT_ONCE = 1024
_CANCELLATION = 0.1
# In few dimensions a large T takes about as long to read as q does to compute.
_FEW_DIMENSIONS, _SMALL_TERM = 32, 2**23


@dataclass(frozen=True)
class Resolvent:
    """A short separable expansion of 1/(λ + e), with a known relative error.

    For any node e_j and pole λ_j,

        1/(λ + e) = (λ_j + e_j) / ((λ + e_j)(e + λ_j))  +  ρ_j(e)·σ_j(λ) / (λ + e)

    with ρ_j = (e − e_j)/(e + λ_j) and σ_j = (λ − λ_j)/(λ + e_j). Applying this again to the
    remainder gives Σ_j f_j(λ)·g_j(e), whose *relative* error is exactly Πρ_j(e)·Πσ_j(λ). Each node
    and pole is put where its product is largest so far. Since the nodes come from the eigenvalues
    that really occur, a narrow spectrum needs few terms.
    """

    nodes: Floats  # e_j; the first is the smallest eigenvalue
    poles: Floats  # λ_j
    norms: Floats  # keep Πρ near 1 and Πσ near the error, inside float32's range

    @classmethod
    def fit(cls, eigenvalues: Floats, tolerance: float) -> Self:
        """An expansion whose relative error on these eigenvalues is within `tolerance`."""
        spectrum, scales = np.unique(eigenvalues), np.geomspace(*SCALE_RANGE, 4000)
        in_e, in_scale = np.ones_like(spectrum), np.ones_like(scales)
        terms = []
        while np.abs(in_scale).max() > tolerance:
            node, pole = spectrum[np.abs(in_e).argmax()], scales[np.abs(in_scale).argmax()]
            in_e *= (spectrum - node) / (spectrum + pole)
            norm = np.abs(in_e).max()
            in_e /= norm or 1
            in_scale *= norm * (scales - pole) / (scales + node)
            terms.append((node, pole, norm or 1))
        return cls(*np.array(terms).T)

    def __len__(self) -> int:
        return len(self.nodes)

    def of_scale(self, scales: float | Floats) -> Floats:
        """f(λ), of shape (terms,) for one λ and (L, terms) for L of them."""
        column = np.asarray(scales)[..., None]
        f = (self.poles + self.nodes) / (column + self.nodes)
        steps = self.norms * (column - self.poles) / (column + self.nodes)
        f[..., 1:] *= np.cumprod(steps[..., :-1], axis=-1)
        return f

    def of_eigenvalues(self, eigenvalues: Floats) -> Floats:
        """g(e), of shape (terms, eigenvalues)."""
        shifted = eigenvalues + self.poles[:, None]
        steps = (eigenvalues - self.nodes[:, None]) / shifted / self.norms[:, None]
        return np.cumprod([np.ones_like(eigenvalues), *steps[:-1]], axis=0) / shifted


@dataclass(frozen=True)
class Spectra:
    """The eigenvalues e and eigenvectors of every class's pooled scatter.

    Those of class c are rows starts[c] to starts[c + 1]. Outside their span e = 0.
    """

    starts: Ints  # (C + 1,)
    values: Floats  # (Σ ranks,)
    vectors: Floats  # (Σ ranks, D)
    _recent: ByteCache = field(default_factory=lambda: ByteCache(2**20))

    def of(self, c: int) -> slice:
        """Where class c's eigenpairs are."""
        return slice(self.starts[c], self.starts[c + 1])

    def log_determinants(self, scale: float) -> Floats:
        """(C,): log|λI + pooled scatter|. Every setting at this λ asks, so the sums are kept."""
        sums = self._recent.get(scale, lambda: _sums_of_logs(self.starts, self.values, scale))
        return sums + self.vectors.shape[1] * np.log(scale)

    def solve(self, offsets: Floats, scale: float) -> Floats:
        """(C, J, D): each class's (λI + pooled scatter)⁻¹ times its J rows of `offsets`."""
        offsets = offsets.astype(self.vectors.dtype, order="C")
        solved = np.empty_like(offsets)

        def solve_some(classes: slice) -> None:
            starts = self.starts[classes.start : classes.stop + 1]
            _solve(starts, self.values, self.vectors, scale, offsets[classes], solved[classes])

        per_class = max(1, self.vectors.size // len(offsets))
        for_each(solve_some, blocks(len(offsets), max(1, _VALUES_AT_ONCE // per_class)))
        return solved

    def apply(self, functions: Callable[[Floats], Floats], offsets: Floats) -> Floats:
        """(C, R, J, D): R functions of each class's pooled scatter, times its J rows of `offsets`.

        `functions` maps n eigenvalues to (R, n) values.
        """
        dtype, (n_classes, n_offsets, dimension) = self.vectors.dtype, offsets.shape
        at_values, at_zero = functions(self.values), functions(np.zeros(1))
        applied = np.empty((n_classes, len(at_zero), n_offsets, dimension), dtype)

        def apply_one(c: int) -> None:
            """Outside the span of its vectors, a class has the eigenvalue 0."""
            vectors, own = self.vectors[self.of(c)], offsets[c].astype(dtype)
            outside = at_zero * (len(vectors) < dimension)
            weights = (at_values[:, self.of(c)] - outside).astype(dtype)[:, None] * (
                own @ vectors.T
            )
            applied[c] = np.tensordot(weights, vectors, 1) + outside[:, :, None] * own

        for_each(apply_one, range(n_classes))
        return applied


@compiled()
def _sums_of_logs(starts: Ints, values: Floats, scale: float) -> Floats:
    """(C,): Σ log(1 + e/λ) over each class's eigenvalues, with one logarithm for many of them."""
    sums = np.zeros(len(starts) - 1)
    for c in range(len(sums)):
        excess = 0.0  # the product less 1, which keeps the precision of tiny terms
        for value in values[starts[c] : starts[c + 1]]:
            ratio = value / scale
            excess = excess * (1 + ratio) + ratio
            if excess > _LARGEST_PRODUCT:
                sums[c], excess = sums[c] + np.log1p(excess), 0.0
        sums[c] += np.log1p(excess)
    return sums


@compiled(fastmath=True)
def _solve(
    starts: Ints, values: Floats, vectors: Floats, scale: float, offsets: Floats, out: Floats
) -> None:
    """out = δ/λ + Σ_v (v·δ)·(1/(λ + e) − 1/λ)·v, with no 1/λ terms if the basis is complete."""
    n_classes, n_offsets, dimension = offsets.shape
    for c in range(n_classes):
        outside = 0.0 if starts[c + 1] - starts[c] == dimension else 1 / scale
        for j in range(n_offsets):
            for i in range(dimension):
                out[c, j, i] = outside * offsets[c, j, i]
        for pair in range(starts[c], starts[c + 1]):
            for j in range(n_offsets):
                along = offsets.dtype.type(0)
                for i in range(dimension):
                    along += vectors[pair, i] * offsets[c, j, i]
                weight = offsets.dtype.type(along * (1 / (scale + values[pair]) - outside))
                for i in range(dimension):
                    out[c, j, i] += weight * vectors[pair, i]


def ranks(statistics: ClassStatistics, pools: Pools) -> Ints:
    """How many eigenvectors each class will keep."""
    heights = np.array([len(root) for root in statistics.scatters])
    pooled = heights[pools.members].sum(axis=1) + heights[pools.classes]
    return np.where(pooled < _GRAM_BELOW * statistics.dimension, pooled, statistics.dimension)


def decompose(statistics: ClassStatistics, pools: Pools, dtype: Any) -> Spectra:
    """The spectra of all pools, with vectors of `dtype`."""
    starts = np.concatenate([[0], ranks(statistics, pools).cumsum()])
    spectra = Spectra(
        starts, np.zeros(starts[-1]), np.zeros((starts[-1], statistics.dimension), dtype)
    )

    roots, dimension = statistics.scatters, statistics.dimension
    sums = ScatterSums(roots)

    def fill(classes: slice) -> None:
        for c in range(classes.start, classes.stop):
            pairs, pooled = spectra.of(c), pools.contributors(c)
            if pairs.stop - pairs.start == dimension:
                spectra.values[pairs], spectra.vectors[pairs] = _eigenpairs(sums.of(pooled))
            elif pooled:
                root = np.vstack([roots[i] for i in pooled])
                spectra.values[pairs], spectra.vectors[pairs] = _eigenpairs_through_gram(root)

    for_each(fill, blocks(len(pools.classes), 1))
    return spectra


def _eigenpairs(scatter: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, and eigenvectors as rows."""
    values, vectors = np.linalg.eigh(scatter)
    return np.where(values > _ROUNDING * values[-1], values, 0.0), vectors.T


def _eigenpairs_through_gram(root: Floats) -> tuple[Floats, Floats]:
    """Those of rootᵀroot, for a root with fewer rows than columns."""
    values, vectors = _eigenpairs(root @ root.T)
    # A null direction of the Gram matrix has no counterpart; a zero row stands in its place.
    lengths = np.where(values > 0, np.sqrt(values), np.inf)
    return values, vectors / lengths[:, None] @ root


@dataclass(frozen=True)
class DistanceTable:
    """The table T for one K and one set of rows, which gives their distances q at any λ.

    Where T would pass the memory budget it is left out, and q is computed directly for each λ.
    Moves of κ stay quick even so.
    """

    pools: Pools
    spectra: Spectra
    resolvent: Resolvent
    terms: Floats | None  # (C, terms, N) T
    # These two belong to the fitted split, so they are not counted in the table's size.
    rows: Floats  # (N, D)
    roots: Sequence[Floats]
    key: object = field(default_factory=object)  # names what is derived from it, in a cache

    @property
    def nbytes(self) -> int:
        """The memory that the table adds."""
        return size_in_bytes((self.pools, self.spectra, self.terms))

    def covers(self, scale: float) -> bool:
        """Whether the expansion holds at this λ."""
        return SCALE_RANGE[0] <= scale <= SCALE_RANGE[1]

    def distances(self, scale: float) -> Floats:
        """(C, N): q at this λ."""
        terms, pools = self.terms, self.pools
        if terms is None:
            sums = ScatterSums(self.roots)
            return mahalanobis(
                self.rows, pools.anchors, lambda c: sums.of(pools.contributors(c)), scale
            )[1]
        weights = self.resolvent.of_scale(scale).astype(terms.dtype)
        distances = np.empty(terms.shape[::2], terms.dtype)

        def contract(classes: slice) -> None:
            """q = f(λ)·T for some classes."""
            np.matmul(weights, terms[classes], out=distances[classes])

        for_each(contract, blocks(len(distances), max(1, 2**20 // max(1, terms[0].size))))
        return distances


def build_table(
    statistics: ClassStatistics, pools: Pools, rows: Floats, budget: int
) -> DistanceTable | None:
    """The table in the precision of `rows`, or None if its spectra alone pass `budget` bytes."""
    budget -= int(ranks(statistics, pools).sum()) * (statistics.dimension * rows.itemsize + 8)
    budget -= 2 * pools.anchors.nbytes
    bytes_per_term = len(pools.classes) * len(rows) * rows.itemsize
    if bytes_per_term > budget:
        return None
    spectra = decompose(statistics, pools, rows.dtype)
    incomplete = (np.diff(spectra.starts) < statistics.dimension).any()
    eigenvalues = np.append(spectra.values, 0.0) if incomplete else spectra.values
    resolvent = Resolvent.fit(eigenvalues, _TOLERANCE[rows.itemsize])
    table = DistanceTable(pools, spectra, resolvent, None, rows, statistics.scatters)
    is_cheap_directly = statistics.dimension <= _FEW_DIMENSIONS and bytes_per_term > _SMALL_TERM
    if is_cheap_directly or len(resolvent) * bytes_per_term > budget:
        return table
    terms = np.zeros((len(pools.classes), len(resolvent), len(rows)), rows.dtype)
    if incomplete:
        _start_with_squared_lengths(terms, pools.anchors, rows)
    for_each(lambda classes: _tabulate(table, terms, classes), _groups(spectra))
    return replace(table, terms=terms)


def _groups(spectra: Spectra) -> list[slice]:
    """Runs of classes with enough eigenvectors between them for an efficient matrix product."""
    n_classes = len(spectra.starts) - 1
    mean_rank = max(1, len(spectra.values) // n_classes)
    return blocks(n_classes, max(1, _VECTORS_AT_ONCE // mean_rank))


def _start_with_squared_lengths(terms: Floats, anchors: Floats, rows: Floats) -> None:
    """Park |x − a|² in the first term, where `_tabulate` picks it up."""
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        x = rows[block].astype(np.float64)
        lengths = np.square(anchors).sum(axis=1)[:, None] + np.square(x).sum(axis=1)
        terms[:, 0, block] = lengths - 2 * anchors @ x.T


def _tabulate(table: DistanceTable, terms: Floats, group: slice) -> None:
    """Fill in a group of classes' part of T."""
    spectra, anchors, rows = table.spectra, table.pools.anchors, table.rows
    pairs = slice(spectra.starts[group.start], spectra.starts[group.stop])
    vectors = spectra.vectors[pairs]
    owners = np.repeat(np.arange(len(anchors)), np.diff(spectra.starts))[pairs]
    shifts = np.einsum("vd,vd->v", vectors, anchors[owners]).astype(rows.dtype)
    # A last row of ones also gives Σz², the squared length inside the span.
    weights = table.resolvent.of_eigenvalues(spectra.values[pairs])
    weights = np.vstack([weights, np.ones(len(vectors))]).astype(rows.dtype)
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        give_way()
        squares = vectors @ rows[block].T
        squares -= shifts[:, None]
        np.square(squares, out=squares)
        for c in range(group.start, group.stop):
            own = slice(spectra.starts[c] - pairs.start, spectra.starts[c + 1] - pairs.start)
            sums = weights[:, own] @ squares[own]
            if own.stop - own.start < rows.shape[1]:
                lengths = terms[c, 0, block]
                outside = _outside_span(lengths, sums[-1], rows[block], anchors[c], vectors[own])
                # The first node is e = 0, where every later term vanishes.
                sums[0] += outside / table.resolvent.poles[0]
            terms[c, :, block] = sums[:-1]


def _outside_span(
    lengths: Floats, inside: Floats, rows: Floats, anchor: Floats, vectors: Floats
) -> Floats:
    """The squared length of each x − a outside the span of `vectors`."""
    outside = lengths - inside
    # For a row almost inside the span, such as a copy of a training row, that difference cancels.
    if len(close := np.flatnonzero(outside < _CANCELLATION * lengths)):
        centered = rows[close] - anchor
        outside[close] = np.square(centered - centered @ vectors.T @ vectors).sum(axis=1)
    return outside
