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

from threadpoolctl import LibController, OpenBLASController, ThreadpoolController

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


def _set_threads(counts: dict[LibController, int]) -> None:
    """Give each library its threads. The controller's own `limit` takes a tenth of a move."""
    # threadpoolctl ignores all threads but the first that sets OpenBLAS's limit, unless cleared.
    OpenBLASController.clear_controlling_thread(force=True)
    for library, count in counts.items():
        library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()


def _is_per_thread(library: LibController) -> bool:
    """Whether a library's limit holds for the calling thread alone, and not for the process."""
    kind = library.internal_api
    return kind == "mkl" or (kind == "openblas" and library.threading_layer == "openmp")


class _SingleThreadedBlas:
    """Holds BLAS to one thread. A process-wide limit is lifted when the last user has left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shared: dict[LibController, int] = {}  # the limits from before the first user
        self._users = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            before = {each: each.get_num_threads() for each in _blas().lib_controllers}
            own = {each: count for each, count in before.items() if _is_per_thread(each)}
            self._shared = self._shared if self._users else before
            self._users += 1
            _set_threads({each: 1 for each, count in before.items() if count != 1})
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                _set_threads(own if self._users else self._shared | own)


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
        with _single_threaded_blas():
            for piece in remaining:
                give_way()
                work(piece)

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
