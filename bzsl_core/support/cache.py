"""A thread-safe cache that is bounded in bytes."""

import math
import threading
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache

Value = TypeVar("Value")

_BYTES_PER_ENTRY = 2048  # A key and its bookkeeping, so that tiny values are bounded too.


def size_in_bytes(value: object) -> int:
    """The bytes of the arrays, tables and texts that a value holds."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True)))
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, Mapping):
        return size_in_bytes(list(value.items()))
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if is_dataclass(value) and not isinstance(value, type):
        return sum(size_in_bytes(getattr(value, field.name)) for field in fields(value))
    if isinstance(value, list | tuple):
        return sum(map(size_in_bytes, value))
    return 0


class ByteCache:
    """Keeps the most recently used values. Threads that want the same value compute it once.

    With `most_values`, small values do not fill the whole budget.
    """

    def __init__(self, budget: int, most_values: float = math.inf) -> None:
        self.budget = budget
        self._most_values = most_values
        self._values: LRUCache[Hashable, tuple[Any, int]] = LRUCache(budget, lambda item: item[1])
        self._in_progress: dict[Hashable, Future[tuple[Any] | None]] = {}
        self._waiting: set[Hashable] = set()  # the keys that threads are blocked on
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[int, float]]:
        """A copy, such as a cluster's worker gets, starts empty."""
        return type(self), (self.budget, self._most_values)

    @property
    def used(self) -> int:
        """The bytes held."""
        return int(self._values.currsize)

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._values

    @property
    def is_awaited(self) -> bool:
        """Whether a thread is blocked on another's computation of a value."""
        return bool(self._waiting)

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The value for a key, computed if it is not held."""
        while True:
            with self._lock:
                if key in self._values:
                    return self._values[key][0]
                running = self._in_progress.get(key)
                if running is None:
                    self._in_progress[key] = Future()
                    break
                self._waiting.add(key)
            outcome = running.result()
            if outcome is not None:
                return outcome[0]
        return self._compute(key, compute)

    def put(self, key: Hashable, value: object) -> None:
        """Hold a value, unless it alone is over the budget."""
        size = size_in_bytes(value) + _BYTES_PER_ENTRY
        with self._lock:
            self._values.pop(key, None)
            if size <= self.budget:
                self._values[key] = (value, size)
            if len(self._values) > self._most_values:
                self._values.popitem()

    def _compute(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute and hold a value, and hand it to the threads that wait for it."""
        # A failure may be one visitor's interruption, so waiters retry instead of inheriting it.
        outcome = None
        try:
            outcome = (compute(),)
            self.put(key, outcome[0])
            return outcome[0]
        finally:
            with self._lock:
                self._waiting.discard(key)
                self._in_progress.pop(key).set_result(outcome)
