"""SQLite, in which kept work and the caches on disk are stored.

It keeps its rollback journal, since a write-ahead log is not safe in a network folder.
"""

import sqlite3
import threading
import time
import warnings
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .files import cache_folder

_SECONDS_TO_WAIT_FOR_WRITERS = 30
_ENTRIES_TO_DROP_AT_ONCE = 16
_CACHE_SCHEMA = """
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, day INT, checksum INT, value BLOB);
    CREATE INDEX IF NOT EXISTS by_day ON entries (day);
"""


class Database:
    """One SQLite file, shared by threads and processes. The first write makes it, with `schema`."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path, self._schema = path, schema
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_inode: int | None = None

    def read(self, query: str, *values: object) -> list[Any]:
        """The rows of a query."""
        with self._lock:
            return self._connected().execute(query, values).fetchall() if self._inode() else []

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing, while other writers wait. An inner transaction joins the outer."""
        with self._lock:
            connection = self._connected()
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    def close(self) -> None:
        """Let go of the file until it is next used."""
        with self._lock:
            if self._connection is not None:
                self._connection.close()
            self._connection = None

    def _inode(self) -> int | None:
        """What tells this file from a later one at its path, or None if there is no file."""
        try:
            return self.path.stat().st_ino or -1
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _connected(self) -> sqlite3.Connection:
        if self._inode() != self._opened_inode:  # The user has deleted the folder.
            self.close()
        if self._connection is None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            connection = sqlite3.connect(
                self.path,
                _SECONDS_TO_WAIT_FOR_WRITERS,
                isolation_level=None,
                check_same_thread=False,
            )
            weakref.finalize(self, connection.close)
            try:
                connection.executescript(self._schema)
            except sqlite3.Error:
                connection.close()
                raise
            self._connection, self._opened_inode = connection, self._inode()
        return self._connection


@dataclass(frozen=True)
class DiskCache:
    """Bytes by key, in a file of the cache folder. Past `budget` bytes, the least recently used go.

    A cache that is full, read-only or damaged costs time, and never a result. `name` holds the
    version of the values' format.
    """

    name: str
    budget: int

    @property
    def path(self) -> Path:
        """The cache's file."""
        return cache_folder() / f"{self.name}.sqlite"

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The undamaged values of these keys, of which there may be up to 900."""
        found, among = {}, f"key IN ({', '.join('?' for _ in keys)})"
        with self._optional(), self._opened() as database:
            query = f"SELECT key, CAST(value AS BLOB), checksum, day FROM entries WHERE {among}"
            rows = database.read(query, *keys)
            found = {k: v for k, v, checksum, _ in rows if v and checksum == zlib.crc32(k + v)}
            # Use is recorded by the day, so that reading again writes nothing.
            if any(day != _today() for *_, day in rows):
                with database.transaction() as entries:
                    entries.execute(f"UPDATE entries SET day = ? WHERE {among}", (_today(), *keys))
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """Store values, all or none."""
        rows = [(key, _today(), zlib.crc32(key + value), value) for key, value in values.items()]
        oldest = f"SELECT rowid FROM entries ORDER BY day, rowid LIMIT {_ENTRIES_TO_DROP_AT_ONCE}"
        with self._optional(), self._opened() as database, database.transaction() as entries:
            entries.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
            while _bytes_used(entries) > self.budget:
                if not entries.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})").rowcount:
                    break

    def _opened(self) -> closing[Database]:
        return closing(Database(self.path, _CACHE_SCHEMA))

    @contextmanager
    def _optional(self) -> Iterator[None]:
        """Warn of a cache that cannot be used, and delete one that is damaged."""
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            warnings.warn(f"Results are not being kept in {self.path}: {error}", stacklevel=1)
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self.path.unlink()


def _today() -> int:
    return int(time.time() // 86_400)


def _bytes_used(connection: sqlite3.Connection) -> int:
    """The size of the file, less the pages that are free for new rows."""
    pages, free, size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
