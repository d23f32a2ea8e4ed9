"""The distance table: what lets m and s move without a refit.

With B = λI + V·diag(e)·Vᵀ and z = Vᵀ(x − a), the distance q = (x − a)ᵀB⁻¹(x − a) is
Σ_d z_d²/(λ + e_d). Expanding 1/(λ + e) as Σ_j f_j(λ)·g_j(e) leaves q = f(λ)·T, where
T[c, j, row] = Σ_d g_j(e_d)·z_d² does not depend on λ.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..model.predictives import Pools
from ..model.statistics import ClassStatistics
from ..support.parallel import blocks, for_each
from ..support.types import Floats
from .resolvent import Resolvent
from .spectra import Spectra, decompose, ranks

_TOLERANCE = {4: 5e-7, 8: 1e-11}  # of the expansion, by the bytes in a float
_VECTORS_AT_ONCE = 512
_ROWS_AT_ONCE = 1024
_CANCELLATION = 0.1
_NARROW_TILE, _WIDE_TILE = 32, 256
_SMALL_PRODUCT = 10**6  # multiplications up to which OpenBLAS skips repacking its operands


@dataclass(frozen=True)
class DistanceTable:
    pools: Pools
    spectra: Spectra
    resolvent: Resolvent
    terms: Floats  # (C, terms, N)
    tiles: Floats  # (tiles, D, width): the rows, laid out for the product that a move needs

    def distances(self, scale: float) -> Floats:
        """(C, N): q at this λ."""
        weights = self.resolvent.of_scale(scale).astype(self.terms.dtype)
        distances = np.empty(self.terms.shape[::2], self.terms.dtype)

        def contract(classes: slice) -> None:
            np.matmul(weights, self.terms[classes], out=distances[classes])

        for_each(contract, blocks(len(distances), max(1, 2**20 // max(1, self.terms[0].size))))
        return distances


def build_table(
    statistics: ClassStatistics, pools: Pools, rows: Floats, budget: int, pause: Callable[[], None]
) -> DistanceTable | None:
    """The table in the precision of `rows`, or None if it would pass `budget` bytes.

    `pause` is called between small pieces of work, and may block to let other work go first.
    """
    budget -= int(ranks(statistics, pools).sum()) * (statistics.dimension * rows.itemsize + 8)
    budget -= 2 * pools.anchors.nbytes + rows.nbytes + _WIDE_TILE * rows.shape[1] * rows.itemsize
    bytes_per_term = len(pools.classes) * len(rows) * rows.itemsize
    if bytes_per_term > budget:
        return None
    spectra = decompose(statistics, pools, rows.dtype, pause)
    incomplete = (np.diff(spectra.starts) < statistics.dimension).any()
    eigenvalues = np.append(spectra.values, 0.0) if incomplete else spectra.values
    resolvent = Resolvent.fit(eigenvalues, _TOLERANCE[rows.itemsize])
    if len(resolvent) * bytes_per_term > budget:
        return None
    terms = np.zeros((len(pools.classes), len(resolvent), len(rows)), rows.dtype)
    table = DistanceTable(pools, spectra, resolvent, terms, _tiled(rows, len(pools.classes)))
    if incomplete:
        _start_with_squared_lengths(table, rows)
    for_each(lambda classes: _tabulate(table, classes, rows, pause), _groups(spectra))
    return table


def _tiled(rows: Floats, n_classes: int) -> Floats:
    per_row = n_classes * rows.shape[1]
    narrow = _NARROW_TILE * per_row <= _SMALL_PRODUCT < _WIDE_TILE * per_row
    width = _NARROW_TILE if narrow else _WIDE_TILE
    padded = np.pad(rows, ((0, -len(rows) % width), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, width, rows.shape[1]).transpose(0, 2, 1))


def _groups(spectra: Spectra) -> list[slice]:
    """Runs of classes with enough eigenvectors between them for an efficient matrix product."""
    n_classes = len(spectra.starts) - 1
    mean_rank = max(1, len(spectra.values) // n_classes)
    return blocks(n_classes, max(1, _VECTORS_AT_ONCE // mean_rank))


def _start_with_squared_lengths(table: DistanceTable, rows: Floats) -> None:
    """Park |x − a|² in the first term, where `_tabulate` picks it up."""
    anchors = table.pools.anchors
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        x = rows[block].astype(np.float64)
        lengths = np.square(anchors).sum(axis=1)[:, None] + np.square(x).sum(axis=1)
        table.terms[:, 0, block] = lengths - 2 * anchors @ x.T


def _tabulate(table: DistanceTable, group: slice, rows: Floats, pause: Callable[[], None]) -> None:
    spectra, anchors = table.spectra, table.pools.anchors
    pairs = slice(spectra.starts[group.start], spectra.starts[group.stop])
    vectors = spectra.vectors[pairs]
    owners = np.repeat(np.arange(len(anchors)), np.diff(spectra.starts))[pairs]
    shifts = np.einsum("vd,vd->v", vectors, anchors[owners]).astype(rows.dtype)
    # A last row of ones also gives Σz², the squared length inside the span.
    weights = table.resolvent.of_eigenvalues(spectra.values[pairs])
    weights = np.vstack([weights, np.ones(len(vectors))]).astype(rows.dtype)
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        pause()
        squares = vectors @ rows[block].T
        squares -= shifts[:, None]
        np.square(squares, out=squares)
        for c in range(group.start, group.stop):
            own = slice(spectra.starts[c] - pairs.start, spectra.starts[c + 1] - pairs.start)
            sums = weights[:, own] @ squares[own]
            if own.stop - own.start < rows.shape[1]:
                lengths = table.terms[c, 0, block]
                outside = _outside_span(lengths, sums[-1], rows[block], anchors[c], vectors[own])
                # The first node is e = 0, where every later term vanishes.
                sums[0] += outside / table.resolvent.poles[0]
            table.terms[c, :, block] = sums[:-1]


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
