"""A thread-safe cache that is bounded in bytes."""

import threading
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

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


class _CountingCondition(threading.Condition):
    """A condition that knows how many threads wait on it."""

    n_waiting = 0

    def wait(self, timeout: float | None = None) -> bool:
        self.n_waiting += 1
        try:
            return super().wait(timeout)
        finally:
            self.n_waiting -= 1


class ByteCache:
    """Keeps the most recently used values. Threads that want the same value compute it once.

    With `most_values`, each value counts as at least that share of the budget.
    """

    def __init__(self, budget: int, most_values: int | None = None) -> None:
        self.budget, self._most_values = budget, most_values
        least = budget // most_values if most_values else 0
        self._values: LRUCache[Hashable, Any] = LRUCache(
            budget, lambda value: max(least, size_in_bytes(value) + _BYTES_PER_ENTRY)
        )
        self._lock = _CountingCondition()
        once = cached(self._values, lambda key, compute: key, condition=self._lock)
        self._get = once(lambda key, compute: compute())

    def __reduce__(self) -> tuple[type, tuple[int, int | None]]:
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
        return self._lock.n_waiting > 0

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The value for a key, computed if it is not held."""
        return self._get(key, compute)

    def make_room(self, size: int) -> None:
        """Drop the least recently used values, until one of `size` bytes would fit."""
        with self._lock:
            while self._values and self._values.currsize + size > self.budget:
                self._values.popitem()

    def put(self, key: Hashable, value: object) -> None:
        """Hold a value, unless it alone is over the budget."""
        with self._lock, suppress(ValueError):
            self._values.pop(key, None)
            self._values[key] = value
