import sqlite3
from contextlib import closing

import pytest

from bzsl_core.support.database import DiskCache

CACHE = DiskCache("test", budget=500_000)


def values(start, stop):
    return {b"%d" % n: bytes([n % 256]) * 1024 for n in range(start, stop)}


def test_the_least_recently_used_go_first_and_the_file_stays_in_its_budget(monkeypatch):
    monkeypatch.setattr("bzsl_core.support.database._today", lambda: 1)
    CACHE.put(values(0, 200))
    monkeypatch.setattr("bzsl_core.support.database._today", lambda: 2)
    CACHE.get([b"0"])
    CACHE.put(values(200, 400))
    assert CACHE.get([b"0", b"1", b"399"]) == values(0, 1) | values(399, 400)
    for start in range(400, 2000, 50):
        CACHE.put(values(start, start + 50))
    assert CACHE.path.stat().st_size < 1.2 * CACHE.budget


@pytest.mark.parametrize(
    "damage", ["zeroblob(1024)", "substr(value, 1, 44)", "NULL", "'text'", "3"]
)
def test_a_damaged_value_is_not_served(damage):
    CACHE.put(values(1, 3))
    with closing(sqlite3.connect(CACHE.path)) as database, database:
        database.execute(f"UPDATE entries SET value = {damage} WHERE rowid = 1")
    assert CACHE.get([b"1", b"2"]) == values(2, 3)


def test_a_damaged_file_is_replaced():
    CACHE.put(values(1, 2))
    CACHE.path.write_bytes(b"not a database" * 100)
    assert CACHE.get([b"1"]) == {}
    CACHE.put(values(1, 2))
    assert CACHE.get([b"1"]) == values(1, 2)


def test_a_cache_that_cannot_be_written_only_warns(cache_dir):
    cache_dir.write_text("a file where the folder should be")
    with pytest.warns(UserWarning, match="not being kept"):
        CACHE.put(values(1, 2))
    assert CACHE.get([b"1"]) == {}
