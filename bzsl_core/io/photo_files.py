"""The files in a folder or a zip of photos. A zip is read in place, and never unpacked."""

import io
import os
import posixpath
import unicodedata
import zipfile
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ..data.examples import Unusable
from ..support.errors import InputError
from ..support.files import reading
from . import limits

_READ = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff")
# Phones write these. They count as photos, so that the user hears why they cannot be used.
PHOTO_SUFFIXES = (*_READ, ".heic", ".heif", ".avif")
MAX_FILES = 200_000
MAX_PHOTO_BYTES = 100 * 2**20

_DEEPEST = 32
_LITTER = ("thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r")
_TOO_LARGE = f"it is larger than {MAX_PHOTO_BYTES // 2**20} MB"


def is_photo(name: str) -> bool:
    """Whether a file name or path has a photo's ending."""
    return name.strip().lower().endswith(PHOTO_SUFFIXES)


def plain(name: str) -> str:
    """A path with forward slashes, and no `.` or inner `..`."""
    return posixpath.normpath(name.replace("\\", "/"))


def leaves_folder(name: str) -> bool:
    """Whether a path, on any system, points outside the folder that it is read from."""
    path = plain(name)
    return bool(PureWindowsPath(path).anchor) or path.split("/")[0] == ".."


class Listing(NamedTuple):
    """Sorted relative paths. A zip need not list the folders that its files imply."""

    files: list[str]
    folders: list[str]


class Folder:
    """Files under a folder, by their relative paths."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def listing(self) -> Listing:
        """Every file and folder that a person would see. Links are followed, but not in circles."""
        files: list[str] = []
        folders: list[str] = []
        for folder, subfolders, names in os.walk(self._path, followlinks=True):
            here, real = Path(folder).relative_to(self._path), Path(folder).resolve()
            subfolders[:] = [
                name
                for name in subfolders
                if not is_litter(name) and len(here.parts) < _DEEPEST
                if not real.is_relative_to((real / name).resolve())
            ]
            files += [(here / name).as_posix() for name in names if not is_litter(name)]
            folders += [(here / name).as_posix() for name in subfolders]
            limits.require_at_most(len(files) + len(folders), MAX_FILES, "files", self._path.name)
        return Listing(sorted(files), sorted(folders))

    def read(self, name: str) -> bytes:
        """A file's content, or Unusable with the reason."""
        path = self._path / plain(name)
        try:
            if not path.is_file():
                raise Unusable("there is no such file")
            if path.stat().st_size > MAX_PHOTO_BYTES:
                raise Unusable(_TOO_LARGE)
            return path.read_bytes()
        except OSError as error:
            raise Unusable(f"it cannot be opened: {error.strerror}") from None


class _ClosedFile(io.RawIOBase):
    """A file that is open only during each read, since Windows cannot delete an open file."""

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        start = (0, self._position, self._path.stat().st_size)[whence]
        if start + offset < 0:
            raise OSError("The position is before the start of the file.")
        self._position = start + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._path.open("rb") as file:
            file.seek(self._position)
            count = file.readinto(buffer)
        self._position += count
        return count


class Archive:
    """Files in a zip, by their paths inside it. No path can lead out of it."""

    def __init__(self, path: Path) -> None:
        with reading(path, "a zip archive"):
            try:  # macOS and Linux write UTF-8 names without saying so.
                self._zip = zipfile.ZipFile(_ClosedFile(path), metadata_encoding="utf-8")
            except UnicodeDecodeError:
                self._zip = zipfile.ZipFile(_ClosedFile(path))
        members = [member for member in self._zip.infolist() if not member.is_dir()]
        self._members = {_key(m.filename): m for m in members if _is_visible(_key(m.filename))}
        limits.require_at_most(len(self._members), MAX_FILES, "files", path.name)
        size = sum(member.file_size for member in members)
        limits.require_at_most(size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", path.name)

    def listing(self) -> Listing:
        """Every file and folder that a person would see."""
        folders = [_key(member.filename) for member in self._zip.infolist() if member.is_dir()]
        return Listing(sorted(self._members), sorted(filter(_is_visible, folders)))

    def read(self, name: str) -> bytes:
        """A file's content, or Unusable with the reason."""
        member = self._members.get(_key(name))
        if member is None:
            raise Unusable("there is no such file")
        if member.file_size > MAX_PHOTO_BYTES:
            raise Unusable(_TOO_LARGE)
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)  # A header may understate the size.
        except Exception as error:  # Each compression method fails in its own way.
            raise Unusable("it is damaged or locked in the zip") from error


def files_in(path: Path) -> Folder | Archive:
    """The files in a folder or a zip."""
    if path.is_dir():
        return Folder(path)
    if not path.exists():
        raise InputError(f"There is no file or folder at {path}. Check the path.")
    return Archive(path)


def _key(name: str) -> str:
    """A path in a zip, spelt one way."""
    return unicodedata.normalize("NFC", plain(name)).lstrip("/")


def _is_visible(path: str) -> bool:
    """Whether a path in a zip stays inside it, and has no part that is litter."""
    return not leaves_folder(path) and not any(map(is_litter, path.split("/")))


def is_litter(name: str) -> bool:
    """Whether a file or folder is hidden, or was left by the operating system."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER
