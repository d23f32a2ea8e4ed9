"""Visitors' work on the disk, where it outlasts reloads and restarts.

    v2/own/, v2/visitors/            one's own machine, and a shared server
        work.sqlite                  one row for each fact: a pin, a label, an option
        files/OWNER/SUBJECT/SET/     a set of uploaded files, complete before a row names it

OWNER is a hash of the visitor's cookie, and SUBJECT a hash of the data set. A write changes only
its own rows, so tabs and servers add to each other's work. A failed read raises, and is never
taken to mean that nothing is kept.
"""

import copy
import hashlib
import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any, Self

from platformdirs import user_data_path

from bzsl_core import InputError
from bzsl_core.support import Database

FORMAT_VERSION = 2
MB = 2**20

_DAY_SECONDS = 24 * 3600
# The least that a row and a file count as, so that tiny ones are bounded too.
_ROW_BYTES, _FILE_BYTES = 256, 4096
_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS facts (
        owner TEXT, subject TEXT, kind TEXT, key TEXT, size INT, removed_at REAL, value TEXT,
        UNIQUE (owner, subject, kind, key)
    );
    CREATE TABLE IF NOT EXISTS visits (owner TEXT PRIMARY KEY, time REAL);
"""
_OF_SUBJECT = "owner = ? AND subject = ?"
_OF_KIND = f"{_OF_SUBJECT} AND kind = ?"
_OF_KEY = f"{_OF_KIND} AND key = ?"


def short_hash(text: str) -> str:
    """A name for a row or folder that stands for `text`."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def content_hash(files: Mapping[str, bytes]) -> str:
    """A hash of what the files hold, whatever their names and order. Links depend on it."""
    digests = sorted(hashlib.sha256(content).digest() for content in files.values())
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def plain_name(name: str) -> str:
    """A file's name without any folders in it, since it comes from a browser."""
    return PureWindowsPath(name).name


def data_folder() -> Path:
    """The folder for kept work: BZSL_DATA_DIR, or else the user's data folder."""
    return Path(os.environ.get("BZSL_DATA_DIR") or user_data_path("bzsl")).absolute()


@dataclass(frozen=True)
class Quota:
    """What a shared server keeps for one visitor and for all, and how long after a last visit."""

    visitor_mb: float = 500
    total_mb: float = 10_000
    days: int = 7


