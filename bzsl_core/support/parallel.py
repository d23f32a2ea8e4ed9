"""Run independent pieces of array work on all cores.

The pieces are too small for BLAS to split well, so each thread takes whole pieces and BLAS is held
to one thread meanwhile. Unlike numba's own thread pool, this is safe to enter from many threads.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")

_VECTOR = 32  # values that one turn of a compiled loop takes


@cache
def _blas() -> ThreadpoolController:
    """The loaded linear algebra (BLAS) libraries."""
    import scipy.linalg  # noqa: F401  SciPy's own BLAS must be loaded before the pools are listed.

    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """BZSL_THREADS, or else the cores that this process may use."""
    asked = os.environ.get("BZSL_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else _usable_cores()


@cache
def _usable_cores() -> int:
    """The processor's cores, less those that an affinity mask or a container withholds."""
    import joblib  # It is slow to import, and a single piece of work does not ask.

    return joblib.cpu_count()


def blas_on_all_cores() -> AbstractContextManager[object]:
    """Lift the limit of one BLAS thread that a Dask worker starts with."""
    return _blas().limit(limits=thread_count())


def _set_threads(counts: list[int]) -> None:
    """Give each library its threads. The controller's own `limit` takes a tenth of a move."""
    for library, count in zip(_blas().lib_controllers, counts, strict=True):
        library.set_num_threads(count)


class _SingleThreadedBlas:
    """Holds BLAS to one thread until the last user has left, since its limit is process-wide."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: list[int] = []  # of each library, from before the first user
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._counts = [each.get_num_threads() for each in _blas().lib_controllers]
                _set_threads([1] * len(self._counts))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                _set_threads(self._counts)


_single_threaded_blas = _SingleThreadedBlas()
_pool = ThreadPoolExecutor(4 * (os.cpu_count() or 1), thread_name_prefix="bzsl")
_pause: ContextVar[Callable[[], None]] = ContextVar("pause", default=lambda: None)


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def even_blocks(length: int, size: int) -> list[slice]:
    """Slices of about `size` at most, so cut that every thread gets as much as the others."""
    rounds = max(1, math.ceil(length / (size * thread_count())))
    return blocks(length, _VECTOR * max(1, math.ceil(length / (rounds * thread_count() * _VECTOR))))


@contextmanager
def giving_way(pause: Callable[[], None]) -> Iterator[None]:
    """Within this, `pause` is called between small pieces of work. It may block for other work."""
    token = _pause.set(pause)
    try:
        yield
    finally:
        _pause.reset(token)


def give_way() -> None:
    """Let other work go first, if `giving_way` has asked for that."""
    _pause.get()()


def for_each(work: Callable[[Piece], None], pieces: Sequence[Piece], callers: int = 1) -> None:
    """Call `work` on every piece, on `thread_count` threads, or on one of `callers` shares."""
    remaining = iter(pieces)

    def drain() -> None:
        """Take pieces until none is left."""
        for piece in remaining:
            give_way()
            work(piece)

    with _single_threaded_blas:
        n_helpers = min(thread_count() // callers, len(pieces)) - 1 if len(pieces) > 1 else 0
        helpers = [_pool.submit(copy_context().run, drain) for _ in range(n_helpers)]
        try:
            drain()
        finally:
            # After an interruption this leaves the helpers nothing more to take.
            deque(remaining, maxlen=0)
            # The caller works too and never waits for a queued helper, so nesting cannot deadlock.
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
