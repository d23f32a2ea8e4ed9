"""The numba decorator for every kernel."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(fastmath: bool = False) -> Callable[[Kernel], Kernel]:
    """Compile a function that releases the interpreter's lock, and keep its code on disk.

    It may fuse a multiplication with an addition, and with `fastmath` it may also reorder sums.
    """
    options = {"nogil": True, "error_model": "numpy", "fastmath": fastmath or {"contract"}}

    def compile_kernel(kernel: Kernel) -> Kernel:
        """The compiled form of one function."""
        try:
            return njit(cache=True, **options)(kernel)
        except RuntimeError:  # No folder is writable, so each process compiles it afresh.
            return njit(**options)(kernel)

    return compile_kernel
