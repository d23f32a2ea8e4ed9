"""Who goes first on a server: fresh runs, stops under a hand, jobs, and then all other stops.

A run is *fresh* for as long as a slider's move should take. One that takes longer is doing heavy
work or waiting for it, and holding others back would then gain it little.
"""

import asyncio
import threading
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from bzsl_core.support import giving_way

_FRESH_SECONDS = 0.2
_PATIENCE_SECONDS = 0.25  # How long a stop under a hand, or a piece of a job, waits for runs.
_SENDING_SECONDS = 0.01  # after a run, in which its last messages go out
_QUIET_SECONDS = 0.15  # after a run, in which the browser draws it
_POLL_SECONDS = 0.01


class Traffic:
    """Each lane does one short piece of work at a time, whatever the number of visitors.

    "urgent" is for a slider that is hovered, focused or held, "slow" for a stop under the hand
    that needs a new table, and "idle" for all others.
    """

    def __init__(self) -> None:
        self._run_starts: dict[object, float] = {}
        self._last_run_end = 0.0
        self._job_threads: set[int] = set()
        self._lanes: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._in_lane: Counter[str] = Counter()  # working or waiting

    @contextmanager
    def run(self) -> Iterator[None]:
        """Mark a run of the dashboard."""
        token = object()
        self._run_starts[token] = time.monotonic()
        try:
            yield
        finally:
            self._last_run_end = time.monotonic()
            del self._run_starts[token]

    @contextmanager
    def job(self) -> Iterator[None]:
        """Mark a job, and have its array work pause for fresh runs."""
        self._job_threads.add(threading.get_ident())
        try:
            with giving_way(self._await_fresh_runs):
                yield
        finally:
            self._job_threads.remove(threading.get_ident())

    def must_yield(self, lane: str) -> bool:
        """Whether something that goes before this lane is under way."""
        if lane != "idle":
            return self._has_fresh_run()
        is_drawing = time.monotonic() < self._last_run_end + _QUIET_SECONDS
        return bool(self._run_starts or is_drawing or self._in_lane["urgent"] or self._job_threads)

    @asynccontextmanager
    async def turn(self, lane: str) -> AsyncIterator[None]:
        """Wait for a turn in a lane. Visitors get theirs in the order of asking."""
        self._in_lane[lane] += 1
        try:
            async with self._lanes[lane]:
                deadline = time.monotonic() + _PATIENCE_SECONDS
                while self.must_yield(lane) and (lane == "idle" or time.monotonic() < deadline):
                    await asyncio.sleep(_POLL_SECONDS)
                yield
        finally:
            self._in_lane[lane] -= 1

    def _has_fresh_run(self) -> bool:
        """Whether a run has just begun, or its messages are still being sent."""
        now, starts = time.monotonic(), list(self._run_starts.values())
        is_sending = now < self._last_run_end + _SENDING_SECONDS
        return is_sending or any(now < start + _FRESH_SECONDS for start in starts)

    def _await_fresh_runs(self) -> None:
        """Block while there are any, but not for long."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._has_fresh_run() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


#: One for the process, since its processors are what is shared.
TRAFFIC = Traffic()
