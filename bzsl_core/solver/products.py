"""Products of the rows with the few vectors that δ is made of, kept between moves.

b = (x − a)·B⁻¹δ takes one N × D × C matrix product. But δ is a weighted sum of J vectors v that no
κ changes (see `Predictives.offset_basis`), so at one λ their products need only be reweighted.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..model.predictives import Predictives
from ..support.cache import ByteCache
from ..support.parallel import blocks, for_each
from ..support.types import Floats
from .table import DistanceTable

_COST_OF_A_READ = 8  # Reading a kept product takes about as long as this many multiplications.
_VECTORS_AT_ONCE = 384
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Products:
    """Products under B⁻¹, at one λ, with the J vectors v of each class."""

    with_rows: Floats  # (C, J, N) x·B⁻¹v
    with_anchors: Floats  # (C, J) a·B⁻¹v
    with_each_other: Floats  # (C, J, J) v·B⁻¹v


def are_worth_keeping(table: DistanceTable, predictives: Predictives, cache: ByteCache) -> bool:
    """Whether the products would fit in the cache, and be quicker to read than b is to compute."""
    n_classes, n_vectors = predictives.offset_coefficients.shape
    would_fit = (n_vectors + 1) * n_classes * len(table.rows) * table.rows.itemsize < cache.budget
    would_pay = _COST_OF_A_READ * n_vectors < predictives.statistics.dimension
    return would_fit and would_pay and not predictives.statistics.unlabelled


def is_in_use(key: tuple[Hashable, ...], predictives: Predictives, cache: ByteCache) -> bool:
    """Whether what a key names is kept, or would also have served the last setting that asked.

    The key's first two parts are its table and its kind.
    """
    setting = hash(predictives.params)
    last_key, last_setting = cache.get(("last asked", key[:2]), lambda: (None, None))
    if key in cache or (key == last_key and setting != last_setting):
        return True
    cache.put(("last asked", key[:2]), (key, setting))
    return False


def are_in_use(table: DistanceTable, predictives: Predictives, cache: ByteCache) -> bool:
    """Whether the products at this setting's λ are kept, or worth making as λ stays put."""
    return is_in_use(_key(table, predictives), predictives, cache)


def kept_products(table: DistanceTable, predictives: Predictives, cache: ByteCache) -> Products:
    """The products at this setting's λ, which are made if they are not kept."""

    def make() -> Products:
        """Solve for the basis, and multiply."""
        basis = predictives.offset_basis()
        return multiply_out(table, basis, table.spectra.solve(basis, predictives.scale))

    return cache.get(_key(table, predictives), make)


def _key(table: DistanceTable, predictives: Predictives) -> tuple[Hashable, ...]:
    """All that the products depend on."""
    return (table.key, "products", predictives.scale, predictives.offset_basis_key)


def multiply_out(table: DistanceTable, basis: Floats, solved: Floats) -> Products:
    """The products of a (C, J, D) basis v, given B⁻¹v."""
    n_classes, n_vectors, dimension = basis.shape
    vectors, rows = solved.reshape(-1, dimension), table.rows
    with_rows = np.empty((len(vectors), len(rows)), rows.dtype)

    def multiply(piece: tuple[slice, slice]) -> None:
        """Some vectors with some rows."""
        np.matmul(vectors[piece[0]], rows[piece[1]].T, out=with_rows[piece])

    pieces = product(blocks(len(vectors), _VECTORS_AT_ONCE), blocks(len(rows), _ROWS_AT_ONCE))
    for_each(multiply, list(pieces))
    return Products(
        with_rows.reshape(n_classes, n_vectors, len(rows)),
        np.einsum("cjd,cd->cj", solved, table.pools.anchors),
        basis @ solved.transpose(0, 2, 1),
    )
