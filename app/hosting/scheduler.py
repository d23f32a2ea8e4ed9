"""Decides whose work gets the processors. In order:

1. A page's run, while it is *fresh*: for as long as a slider's move should take. One that takes
   longer is doing heavy work or waiting for it, and holding others back would gain it little.
2. The stops of a slider that is hovered, focused or held.
3. The job at the head of the queue.
4. The stops of all other sliders.

Warming, which builds tables that nobody has asked for yet, goes on only once runs have ceased.
"""

import asyncio
import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from bzsl_core.support import giving_way

_FRESH_SECONDS = 0.2
_PATIENCE_SECONDS = 0.25  # How long a stop under a hand, or a piece of a job, waits for runs.
# How long any other stop waits. A server cannot end while a request waits, so this has a limit.
_IDLE_PATIENCE_SECONDS = 10.0
_SENDING_SECONDS = 0.01  # after a run, in which its last messages go out
_QUIET_SECONDS = 0.15  # after a run, in which the browser draws it
_WARMING_SECONDS = 1.0  # after a run, in which another is likely
_POLL_SECONDS = 0.01


class Scheduler:
    """Makes each kind of work wait for those that go before it.

    Stops are filled in short turns, one turn of each priority at a time, whatever the number of
    visitors. The priority is "urgent" for a slider that is hovered, focused or held, "slow" for a
    held stop that needs a new table, and "idle" for all others.
    """

    def __init__(self) -> None:
        self._run_starts: dict[object, float] = {}
        self._last_run_end = 0.0
        self._job_threads: set[int] = set()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._asking: Counter[str] = Counter()  # working or waiting
        self._warming: tuple[Iterator[None], Callable[[], bool]] | None = None
        self._warmer: threading.Thread | None = None
        self._warmer_lock = threading.Lock()

    @contextmanager
    def run(self) -> Iterator[None]:
        """Goes around a run of the dashboard."""
        token = object()
        self._run_starts[token] = time.monotonic()
        try:
            yield
        finally:
            self._last_run_end = time.monotonic()
            del self._run_starts[token]

    @contextmanager
    def job(self) -> Iterator[None]:
        """Goes around a job, whose array work then pauses for fresh runs."""
        self._job_threads.add(threading.get_ident())
        try:
            with giving_way(self._await_fresh_runs):
                yield
        finally:
            self._job_threads.remove(threading.get_ident())

    def must_yield(self, priority: str) -> bool:
        """Whether something that goes before stops of this priority is under way."""
        if priority != "idle":
            return self._has_fresh_run()
        is_drawing = time.monotonic() < self._last_run_end + _QUIET_SECONDS
        return bool(self._run_starts or is_drawing or self._asking["urgent"] or self._job_threads)

    @asynccontextmanager
    async def turn(self, priority: str) -> AsyncIterator[None]:
        """Wait for a turn at a priority. Visitors get theirs in the order of asking."""
        self._asking[priority] += 1
        deadline = time.monotonic() + _IDLE_PATIENCE_SECONDS
        try:
            async with self._turns[priority]:
                if priority != "idle":
                    deadline = time.monotonic() + _PATIENCE_SECONDS
                while self.must_yield(priority) and time.monotonic() < deadline:
                    await asyncio.sleep(_POLL_SECONDS)
                yield
        finally:
            self._asking[priority] -= 1

    def warm(self, steps: Iterator[None], is_awaited: Callable[[], bool]) -> None:
        """Go through `steps` in the background, in place of any that are left from earlier.

        A step pauses for runs, unless `is_awaited` says that one may be blocked on its result.
        """
        with self._warmer_lock:
            self._warming = steps, is_awaited
            if self._warmer is None:
                self._warmer = threading.Thread(target=self._warm, name="bzsl-warm", daemon=True)
                self._warmer.start()

    def _warm(self) -> None:
        """Take the newest request's steps, and end when none is left."""
        while True:
            self._await_no_runs()
            with self._warmer_lock:
                warming, self._warming = self._warming, None
                if warming is None:
                    self._warmer = None
                    return
            steps, is_awaited = warming
            try:
                with giving_way(partial(self._await_no_runs, is_awaited)):
                    for _ in steps:
                        self._await_no_runs()
                        if self._warming:
                            break
            except Exception:
                # The visitor who needs this table will meet the same error, and be told.
                logging.getLogger(__name__).debug("Warming failed", exc_info=True)

    def _await_no_runs(self, or_until: Callable[[], bool] = lambda: False) -> None:
        while self._run_starts or time.monotonic() < self._last_run_end + _WARMING_SECONDS:
            if or_until():
                return
            time.sleep(_POLL_SECONDS)

    def _has_fresh_run(self) -> bool:
        """Whether a run has just begun, or its messages are still being sent."""
        now, starts = time.monotonic(), list(self._run_starts.values())
        is_sending = now < self._last_run_end + _SENDING_SECONDS
        return is_sending or any(now < start + _FRESH_SECONDS for start in starts)

    def _await_fresh_runs(self) -> None:
        """Block while there is a fresh run, but not for long."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._has_fresh_run() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


#: One for the process, since its processors are what is shared.
SCHEDULER = Scheduler()
