"""Builds the tables for K and K ± 1 while nobody is waiting for anything."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from ..params import Params
from ..support.parallel import giving_way
from .evaluator import Evaluator
from .tasks import _neighbours_that_fit

_POLL_SECONDS = 0.02


class Warmer:
    """Work in the foreground goes inside `busy()`. Warming pauses for it, and loses nothing."""

    def __init__(self, idle_seconds: float = 1.0) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._busy = 0
        self._idle_since = 0.0
        self._wanted: deque[tuple[Evaluator, Params, bool]] = deque(maxlen=2)
        self._thread: threading.Thread | None = None

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Mark work that someone is waiting for."""
        with self._lock:
            self._busy += 1
        try:
            yield
        finally:
            with self._lock:
                self._busy -= 1
                self._idle_since = time.monotonic()

    def warm_around(self, evaluator: Evaluator, params: Params) -> None:
        """Ask for the tables that a move is likely to need, in place of any earlier request."""
        fits = evaluator.caches.fits
        is_pending = evaluator.awaits_slow_table(params)
        settings = [params] if is_pending else _neighbours_that_fit(evaluator, params)
        with self._lock:
            self._wanted.extend(
                (evaluator, setting, is_pending)
                for setting in settings
                if evaluator.table_key(setting) not in fits
            )
            if self._wanted and self._thread is None:
                self._thread = threading.Thread(target=self._work, name="bzsl-warm", daemon=True)
                self._thread.start()

    def wait(self) -> None:
        """Block until nothing is left to warm."""
        if thread := self._thread:
            thread.join()

    def _is_idle(self) -> bool:
        """Whether nothing has been busy for a while."""
        return not self._busy and time.monotonic() - self._idle_since >= self._idle_seconds

    def _work(self) -> None:
        """Build the wanted tables one by one, and end when none is left."""
        while True:
            while not self._is_idle():
                time.sleep(_POLL_SECONDS)
            with self._lock:
                if not self._wanted:
                    self._thread = None
                    return
                evaluator, params, is_current = self._wanted.popleft()
            try:
                self._build(evaluator, params)
                if is_current and not evaluator.awaits_slow_table(params):
                    self.warm_around(evaluator, params)
            except Exception:
                # The visitor who moves to this K will meet the same error, and be told.
                logging.getLogger(__name__).debug("Warming failed", exc_info=True)

    def _build(self, evaluator: Evaluator, params: Params) -> None:
        """Build one table, pausing whenever the foreground is busy."""

        def pause() -> None:
            """Block while other work goes first."""
            # Someone may be waiting for this very table or its fit, which is then foreground work.
            while not self._is_idle() and not evaluator.caches.fits.is_awaited:
                time.sleep(_POLL_SECONDS)

        with giving_way(pause):
            evaluator.table(params)
