"""A folder of named JSON values and named sets of files, each written whole or not at all.

    SLOT.json          {"version": 1, "name": ..., "value": ...}, where SLOT is a hash of the name
    SLOT-HASH/         a set of files. Its SLOT.json has "folder" and "files" in place of "value".

A set's folder is complete before its record names it, and is never changed afterwards.
"""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

from bzsl_core import InputError
from bzsl_core.support import written_atomically

FORMAT_VERSION = 1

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
    """What one visitor keeps about one data set. Nothing is held in memory.

    `about` says whose drawer it is. It becomes the value "about" with the first write.
    """

    def __init__(self, folder: Path, room: Room, about: object = None) -> None:
        self.folder = folder
        self._room = room
        self._about = about

    @property
    def size(self) -> int:
        """In bytes."""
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

    def put_files(self, name: str, files: Mapping[str, bytes], freed: int = 0) -> tuple[Path, ...]:
        """Keep a set of files in place of any older set of this name, and return their paths.

        `freed` is the bytes that the caller is about to delete elsewhere in exchange.
        """
        files = {plain_name(file): content for file, content in files.items()}
        identity = repr([(file, content_hash({file: content})) for file, content in files.items()])
        folder = self.folder / f"{short_hash(name)}-{short_hash(identity)[:16]}"
        size = sum(max(len(content), _BLOCK_BYTES) for content in files.values())
        with self._room(size - size_of(self.files(name)) - freed):
            self._begin()
            if not folder.is_dir():
                _write_folder(folder, files)
            self._write_record(name, {"folder": folder.name, "files": list(files)})
            self._remove_folders(name, but=folder)
        return self.files(name)

    def remove(self, name: str) -> None:
        """Delete a value or a set of files, if it is there."""
        with self._room(0):
            self._record(name).unlink(missing_ok=True)
            self._remove_folders(name)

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
                remove_if_abandoned(path)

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

    def _remove_folders(self, name: str, but: Path | None = None) -> None:
        """Delete the folders that have held this name's files."""
        for folder in set(self.folder.glob(f"{short_hash(name)}-*")) - {but}:
            shutil.rmtree(folder.rename(_scratch_beside(folder)), ignore_errors=True)


def remove_if_abandoned(path: Path) -> None:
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
