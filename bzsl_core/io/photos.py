"""A data set as a folder or zip with one subfolder of photos a class."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np

from ..data import names
from ..encoders.pictures import Unusable
from ..support.errors import InputError
from ..support.types import Bools
from .examples import Photos
from .photo_files import Listing, files_in, is_photo

_TRAIN = ("train", "training", "trainval", "val", "valid", "validation")
_TEST = ("test", "testing", "test seen", "test unseen")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
_ARRAYS = (".mat", ".npz")

Parts = tuple[str, ...]  # a relative path, folder by folder


@dataclass(frozen=True)
class PhotoFolder:
    """What the folders say: each photo's class, and perhaps its split."""

    photos: Photos
    labels: list[str]
    is_test: Bools | None
    empty_classes: list[str]  # folders with no photo, beside those of the other classes
    tables: list[str]  # table files beside or above the classes' folders
    notices: list[str]

    @property
    def ids(self) -> tuple[str, ...]:
        """Each photo's path, from the folder that holds the classes or the splits."""
        return self.photos.names

    @contextmanager
    def unpacked_tables(self) -> Iterator[list[Path]]:
        """The tables as files on the disk, for as long as the block lasts."""
        root = self.photos.root
        if root.is_dir():
            yield [root / name for name in self.tables]
            return
        files = files_in(root)
        with TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in self.tables]
            for name, path in zip(self.tables, paths, strict=True):
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(files.read(name))
                except (Unusable, OSError) as reason:
                    raise InputError(f"Cannot read {name}: {reason}. Zip it again.") from None
            yield paths


def find_photos(path: Path) -> PhotoFolder | None:
    """The photos in a folder or zip, or None if it is not arranged as classes of photos."""
    if path.is_dir():
        # A benchmark's folder may be far too large to list.
        if any(_is_data_set(entry.name) for entry in path.glob("*")):
            return None
    elif path.suffix.lower() != ".zip":
        return None
    listing = files_in(path).listing()
    files = [tuple(name.split("/")) for name in listing.files]
    top = _top(files)
    above = [parts for parts in files if parts[:-1] == top[: len(parts) - 1]]
    if any(_is_data_set(parts[-1]) for parts in above):
        return None
    within = [parts[len(top) :] for parts in files if parts[: len(top)] == top]
    splits = _splits({parts[0] for parts in within if len(parts) > 1 and is_photo(parts[-1])})
    depth = 1 if splits else 0
    in_classes = [p for p in within if len(p) > depth + 1 and (not splits or p[0] in splits)]
    rows = [parts for parts in in_classes if is_photo(parts[-1])]
    is_test = np.array([splits.get(parts[0], False) for parts in rows], dtype=bool)
    labels = _labels([parts[depth] for parts in rows], is_test)
    if len(set(labels)) < 2:
        return None

    notices = []
    used = {(*top, *parts) for parts in rows}
    if stray := [parts for parts in files if is_photo(parts[-1]) and parts not in used]:
        notices.append(_left_out(stray, "photos outside any class's folder"))
    if others := [parts for parts in in_classes if not is_photo(parts[-1])]:
        notices.append(_left_out(others, "files that are not photos"))
    empty = _empty_folders(listing, [(*top, split) for split in splits] or [top])
    return PhotoFolder(
        photos=Photos(path, tuple("/".join(parts) for parts in rows), "/".join(top)),
        labels=labels,
        is_test=is_test if is_test.any() else None,
        empty_classes=_not_among(empty, labels),
        tables=["/".join(parts) for parts in above if parts[-1].lower().endswith(_TABLES)],
        notices=notices,
    )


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


def _is_data_set(name: str) -> bool:
    """Whether a file holds the rows of a data set, so that any photos beside it are not those."""
    path = PurePosixPath(name.lower())
    is_samples = path.stem == "samples" and path.suffix in (*_TABLES, ".txt")
    return not name.startswith(".") and (is_samples or path.suffix in _ARRAYS)


def _top(files: list[Parts]) -> Parts:
    """The first folder in which the photos branch out, below any that only wrap it."""
    folders = {parts[:-1] for parts in files if is_photo(parts[-1])}
    top: Parts = ()
    while len(below := {f[len(top)] for f in folders if len(f) > len(top)}) == 1:
        top = (*top, below.pop())
    return top


def _splits(folders: set[str]) -> dict[str, bool]:
    """For folders such as train and test, whether each is for testing. Empty for classes."""
    found = {name: names.loose(name) in _TEST for name in folders if _is_split(name)}
    # One folder named "train" among others is a class of vehicles.
    return found if len(found) > 1 else {}


def _is_split(folder: str) -> bool:
    """Whether a folder's name is that of a split."""
    return names.loose(folder) in (*_TRAIN, *_TEST)


def _labels(folders: list[str], is_test: Bools) -> list[str]:
    """Each photo's class. A test folder may spell its name a little unlike the training folder."""
    spelt = [unicodedata.normalize("NFC", folder).strip() for folder in folders]
    known = sorted({name for name, test in zip(spelt, is_test, strict=True) if not test})
    found = names.positions(spelt, known)
    return [name if at < 0 else known[at] for name, at in zip(spelt, found, strict=True)]


def _empty_folders(listing: Listing, parents: list[Parts]) -> list[str]:
    """The names of the folders that hold no file, directly inside any of `parents`."""
    occupied = {parent for file in listing.files for parent in PurePosixPath(file).parents}
    empty = [folder for folder in map(PurePosixPath, listing.folders) if folder not in occupied]
    return [folder.name for folder in empty if folder.parent.parts in parents]


def _not_among(folders: list[str], labels: list[str]) -> list[str]:
    """The distinct folder names that are no spelling of a class with photos."""
    taken = set(map(names.loose, set(labels)))
    return sorted({folder for folder in folders if names.loose(folder) not in taken})


def _left_out(files: list[Parts], what: str) -> str:
    """A notice that counts some files and names the first."""
    return f"Left out {what} ({len(files):,}): {names.listed(['/'.join(f) for f in files], 5)}."
