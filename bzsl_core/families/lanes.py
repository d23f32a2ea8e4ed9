"""Explicit SIMD vectors for numba kernels.

LLVM vectorises only the reductions that it knows, and the diagonal kernel's is not one of them.
A Lanes value is an LLVM vector, which the compiler splits to fit whatever the processor has.
None of these functions checks bounds.

`python -m benchmarks.kernels` times the kernel against one in plain numba, which takes nearly twice
as long. That is the reason for this module.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_FUSE = ("contract",)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


@intrinsic
def zeros(_: Any, like: Any) -> Any:
    """Zeros of an array's dtype."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return Lanes(like.dtype)(like), emit


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + WIDTH], of a C-contiguous matrix."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(matrix)(context, builder, arguments[0])
        row_start = builder.mul(arguments[1], builder.extract_value(array.shape, 1))
        address = builder.gep(array.data, [builder.add(row_start, arguments[2])])
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    return Lanes(matrix.dtype)(matrix, types.intp, types.intp), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c = arguments
        return builder.fadd(builder.fmul(a, b, flags=_FUSE), c, flags=_FUSE)

    return a(a, b, c), emit


@intrinsic
def fold_square(_: Any, excess: Any, u: Any) -> Any:
    """(1 + excess)(1 + u²) − 1, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        excess, u = arguments
        return _fold(builder, excess, builder.fmul(u, u))

    return excess(excess, u), emit


@intrinsic
def fold_across(_: Any, excess: Any) -> Any:
    """Π(1 + excess) − 1 over the lanes, in float64."""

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
