"""Features that were already computed, in one SQLite file that is bounded in size."""

import sqlite3
import time
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..support.files import cache_folder
from ..support.types import Floats

#: Raise it whenever the table changes. Version 1 had no checksums.
VERSION = 2
BUDGET = 2 * 2**30  # bytes

_SECONDS_A_DAY = 86_400
_SECONDS_TO_WAIT_FOR_WRITERS = 30
_ROWS_TO_DROP_AT_ONCE = 64
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS features (
        key BLOB PRIMARY KEY, day INT, cut INT, vector BLOB, checksum INT
    );
    CREATE INDEX IF NOT EXISTS by_day ON features (day);
"""
# A vector that is alone in its length was probably cut short, and is quickly made again.
_FROM_VERSION_1 = """
    BEGIN IMMEDIATE;
    ALTER TABLE features ADD COLUMN checksum INT;
    DELETE FROM features WHERE length(vector) % 4 OR length(vector) IN (
        SELECT length(vector) FROM features GROUP BY 1 HAVING count(*) = 1
    );
    UPDATE features SET checksum = checksum_of(key, cut, vector);
    COMMIT;
"""


class Entry(NamedTuple):
    """One example's features."""

    key: bytes  # a hash of the model and the content
    vector: Floats  # (F,)
    is_overlong: bool  # whether it is a text that is longer than the model reads at once


def cache_file(version: int = VERSION) -> Path:
    """Where the features are kept."""
    return cache_folder() / f"features-v{version}.sqlite"


def look_up(keys: Sequence[bytes]) -> list[Entry]:
    """The undamaged entries for these keys, of which there may be up to 900."""
    found, today = [], _today()
    among = f"key IN ({', '.join('?' for _ in keys)})"
    with _optional(), _transaction() as database:
        query = database.execute(
            "SELECT key, vector, cut FROM features "
            f"WHERE {among} AND checksum = checksum_of(key, cut, vector)",
            keys,
        )
        found = [Entry(key, np.frombuffer(data, "<f4"), bool(cut)) for key, data, cut in query]
        # Use is recorded by the day, so that opening a data set again writes nothing.
        database.execute(
            f"UPDATE features SET day = ? WHERE day < ? AND {among}", (today, today, *keys)
        )
    return found


def keep(entries: Sequence[Entry]) -> None:
    """Store entries, all or none, and drop the least recently used ones beyond the budget."""
    rows = [(e.key, _today(), e.is_overlong, e.vector.astype("<f4").tobytes()) for e in entries]
    with _optional(), _transaction() as database:
        database.executemany(
            "INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?, ?)",
            [(key, day, cut, data, _checksum(key, cut, data)) for key, day, cut, data in rows],
        )
        while _bytes_used(database) > BUDGET:
            if not _drop_oldest(database):
                break


def _checksum(key: bytes, cut: int, data: bytes) -> int | None:
    """The CRC-32 of a row. Damage can turn a cell into any type, and such a row has none."""
    try:
        return zlib.crc32(key + bytes([cut]) + data)
    except (TypeError, ValueError):
        return None


def _today() -> int:
    """The number of the present day."""
    return int(time.time() // _SECONDS_A_DAY)


def _bytes_used(database: sqlite3.Connection) -> int:
    """The size of the file, less the pages that are free for new rows."""
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _drop_oldest(database: sqlite3.Connection) -> int:
    """Delete some of the least recently used rows, and return how many."""
    oldest = f"SELECT rowid FROM features ORDER BY day, rowid LIMIT {_ROWS_TO_DROP_AT_ONCE}"
    return database.execute(f"DELETE FROM features WHERE rowid IN ({oldest})").rowcount


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    """The open cache. What is written is committed at the end, or not at all."""
    path = cache_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() and cache_file(1).exists():
        _upgrade(cache_file(1), path)
    with _connection(path) as database, database:
        database.executescript(_SCHEMA)
        yield database


def _connection(path: Path) -> closing[sqlite3.Connection]:
    """A database whose queries can call `checksum_of`."""
    database = sqlite3.connect(path, _SECONDS_TO_WAIT_FOR_WRITERS)
    database.create_function("checksum_of", 3, _checksum, deterministic=True)
    return closing(database)


def _upgrade(old: Path, new: Path) -> None:
    """Give a cache of version 1 its checksums, and the present version's name."""
    with _connection(old) as database:
        columns = [row[1] for row in database.execute("PRAGMA table_info(features)")]
        if columns and "checksum" not in columns:
            database.executescript(_FROM_VERSION_1)
    old.replace(new)


@contextmanager
def _optional() -> Iterator[None]:
    """A cache that is full, read-only or damaged costs time, and never a result."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        warnings.warn(f"Features are not being kept in {cache_file()}: {error}", stacklevel=1)
    except sqlite3.DatabaseError:
        with suppress(OSError):
            (cache_file() if cache_file().exists() else cache_file(1)).unlink()
