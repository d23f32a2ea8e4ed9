"""The numba decorator for every kernel."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(fastmath: bool = False) -> Callable[[Kernel], Kernel]:
    """Compile a function that releases the interpreter's lock, and keep its code on disk."""

    def compile_kernel(kernel: Kernel) -> Kernel:
        try:
            return njit(nogil=True, fastmath=fastmath, cache=True)(kernel)
        except RuntimeError:  # No folder is writable, so each process compiles it afresh.
            return njit(nogil=True, fastmath=fastmath)(kernel)

    return compile_kernel