class Store:
    """The kept work of all visitors. Without a quota the machine is the user's own."""

    def __init__(self, folder: Path, quota: Quota | None) -> None:
        self.folder = folder / f"v{FORMAT_VERSION}" / ("visitors" if quota else "own")
        self.quota = quota
        self._database = Database(self.folder / "work.sqlite", _SCHEMA)
        with suppress(InputError):
            self._expire()
            self._delete_unfinished_uploads()

    def without_quota(self) -> Self:
        """The same store, for work that must be taken whatever its size."""
        unlimited = copy.copy(self)
        unlimited.quota = None
        return unlimited

    def arrive(self, visitor: str) -> str:
        """Note a visit, and return the visitor's OWNER. On one's own machine, all share one."""
        if not self.quota:
            return "own"
        owner = short_hash(visitor)
        with suppress(InputError):
            self._expire()
            if self.size(owner):
                with self.transaction(owner):
                    pass
        return owner

    def subjects(self, owner: str) -> list["Records"]:
        """The records of every data set about which this owner keeps something."""
        rows = self.read("SELECT DISTINCT subject FROM facts WHERE owner = ?", owner)
        return [Records(self, owner, subject) for (subject,) in rows]

    def size(self, owner: str) -> int:
        """The bytes that an owner's work counts as."""
        return self.sum_of_sizes("owner = ?", owner)

    def sum_of_sizes(self, condition: str, *values: str) -> int:
        """The bytes of the rows that meet a condition, with their files."""
        rows = self.read(f"SELECT total(size) FROM facts WHERE {condition}", *values)
        return int(rows[0][0]) if rows else 0

    def read(self, query: str, *values: object) -> list[Any]:
        """The rows of a query."""
        with self.reporting("read"):
            return self._database.read(query, *values)

    @contextmanager
    def transaction(self, owner: str) -> Iterator[sqlite3.Connection]:
        """Change an owner's work, all or nothing. It counts as a visit."""
        with self.reporting("keep"), self._database.transaction() as connection:
            connection.execute("REPLACE INTO visits VALUES (?, ?)", (owner, time.time()))
            yield connection

    @contextmanager
    def reporting(self, verb: str) -> Iterator[None]:
        """Turn a failure of the disk into a message."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            remedy = f"Check the folder {self.folder}, or set BZSL_DATA_DIR to another."
            if self.quota:
                remedy = "Tell whoever runs this server."
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot {verb} your work: {reason}. {remedy}") from None

    def require_room(self, owner: str, size: int) -> None:
        """Raise InputError if `size` more bytes would pass either quota."""
        if not self.quota or size <= 0:
            return
        if (own := self.size(owner)) + size > self.quota.visitor_mb * MB:
            raise InputError(
                f"This server keeps {self.quota.visitor_mb:,g} MB for each visitor. You have "
                f"{own / MB:,.1f} MB, and this needs {size / MB:,.1f} MB more. Delete something "
                "under Data, Kept work, or run bzsl on your own machine."
            )
        if self.sum_of_sizes("true") + size > self.quota.total_mb * MB:
            raise InputError(
                f"The {self.quota.total_mb:,g} MB that this server keeps for all its visitors has "
                "no room for this. Delete something under Data, Kept work, or tell whoever runs it."
            )

    def _expire(self) -> None:
        """Delete the work of visitors who have not been back in time."""
        oldest = time.time() - self.quota.days * _DAY_SECONDS if self.quota else 0
        for (owner,) in self.read("SELECT owner FROM visits WHERE time < ?", oldest):
            with self.transaction(owner) as connection:
                for table in ("facts", "visits"):
                    connection.execute(f"DELETE FROM {table} WHERE owner = ?", (owner,))
            shutil.rmtree(self.folder / "files" / owner, ignore_errors=True)

    def _delete_unfinished_uploads(self) -> None:
        """Delete the files of killed writes, once no other server can still be reading them in."""
        rows = self.read("SELECT owner, subject, value FROM facts WHERE kind = 'files'")
        in_use = {(owner, subject, json.loads(value)["folder"]) for owner, subject, value in rows}
        for folder in self.folder.glob("files/*/*/*") if rows else ():
            with suppress(OSError):
                is_old = time.time() - folder.stat().st_mtime > _DAY_SECONDS
                if is_old and folder.parts[-3:] not in in_use:
                    shutil.rmtree(folder)


@dataclass(frozen=True)
class Records:
    """What one owner keeps about one data set: options, facts of any kind, and sets of files.

    Nothing of it stays in memory. `about` describes the data set, and becomes the option "about"
    with the first write.
    """

    store: Store
    owner: str
    subject: str
    about: object = field(default=None, compare=False)

    @property
    def size(self) -> int:
        """The bytes that it counts as, for a quota."""
        return self.store.sum_of_sizes(_OF_SUBJECT, self.owner, self.subject)

    @property
    def folder(self) -> Path:
        """Where its sets of files are."""
        return self.store.folder / "files" / self.owner / self.subject

    def transaction(self) -> AbstractContextManager[object]:
        """Make several reads and writes one step. Every other visitor waits, so keep it short."""
        return self.store.transaction(self.owner)

    def facts(self, kind: str) -> "Facts":
        """The rows of one kind, such as "pins". The kinds "options" and "files" are taken."""
        return Facts(self, kind)

    def get(self, name: str, default: Any = None) -> Any:
        """The value of an option, or `default`."""
        return self.facts("options").get(name, default)

    def put(self, name: str, value: Any) -> None:
        """Keep an option: a value that JSON can hold, of which the last one written counts."""
        self.facts("options").put(name, value)

    def files(self, name: str) -> tuple[Path, ...]:
        """The set of files of this name, in the order given, or none."""
        kept = self.facts("files").get(name)
        return tuple(self.folder / kept["folder"] / file for file in kept["files"]) if kept else ()

    def put_files(
        self,
        name: str,
        files: Mapping[str, bytes],
        freed: int = 0,
        check: Callable[[tuple[Path, ...]], object] = lambda paths: None,
    ) -> tuple[Path, ...]:
        """Keep a set of files in place of any older set of this name, and return their paths.

        `check` reads the new files first, at the paths that they will keep. If it raises, they are
        dropped and the older set stays. `freed` is the bytes that the caller is about to delete
        elsewhere in exchange.
        """
        files = {plain_name(file): content for file, content in files.items()}
        identity = repr([(file, content_hash({file: content})) for file, content in files.items()])
        folder = self.folder / f"{short_hash(name)}-{short_hash(identity)[:16]}"
        size = sum(max(len(content), _FILE_BYTES) for content in files.values())
        sets, before = self.facts("files"), self.files(name)
        self.store.require_room(self.owner, size - sets.size_of(name) - freed)
        try:
            with self.store.reporting("keep"):
                self.store.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                _write_folder(folder, files)
            check(tuple(folder / file for file in files))
            sets.put(name, {"folder": folder.name, "files": list(files)}, size, freed)
        finally:
            self._delete_unless_kept(name, {folder, *(path.parent for path in before)})
        return self.files(name)

    def remove(self, name: str) -> None:
        """Delete an option or a set of files for good, if it is there."""
        folders = {path.parent for path in self.files(name)}
        with self.transaction():
            self.facts("options").delete(name)
            self.facts("files").delete(name)
        self._delete_unless_kept(name, folders)

    def copy_from(self, other: "Records") -> None:
        """Take each row and set of files that this lacks, from records that are about to go."""
        sets = other.facts("files")
        for name in sets.all().keys() - self.facts("files").all().keys():
            files = {path.name: path.read_bytes() for path in other.files(name)}
            self.put_files(name, files, freed=sets.size_of(name))
        with self.store.transaction(self.owner) as connection:
            connection.execute(
                "INSERT OR IGNORE INTO facts SELECT owner, ?, kind, key, size, removed_at, value "
                f"FROM facts WHERE {_OF_SUBJECT} ORDER BY rowid",
                (self.subject, other.owner, other.subject),
            )

    def delete(self) -> None:
        """Delete everything, for good."""
        with self.store.transaction(self.owner) as connection:
            connection.execute(f"DELETE FROM facts WHERE {_OF_SUBJECT}", (self.owner, self.subject))
        shutil.rmtree(self.folder, ignore_errors=True)

    def _delete_unless_kept(self, name: str, folders: set[Path]) -> None:
        for folder in folders - {path.parent for path in self.files(name)}:
            shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Facts:
    """Rows of one kind, each a key and a value that JSON can hold.

    The key says what the fact is about, such as a pin's setting or a label's example, and never
    where it stands in a list. So doing anything twice is doing it once.
    """

    records: Records
    kind: str

    def all(self) -> dict[str, Any]:
        """The values by key, in the order in which the keys were first put."""
        return self._select("removed_at IS NULL ORDER BY rowid")

    def removed(self) -> dict[str, Any]:
        """The rows that `restore` can bring back, the last removed last."""
        return self._select("removed_at IS NOT NULL ORDER BY removed_at")

    def get(self, key: str, default: Any = None) -> Any:
        """The value of a key, or `default` if it has none or is removed."""
        return self._select("key = ? AND removed_at IS NULL", json.dumps(key)).get(key, default)

    def size_of(self, key: str) -> int:
        """The bytes that a row counts as."""
        return self.records.store.sum_of_sizes(_OF_KEY, *self._address, json.dumps(key))

    def put(self, key: str, value: Any, file_bytes: int = 0, freed: int = 0) -> None:
        """Add a row, or change or restore it in its place. The bytes are those of `put_files`."""
        records, text = self.records, json.dumps(value)
        size = _ROW_BYTES + len(key) + len(text) + file_bytes
        with records.store.transaction(records.owner) as connection:
            if records.about is not None and records.get("about") is None:
                replace(records, about=None).put("about", records.about)
            records.store.require_room(records.owner, size - self.size_of(key) - freed)
            connection.execute(
                "INSERT INTO facts VALUES (?, ?, ?, ?, ?, NULL, ?) "
                "ON CONFLICT (owner, subject, kind, key) "
                "DO UPDATE SET size = excluded.size, removed_at = NULL, value = excluded.value",
                (*self._address, json.dumps(key), size, text),
            )

    def remove(self, key: str) -> None:
        """Mark a row as removed."""
        self._change(f"UPDATE facts SET removed_at = coalesce(removed_at, {time.time()!r})", key)

    def restore(self, key: str) -> None:
        """Bring a removed row back to its place."""
        self._change("UPDATE facts SET removed_at = NULL", key)

    def delete(self, key: str) -> None:
        """Delete a row for good."""
        self._change("DELETE FROM facts", key)

    @property
    def _address(self) -> tuple[str, str, str]:
        return self.records.owner, self.records.subject, self.kind

    def _select(self, condition: str, *values: str) -> dict[str, Any]:
        query = f"SELECT key, value FROM facts WHERE {_OF_KIND} AND {condition}"
        rows = self.records.store.read(query, *self._address, *values)
        return {json.loads(key): json.loads(value) for key, value in rows}

    def _change(self, statement: str, key: str) -> None:
        with self.records.store.transaction(self.records.owner) as connection:
            connection.execute(f"{statement} WHERE {_OF_KEY}", (*self._address, json.dumps(key)))


def _write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Put files on the disk, each whole or not at all. One that is there has the same content."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        for name, content in files.items():
            try:
                file = Path(scratch, name).open("wb")  # noqa: SIM115  Only the name is on trial.
            except (OSError, ValueError):
                raise InputError(f"Cannot store {name[:80]!r}. Give it a plainer name.") from None
            with file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if not (folder / name).exists():
                Path(scratch, name).replace(folder / name)
