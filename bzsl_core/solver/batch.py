"""Each row's best class at many settings that share one λ, such as all κ0 and κ1 of a grid.

They share the distances q and the products b of `move`. So those are formed once for a few rows,
and every setting is scored while they are still in the processor's cache.
"""

from collections.abc import Sequence

import numpy as np

from ..model.predictives import Predictives
from ..support.compiled import compiled
from ..support.parallel import even_blocks, for_each
from ..support.types import Floats, Ints
from .move import class_terms, log_density, squared_distance, terms_of, weigh
from .table import DistanceTable

_ROWS_AT_ONCE = 384


def winners_at_one_scale(table: DistanceTable, settings: Sequence[Predictives], q: Floats) -> Ints:
    """(S, N) best classes, for settings with one λ and one offset basis, and their (C, N) q."""
    basis, rows = settings[0].offset_basis(), table.rows
    solved = table.spectra.solve(basis, settings[0].scale)  # (C, J, D)
    vectors = solved.reshape(-1, rows.shape[1])
    shares = np.stack([each.offset_coefficients for each in settings], axis=1)  # (C, S, J)
    d = np.vecdot(shares @ (basis @ solved.transpose(0, 2, 1)), shares)
    terms = np.stack([class_terms(table, each, d[:, s]) for s, each in enumerate(settings)], axis=1)
    with_anchors = np.einsum("cjd,cd->cj", solved, table.pools.anchors)
    at_anchor = np.vecdot(shares, with_anchors[:, None]).astype(rows.dtype)
    weights, winners = shares.astype(rows.dtype), np.zeros((len(settings), len(rows)), np.int32)

    def decide(block: slice) -> None:
        products = (vectors @ rows[block].T).reshape(*solved.shape[:2], -1)
        _fill_winners(products, weights, at_anchor, q, terms, winners, block.start)

    for_each(decide, even_blocks(len(rows), _ROWS_AT_ONCE))
    return winners


@compiled()
def _fill_winners(
    products: Floats,
    weights: Floats,
    at_anchor: Floats,
    distances: Floats,
    class_terms: Floats,
    winners: Ints,
    first: int,
) -> None:
    """Fill in (S, N) `winners` for the n rows from `first` on, given their (C, J, n) products."""
    n_classes, _, n_rows = products.shape
    scores = np.empty(n_rows, products.dtype)
    highest = np.full((len(winners), n_rows), -np.inf, products.dtype)
    for c in range(n_classes):
        q = distances[c, first:]
        for s in range(len(winners)):
            terms, best, winner = terms_of(class_terms[c, s]), highest[s], winners[s, first:]
            weigh(products[c], weights[c, s], at_anchor[c, s], 0, scores)
            for n in range(n_rows):
                scores[n] = squared_distance(q[n], scores[n], terms)
            for n in range(n_rows):
                scores[n] = log_density(scores[n], terms)
            for n in range(n_rows):
                # As c only rises, maxima will do. A store under a condition is far slower.
                winner[n] = max(winner[n], np.int32(c if scores[n] > best[n] else 0))
                best[n] = max(best[n], scores[n])
