"""The diagonal model's kernel: Σ_d log(1 + u_d²) for every row and class.

A product of terms (1 + u²) is carried as its excess over 1, which keeps the precision of small
terms. It is emptied into a sum of logarithms only when it nears overflow, so that a row and a class
take about one logarithm.

LLVM vectorises only the reductions that it knows, and this is not one of them. So the kernel uses
explicit SIMD (single instruction, multiple data) vectors, which the compiler splits to fit the
processor. `python -m benchmarks.kernels` shows that plain numba takes nearly twice as long.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from ..support.compiled import compiled
from ..support.parallel import blocks, for_each
from ..support.types import Floats

_ROWS_AT_ONCE = 32  # They stay in the L2 cache while every class passes.
_ROWS_IN_STEP = 4  # They share each load of a class's values, and hide each other's latency.
_GROUP = 512  # Features folded in the rows' own precision before float64 takes over.
_EMPTY_AT = 1e30
_CACHE_LINE = 64
WIDTH = 16
_FUSE = ("contract",)


def sum_log1p_squares(rows: Floats, means: Floats, inverse_widths: Floats) -> Floats:
    """(C, N) float64 sums, for u = (rows[n] − means[c]) · inverse_widths[c]."""
    slopes = _padded(inverse_widths, rows.dtype)
    intercepts = _padded(-means * inverse_widths, rows.dtype)
    sums = np.empty((len(means), len(rows)))

    def fill(block: slice) -> None:
        """Score a block of rows against every class."""
        x = _padded(rows[block], rows.dtype, _ROWS_IN_STEP)
        sums[:, block] = _sums(x, slopes, intercepts)[:, : block.stop - block.start]

    for_each(fill, blocks(len(rows), _ROWS_AT_ONCE))
    return sums


def _padded(matrix: Floats, dtype: np.dtype[np.floating], row_multiple: int = 1) -> Floats:
    """A copy that starts on a cache line and is zero-filled to whole vectors; zeros add nothing."""
    n_rows, n_columns = matrix.shape
    shape = (n_rows + -n_rows % row_multiple, n_columns + -n_columns % WIDTH)
    memory = np.empty(math.prod(shape) + _CACHE_LINE, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    padded = memory[start : start + math.prod(shape)].reshape(shape)
    padded[:n_rows, :n_columns] = matrix
    padded[n_rows:] = padded[:, n_columns:] = 0
    return padded


@compiled()
def _sums(x: Floats, slopes: Floats, intercepts: Floats) -> Floats:
    """(C, N): Σ_d log(1 + u²) for u = x·slope + intercept, on padded arrays."""
    n_rows, n_features = x.shape
    sums = np.zeros((len(slopes), n_rows))
    carried = np.empty(n_rows)
    for c in range(len(slopes)):
        carried[:] = 0
        for first in range(0, n_features, _GROUP):
            last = min(first + _GROUP, n_features)
            for n in range(0, n_rows, _ROWS_IN_STEP):
                a0 = a1 = a2 = a3 = zeros(x)
                for d in range(first, last, WIDTH):
                    slope, intercept = load(slopes, c, d), load(intercepts, c, d)
                    a0 = fold_square(a0, multiply_add(load(x, n, d), slope, intercept))
                    a1 = fold_square(a1, multiply_add(load(x, n + 1, d), slope, intercept))
                    a2 = fold_square(a2, multiply_add(load(x, n + 2, d), slope, intercept))
                    a3 = fold_square(a3, multiply_add(load(x, n + 3, d), slope, intercept))
                groups = (fold_across(a0), fold_across(a1), fold_across(a2), fold_across(a3))
                for i in range(_ROWS_IN_STEP):
                    carried[n + i] += groups[i] * (1 + carried[n + i])
                    if carried[n + i] > _EMPTY_AT:
                        sums[c, n + i] += math.log1p(carried[n + i])
                        carried[n + i] = 0
        for n in range(n_rows):
            sums[c, n] += math.log1p(carried[n])
            if not math.isfinite(sums[c, n]):
                sums[c, n] = _term_by_term(x[n], slopes[c], intercepts[c])
    return sums


@compiled()
def _term_by_term(row: Floats, slope: Floats, intercept: Floats) -> float:
    """For a row so far out that one group's product overflowed."""
    total = 0.0
    for d in range(len(row)):
        total += 2 * math.log(math.hypot(1.0, np.float64(row[d]) * slope[d] + intercept[d]))
    return total


class SimdVector(types.Type):
    """The numba type of WIDTH floats in one LLVM vector. No operation on it checks bounds."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"SimdVector({dtype})")


@register_model(SimdVector)
class _SimdVectorModel(models.PrimitiveModel):
    """How LLVM holds a SimdVector."""

    def __init__(self, manager: Any, vector: SimdVector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, WIDTH))


@intrinsic
def zeros(_: Any, like: Any) -> Any:
    """Zeros of an array's dtype."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return SimdVector(like.dtype)(like), emit


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + WIDTH], of a C-contiguous matrix."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(matrix)(context, builder, arguments[0])
        row_start = builder.mul(arguments[1], builder.extract_value(array.shape, 1))
        address = builder.gep(array.data, [builder.add(row_start, arguments[2])])
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    return SimdVector(matrix.dtype)(matrix, types.intp, types.intp), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c = arguments
        return builder.fadd(builder.fmul(a, b, flags=_FUSE), c, flags=_FUSE)

    return a(a, b, c), emit


@intrinsic
def fold_square(_: Any, excess: Any, u: Any) -> Any:
    """(1 + excess)(1 + u²) − 1, element by element."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        excess, u = arguments
        return _fold(builder, excess, builder.fmul(u, u))

    return excess(excess, u), emit


@intrinsic
def fold_across(_: Any, excess: Any) -> Any:
    """Π(1 + excess) − 1 over a vector's elements, in float64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, width = arguments[0], WIDTH
        if excess.dtype != types.float64:
            vector = builder.fpext(vector, ir.VectorType(ir.DoubleType(), WIDTH))
        while width := width // 2:
            mask = ir.VectorType(ir.IntType(32), width)
            low, high = (
                builder.shuffle_vector(vector, vector, mask(list(range(first, first + width))))
                for first in (0, width)
            )
            vector = _fold(builder, low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float64(excess), emit


def _fold(builder: Any, a: Any, b: Any) -> Any:
    """a + b + a·b, which keeps the precision that (1 + a)(1 + b) − 1 would lose."""
    return builder.fadd(builder.fadd(builder.fmul(a, b, flags=_FUSE), b, flags=_FUSE), a)
