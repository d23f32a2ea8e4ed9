import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from bzsl_core.support.cache import ByteCache, size_in_bytes


def test_the_least_recently_used_goes_first():
    cache = ByteCache(250_000)
    for key in "abac":
        cache.get(key, lambda: np.zeros(100_000, np.uint8))
    assert [key in cache for key in "abc"] == [True, False, True]


def test_small_values_go_once_there_are_too_many():
    cache = ByteCache(250_000, most_values=2)
    for key in "abac":
        cache.get(key, lambda: 1)
    assert [key in cache for key in "abc"] == [True, False, True]


def test_a_value_over_the_budget_is_returned_and_evicts_nothing():
    cache = ByteCache(10_000)
    cache.get("small", lambda: 1)
    assert len(cache.get("large", lambda: np.zeros(10_000))) == 10_000
    assert ("small" in cache, "large" in cache) == (True, False)


@pytest.mark.parametrize("fails", [False, True])
def test_a_waiter_shares_a_value_but_not_a_failure(fails):
    cache, started = ByteCache(10_000), threading.Event()

    def first():
        started.set()
        while not cache.is_awaited:
            pass
        if fails:
            raise RuntimeError
        return "first"

    with ThreadPoolExecutor(1) as pool:
        pool.submit(cache.get, "key", first)
        started.wait()
        assert cache.get("key", lambda: "second") == ("second" if fails else "first")


def test_tables_and_dicts_count_toward_the_budget():
    values = np.zeros((100, 10))
    assert size_in_bytes({"rows": values}) >= 8000
    assert size_in_bytes(pd.DataFrame(values)) >= 8000
