"""Run independent pieces of array work on all cores.

The pieces are too small for BLAS to split well, so each thread takes whole pieces and BLAS is held
to one thread meanwhile. Unlike numba's own thread pool, this is safe to enter from many threads.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import scipy.linalg  # noqa: F401  SciPy's own BLAS must be loaded before the pools are listed.
from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _BlasThreads:
    """Lends BLAS's threads out until the last borrower is done; its limit is process-wide."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._limit = ExitStack()
        self._borrowers = 0
        self._count = 1

    @contextmanager
    def borrow(self) -> Iterator[int]:
        with self._lock:
            if not self._borrowers:
                self._count = max((pool.num_threads for pool in _blas().lib_controllers), default=2)
                self._limit.enter_context(_blas().limit(limits=1))
            self._borrowers += 1
        try:
            yield self._count
        finally:
            with self._lock:
                self._borrowers -= 1
                if not self._borrowers:
                    self._limit.close()


_threads = _BlasThreads()
_pool = ThreadPoolExecutor(4 * (os.cpu_count() or 1), thread_name_prefix="bzsl")


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def for_each(work: Callable[[Piece], None], pieces: Sequence[Piece]) -> None:
    """Call `work` on every piece, with as many threads as BLAS is allowed."""
    remaining = iter(pieces)

    def drain() -> None:
        for piece in remaining:
            work(piece)

    with _threads.borrow() as count:
        helpers = [_pool.submit(drain) for _ in range(min(count, len(pieces)) - 1)]
        try:
            drain()
        finally:
            # After an interruption this leaves the helpers nothing more to take.
            deque(remaining, maxlen=0)
            # The caller works too and never waits for a queued helper, so nesting cannot deadlock.
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
