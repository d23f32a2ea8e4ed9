"""The distance table: what lets m and s move without a refit.

With B = λI + V·diag(e)·Vᵀ and z = Vᵀ(x − a), the distance q = (x − a)ᵀB⁻¹(x − a) is
Σ_d z_d²/(λ + e_d). Expanding 1/(λ + e) as Σ_j f_j(λ)·g_j(e) leaves q = f(λ)·T, where
T[c, j, row] = Σ_d g_j(e_d)·z_d² does not depend on λ.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..model.predictives import Pools
from ..model.scatters import ScatterSums
from ..model.statistics import ClassStatistics
from ..support.cache import size_in_bytes
from ..support.parallel import blocks, for_each, give_way
from ..support.types import Floats
from .direct import mahalanobis
from .resolvent import SCALE_RANGE, Resolvent
from .spectra import Spectra, decompose, ranks

_TOLERANCE = {4: 5e-7, 8: 1e-11}  # of the expansion, by the bytes in a float
_VECTORS_AT_ONCE = 512
_ROWS_AT_ONCE = 1024
_CANCELLATION = 0.1
# In few dimensions a large T takes about as long to read as q does to compute.
_FEW_DIMENSIONS, _SMALL_TERM = 32, 2**23


@dataclass(frozen=True)
class DistanceTable:
    """What gives q at any λ, for one K and one set of rows.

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
