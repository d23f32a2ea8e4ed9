"""The photos or texts behind a data set's rows. Both kinds fit `data.Examples`."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from ..encoders import pictures
from ..support.cache import ByteCache
from ..support.errors import InputError
from .photo_files import Archive, Folder, files_in, plain

_THUMBNAIL_BYTES = 32 * 2**20


@dataclass(frozen=True, eq=False)
class Texts:
    """One text a row."""

    texts: tuple[str, ...]

    @property
    def kind(self) -> Literal["text"]:
        """What the examples are."""
        return "text"

    def __len__(self) -> int:
        return len(self.texts)

    def text(self, row: int) -> str:
        """A row's text."""
        return self.texts[row]

    def thumbnail(self, row: int, size: int) -> bytes:
        """Texts have no pictures."""
        raise InputError("These examples are texts, which have no thumbnails. Use `text`.")


@dataclass(frozen=True, eq=False)
class Photos:
    """One photo a row. Each stays in its file until it is asked for."""

    root: Path  # a folder or a zip
    names: tuple[str, ...]  # paths, from `start`
    start: str = ""  # a folder inside the root

    def __post_init__(self) -> None:
        # The photos must still be found after the working folder has changed.
        object.__setattr__(self, "root", self.root.absolute())

    @property
    def kind(self) -> Literal["photo"]:
        """What the examples are."""
        return "photo"

    def __len__(self) -> int:
        return len(self.names)

    def text(self, row: int) -> str:
        """A photo's path, as its folder or table gives it."""
        return self.names[row]

    def content(self, row: int) -> bytes:
        """A photo's file, or an InputError with the reason why it cannot be read."""
        return self._files.read(posixpath.join(self.start, plain(self.names[row])))

    def thumbnail(self, row: int, size: int) -> bytes:
        """A photo as a JPEG, at most `size` pixels on its longer side."""

        def make() -> memoryview:
            """The thumbnail, as a value whose size the cache can count."""
            return memoryview(pictures.thumbnail(self.content(row), size))

        try:
            return bytes(self._thumbnails.get((row, size), make))
        except InputError as reason:
            raise InputError(f"Cannot show {self.names[row]}: {reason}") from None

    def take(self, rows: slice | Sequence[int]) -> Self:
        """Some of the photos."""
        names = self.names[rows] if isinstance(rows, slice) else [self.names[row] for row in rows]
        return type(self)(self.root, tuple(names), self.start)

    def inside(self, archive: Path, unpacked: Path) -> Self:
        """The same photos in a zip, given the folder that the zip's tables were unpacked to."""
        return type(self)(archive, self.names, self.root.relative_to(unpacked).as_posix())

    @cached_property
    def _files(self) -> Folder | Archive:
        """The open folder or zip."""
        return files_in(self.root)

    @cached_property
    def _thumbnails(self) -> ByteCache:
        """The thumbnails that were shown last."""
        return ByteCache(_THUMBNAIL_BYTES)

    def __reduce__(self) -> tuple[type[Self], tuple[Path, tuple[str, ...], str]]:
        """A copy opens the files for itself."""
        return type(self), (self.root, self.names, self.start)
