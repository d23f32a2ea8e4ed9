"""Visitors' work on the disk, where it outlasts reloads and restarts.

    v1/own/RECORDS/                 the one `UserStore` of one's own machine
    v1/visitors/VISITOR/RECORDS/    one for each visitor of a shared server, by their cookie's hash

RECORDS is a `RecordFolder`, named by a hash of the data set that it is about. It holds:

    SLOT.json     {"version": 1, "name": ..., "value": ...}, where SLOT is a hash of the name
    SLOT-HASH/    a set of files. Its SLOT.json has "folder" and "files" in place of "value".

A set's folder is complete before its record names it, and is never changed afterwards.
"""

import hashlib
import json
import os
import shutil
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

from platformdirs import user_data_path

from bzsl_core import InputError
from bzsl_core.support import written_atomically

FORMAT_VERSION = 1
MB = 2**20

_DAY_SECONDS = 24 * 3600
_BLOCK_BYTES = 4096  # The least that a file is counted as, so that tiny ones are bounded too.
_ABANDONED_SECONDS = 3600  # Anything younger may be another server's write in progress.

#: Holds room for so many more bytes during a write, or raises InputError.
Room: TypeAlias = Callable[[int], AbstractContextManager[object]]


def short_hash(text: str) -> str:
    """A name for a file or folder that stands for `text`."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def content_hash(files: Mapping[str, bytes]) -> str:
    """A hash of what the files hold, whatever their names and order. Links depend on it."""
    digests = sorted(hashlib.sha256(content).digest() for content in files.values())
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def plain_name(name: str) -> str:
    """A file's name without any folders in it, since it comes from a browser."""
    return PureWindowsPath(name).name


def size_of(paths: Iterable[Path]) -> int:
    """The bytes that these files and folders count as, for a quota."""
    total = 0
    for path in paths:
        with suppress(OSError):  # Another tab may be deleting it.
            total += max(path.stat().st_size, _BLOCK_BYTES)
    return total


class RecordFolder:
    """A folder of named JSON values and named sets of files, each written whole or not at all.

    It holds what one visitor keeps about one data set, and nothing of it stays in memory. `about`
    describes that data set, and becomes the value "about" with the first write.
    """

    def __init__(self, folder: Path, room: Room, about: object = None) -> None:
        self.folder = folder
        self._room = room
        self._about = about

    @property
    def size(self) -> int:
        """The bytes that it counts as, for a quota."""
        return size_of(self.folder.rglob("*"))

    def get(self, name: str, default: Any = None) -> Any:
        """The value of this name, or `default`."""
        return _read(self._record(name)).get("value", default)

    def put(self, name: str, value: Any) -> None:
        """Keep a value that JSON can hold."""
        size = max(len(json.dumps(value)), _BLOCK_BYTES)
        with self._room(size - size_of([self._record(name)])):
            self._begin()
            self._write_record(name, {"value": value})

    def files(self, name: str) -> tuple[Path, ...]:
        """The set of files of this name, in the order given, or none."""
        record = _read(self._record(name))
        return tuple(self.folder / record["folder"] / file for file in record.get("files", ()))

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
        size = sum(max(len(content), _BLOCK_BYTES) for content in files.values())
        with self._room(size - size_of(self.files(name)) - freed):
            self._begin()
            if not folder.is_dir():
                _write_folder(folder, files)
            try:
                check(tuple(folder / file for file in files))
                self._write_record(name, {"folder": folder.name, "files": list(files)})
            finally:
                self._remove_unused_folders(name)
        return self.files(name)

    def copy_from(self, other: "RecordFolder") -> None:
        """Take each value and set of files that this lacks, from a folder that is about to go."""
        for record in filter(None, map(_read, other.folder.glob("*.json"))):
            name = record["name"]
            if self._record(name).exists():
                continue
            if paths := other.files(name):
                files = {path.name: path.read_bytes() for path in paths}
                self.put_files(name, files, freed=size_of(paths))
            else:
                self.put(name, other.get(name))

    def remove(self, name: str) -> None:
        """Delete a value or a set of files, if it is there."""
        with self._room(0):
            self._record(name).unlink(missing_ok=True)
            self._remove_unused_folders(name)

    def delete(self) -> None:
        """Delete everything. The folder is renamed first, so that no half of it is ever read."""
        with self._room(0), suppress(FileNotFoundError):
            shutil.rmtree(self.folder.rename(_scratch_beside(self.folder)), ignore_errors=True)

    def tidy(self) -> None:
        """Delete what interrupted writes left behind."""
        records = list(self.folder.glob("*.json"))
        in_use = {_read(record).get("folder") for record in records}
        for path in self.folder.glob("*"):
            if path not in records and path.name not in in_use:
                _remove_if_abandoned(path)

    def _record(self, name: str) -> Path:
        """The file that holds a value, or names a set of files."""
        return self.folder / f"{short_hash(name)}.json"

    def _begin(self) -> None:
        """Make the folder, and say whose it is."""
        self.folder.mkdir(exist_ok=True)
        if self._about is not None and not self._record("about").exists():
            self._write_record("about", {"value": self._about})

    def _write_record(self, name: str, entry: dict[str, Any]) -> None:
        """Write a record in one step."""
        text = json.dumps({"version": FORMAT_VERSION, "name": name, **entry})
        with written_atomically(self._record(name)) as temporary:
            temporary.write_text(text, encoding="utf-8")

    def _remove_unused_folders(self, name: str) -> None:
        """Delete this name's sets of files, except the one that its record names."""
        in_use = {path.parent for path in self.files(name)}
        for folder in set(self.folder.glob(f"{short_hash(name)}-*")) - in_use:
            shutil.rmtree(folder.rename(_scratch_beside(folder)), ignore_errors=True)


