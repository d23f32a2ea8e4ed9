"""The photos or texts behind a data set's rows. Both kinds fit `data.Examples`."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from ..support.cache import ByteCache
from ..support.errors import InputError
from .photo_files import Archive, Folder, files_in, is_photo, plain

_THUMBNAIL_BYTES = 32 * 2**20


@dataclass(frozen=True, eq=False)
class Texts:
    """One text a row."""

    kind: ClassVar[Literal["text"]] = "text"
    texts: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.texts)

    def text(self, row: int) -> str:
        """A row's text."""
        return self.texts[row]

    def take(self, rows: Sequence[int]) -> Self:
        """Some of the texts."""
        return type(self)(tuple(self.texts[row] for row in rows))

    def thumbnail(self, row: int, size: int) -> bytes:
        """Texts have no pictures."""
        raise InputError("These examples are texts, which have no thumbnails. Use `text`.")


@dataclass(frozen=True, eq=False)
class Photos:
    """One photo a row. Each stays in its file until it is asked for."""

    kind: ClassVar[Literal["photo"]] = "photo"
    root: Path  # a folder or a zip
    names: tuple[str, ...]  # paths, from `start`
    start: str = ""  # a folder inside the root
    stored: Any = None  # an Arrow column with the photos' bytes, if a table holds them itself
    bit_depth: int = 0  # at which those of 16 bits a colour are shown; with 0, each at its own

    def __post_init__(self) -> None:
        # The photos must still be found after the working folder has changed.
        object.__setattr__(self, "root", self.root.absolute())

    def __len__(self) -> int:
        return len(self.names)

    @property
    def are_all_stored(self) -> bool:
        """Whether a table holds every photo itself, so that no path is followed."""
        return self.stored is not None and not self.stored.null_count

    def text(self, row: int) -> str:
        """A photo's path, as its folder or table gives it."""
        return self.names[row]

    def content(self, row: int) -> bytes:
        """A photo's file, or an InputError with the reason why it cannot be read."""
        if self.stored is not None and self.stored[row].is_valid:
            return self.stored[row].as_py()
        return self._files.read(posixpath.join(self.start, plain(self.names[row])))

    def thumbnail(self, row: int, size: int) -> bytes:
        """A photo as a JPEG, at most `size` pixels on its longer side."""
        from ..encoders import pictures

        def make() -> memoryview:
            # The cache can count the size of a memoryview.
            return memoryview(pictures.thumbnail(self.content(row), size, self.bit_depth))

        try:
            return bytes(self._thumbnails.get((row, size), make))
        except InputError as reason:
            raise InputError(f"Cannot show {self.names[row]}: {reason}") from None

    def take(self, rows: Sequence[int]) -> Self:
        """Some of the photos."""
        stored = None if self.stored is None else self.stored.take(list(rows))
        return replace(self, names=tuple(self.names[row] for row in rows), stored=stored)

    @cached_property
    def _files(self) -> Folder | Archive:
        return files_in(self.root)

    @cached_property
    def _thumbnails(self) -> ByteCache:
        return ByteCache(_THUMBNAIL_BYTES)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        """A copy opens the files for itself."""
        return type(self), (self.root, self.names, self.start, self.stored, self.bit_depth)


def list_photos(source: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]) -> Photos:
    """Every photo in a folder or zip, however it is arranged; or one file; or several."""
    if not isinstance(source, str | os.PathLike):
        # Names are shown, so they leave out the folder that all the files share.
        files = [Path(file).absolute() for file in source]
        shared = Path(os.path.commonpath([file.parent for file in files])) if files else Path()
        return Photos(shared, tuple(file.relative_to(shared).as_posix() for file in files))
    path = Path(source)
    if is_photo(path.name) and not path.is_dir():
        return Photos(path.parent, (path.name,))
    found = tuple(filter(is_photo, files_in(path).listing().files))
    if not found:
        raise InputError(f"{path.name} holds no photos. Give JPEG, PNG or WebP files.")
    return Photos(path, found)
