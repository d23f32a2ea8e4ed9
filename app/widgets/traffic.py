"""Who goes first on a server: runs of the dashboard, then stops under a hand, then the rest."""

import asyncio
import math
import threading
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

_POLL_SECONDS = 0.01
_QUIET_SECONDS = 0.15  # after a run, in which the browser draws it
#: How long work in each lane waits for runs to end, before it goes ahead beside them.
_PATIENCE_SECONDS = {"urgent": 0.25, "slow": 0.25, "idle": math.inf}


class Traffic:
    """Each lane does one short piece of work at a time, whatever the number of visitors.

    "urgent" is for a slider that is hovered, focused or held, "slow" for a stop under the hand
    that needs a new table, and "idle" for all others.
    """

    def __init__(self) -> None:
        self._runs = 0
        self._runs_lock = threading.Lock()
        self._quiet_from = 0.0
        self._lanes: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._in_lane: Counter[str] = Counter()  # working or waiting

    @contextmanager
    def run(self) -> Iterator[None]:
        """Mark a run of the dashboard."""
        with self._runs_lock:
            self._runs += 1
        try:
            yield
        finally:
            with self._runs_lock:
                self._runs -= 1
                self._quiet_from = time.monotonic() + _QUIET_SECONDS

    def must_yield(self, lane: str) -> bool:
        """Whether something that goes before this lane is under way."""
        if lane != "idle":
            return self._runs > 0
        return self._runs > 0 or self._in_lane["urgent"] > 0 or time.monotonic() < self._quiet_from

    @asynccontextmanager
    async def turn(self, lane: str) -> AsyncIterator[None]:
        """Wait for a turn in a lane. Visitors get theirs in the order of asking."""
        self._in_lane[lane] += 1
        try:
            async with self._lanes[lane]:
                deadline = time.monotonic() + _PATIENCE_SECONDS[lane]
                while self.must_yield(lane) and time.monotonic() < deadline:
                    await asyncio.sleep(_POLL_SECONDS)
                yield
        finally:
            self._in_lane[lane] -= 1


#: One for the process, since its processors are what is shared.
TRAFFIC = Traffic()