def data_folder() -> Path:
    """The folder for kept work: BZSL_DATA_DIR, or else the user's data folder."""
    return Path(os.environ.get("BZSL_DATA_DIR") or user_data_path("bzsl")).absolute()


@dataclass(frozen=True)
class Quota:
    """What a shared server keeps for one visitor and for all, and how long after a last visit."""

    visitor_mb: float = 500
    total_mb: float = 10_000
    days: int = 7


@dataclass(frozen=True)
class UserStore:
    """All that one visitor keeps: a `RecordFolder` for each data set."""

    store: "Store"
    folder: Path

    def records(self, name: str, about: object = None) -> RecordFolder:
        """The record folder of this name. It takes no room until something is put in it."""
        return self._records_at(self.folder / short_hash(name), about)

    def all_records(self) -> list[RecordFolder]:
        """Every record folder that holds something."""
        return [self._records_at(folder) for folder in sorted(self.folder.glob("[!.]*"))]

    @property
    def size(self) -> int:
        """The bytes that it counts as, for a quota."""
        return size_of(self.folder.rglob("*"))

    def _records_at(self, folder: Path, about: object = None) -> RecordFolder:
        """A record folder whose writes count against this visitor's quota."""
        return RecordFolder(folder, partial(self.store.room, self.folder), about)


class Store:
    """The kept work of all visitors, within a quota.

    Without a quota the machine is the user's own, and every browser gets the same `UserStore`.
    """

    def __init__(self, folder: Path, quota: Quota | None) -> None:
        self.folder = folder / f"v{FORMAT_VERSION}" / ("visitors" if quota else "own")
        self.quota = quota
        self._lock = threading.Lock()
        self._reserved: Counter[Path] = Counter()  # for writes in progress
        self._used: dict[Path, int] = {}
        for user in self._user_stores():
            for leftover in user.folder.glob(".*"):
                _remove_if_abandoned(leftover)
            for records in user.all_records():
                records.tidy()
            self._used[user.folder] = user.size
        self._expire()

    def of(self, visitor: str) -> UserStore:
        """The store of a visitor who has just arrived."""
        if not self.quota:
            return UserStore(self, self.folder)
        self._expire()
        folder = self.folder / short_hash(visitor)
        with suppress(OSError):
            os.utime(folder)
        return UserStore(self, folder)

    @contextmanager
    def room(self, folder: Path, size: int) -> Iterator[None]:
        """Hold room in a visitor's folder for `size` more bytes while they are written."""
        size = max(size, 0)
        with self._lock:
            self._require_room(folder, size)
            self._reserved[folder] += size
        try:
            # Other accounts on the machine have no business with uploads.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            os.utime(folder)
            yield
        except OSError as error:
            remedy = f"Free some space in {self.folder}, or set BZSL_DATA_DIR to another folder."
            if self.quota:
                remedy = "Tell whoever runs this server."
            raise InputError(f"Cannot keep your work: {error.strerror}. {remedy}") from None
        finally:
            used = UserStore(self, folder).size if self.quota else 0
            with self._lock:
                self._reserved -= Counter({folder: size})
                self._used[folder] = used

    def _require_room(self, folder: Path, size: int) -> None:
        """Raise InputError if `size` more bytes would pass either quota."""
        if not self.quota or not size:
            return
        own = self._used.get(folder, 0) + self._reserved[folder]
        if own + size > self.quota.visitor_mb * MB:
            raise InputError(
                f"This server keeps {self.quota.visitor_mb:,g} MB for each visitor. You have "
                f"{own / MB:,.1f} MB, and this needs {size / MB:,.1f} MB more. Delete something "
                "under Data, Kept work, or run bzsl on your own machine."
            )
        if sum(self._used.values()) + self._reserved.total() + size > self.quota.total_mb * MB:
            raise InputError(
                f"The {self.quota.total_mb:,g} MB that this server keeps for all its visitors has "
                "no room for this. Delete something under Data, Kept work, or tell whoever runs it."
            )

    def _user_stores(self) -> list[UserStore]:
        """Every visitor's store on the disk."""
        folders = self.folder.glob("*") if self.quota else [self.folder]
        return [UserStore(self, folder) for folder in folders]

    def _expire(self) -> None:
        """Delete the work of visitors who have not been back in time."""
        if not self.quota:
            return
        oldest = time.time() - self.quota.days * _DAY_SECONDS
        for user in self._user_stores():
            with suppress(OSError):
                if user.folder.stat().st_mtime < oldest:
                    shutil.rmtree(user.folder)
                    with self._lock:
                        self._used.pop(user.folder, None)


def _remove_if_abandoned(path: Path) -> None:
    """Delete a file or folder that nothing has written to for an hour."""
    with suppress(OSError):
        if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _read(path: Path) -> dict[str, Any]:
    """A record, or an empty one if it is absent, damaged or of another version."""
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        return record if record["version"] == FORMAT_VERSION else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _scratch_beside(path: Path) -> Path:
    """A fresh name that no reader looks at."""
    return path.with_name(f".{uuid.uuid4().hex}.part")


def _write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` appear at once, with all its files on the disk."""
    scratch = _scratch_beside(folder)
    scratch.mkdir()
    try:
        for name, content in files.items():
            try:
                file = (scratch / name).open("wb")
            except (OSError, ValueError):
                raise InputError(f"Cannot store {name[:80]!r}. Give it a plainer name.") from None
            with file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
