"""Work out which files make up a data set, and hand them to their reader."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..data import names
from ..support.errors import InputError
from ..support.files import reading
from . import limits
from .draft import Draft
from .grid import TABLE_SUFFIXES, sheet_names
from .npz import read_npz_dataset
from .tables import read_tables
from .xlsa17 import FEATURES_FILE, NAME_FILES, SPLITS_FILE, read_xlsa17

IMAGENET_SPLITS = "ImageNet_splits.mat"
_DEEPEST = 4
_LAYOUTS = (
    f"A data set is samples.* with attributes.* (CSV, TSV, xlsx or Parquet), one .npz file, or "
    f"{FEATURES_FILE} with {SPLITS_FILE}."
)


def read_paths(paths: Sequence[Path], attributes: Path | None, fill_gaps: bool) -> Draft:
    """`attributes` is the table to use if the samples come without one."""
    if len(paths) > 1:
        return _read_files(list(paths), attributes, fill_gaps, "The files given")
    path = paths[0]
    if path.is_dir():
        return _read_folder(path, attributes, fill_gaps, str(path))
    if path.suffix.lower() == ".zip":
        with TemporaryDirectory() as folder:
            with reading(path, "a zip archive"), zipfile.ZipFile(path) as archive:
                limits.check_archive(archive.infolist(), path.name)
                archive.extractall(folder)  # zipfile keeps every member inside the folder.
            draft = _read_folder(Path(folder), attributes, fill_gaps, path.name)
        draft.files = [path]
        return draft
    return _read_files([path, *_companions(path, attributes)], attributes, fill_gaps, path.name)


def _companions(path: Path, attributes: Path | None) -> list[Path]:
    """The other half of a data set that was named by one of its files."""
    if path.suffix.lower() == ".mat":
        wanted = FEATURES_FILE if path.name.lower() == SPLITS_FILE else SPLITS_FILE
        return [file for file in _visible(path.parent) if file.name.lower() == wanted]
    if not _is_table(path) or attributes or _holds_both_tables(path):
        return []
    wanted = "samples" if path.stem.lower() == "attributes" else "attributes"
    found = [f for f in _visible(path.parent) if _is_table(f) and f.stem.lower() == wanted]
    return [file for file in found if file.suffix == path.suffix] or found


def _visible(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot open {folder}: {error.strerror}. Check the path.") from None
    return [entry for entry in entries if not entry.name.startswith((".", "__MACOSX", "~$"))]


def _read_folder(folder: Path, attributes: Path | None, fill_gaps: bool, label: str) -> Draft:
    """Descend through wrapper folders, as archives often have."""
    for _ in range(_DEEPEST):
        entries = _visible(folder)
        files = [entry for entry in entries if entry.is_file() and _is_data(entry)]
        folders = [entry for entry in entries if entry.is_dir()]
        if files or not folders:
            break
        if len(folders) > 1:
            raise InputError(
                f"{label} holds several folders ({names.listed([f.name for f in folders], 6)}) "
                "and no data files of its own. Choose the folder of one data set."
            )
        folder = folders[0]
    return _read_files(files, attributes, fill_gaps, label)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def _is_data(path: Path) -> bool:
    if path.suffix.lower() == ".txt":
        return path.stem.lower() in ("samples", "attributes")
    return _is_table(path) or path.suffix.lower() in (".mat", ".npz")


def _holds_both_tables(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx" and {"samples", "attributes"} <= set(sheet_names(path))


def _read_files(files: list[Path], attributes: Path | None, fill_gaps: bool, label: str) -> Draft:
    if any(file.name == IMAGENET_SPLITS for file in files):
        raise InputError(
            f"{label} is in the ImageNet layout, which is too large to load. Run `bzsl eval` on "
            "it, and open the result on the Compare page."
        )
    matlab = [file for file in files if file.suffix.lower() == ".mat"]
    if pair := _pair(matlab, "res101", "att_splits", ("att", "split")):
        return read_xlsa17(*pair, fill_gaps)
    tables = [
        file for file in files if _is_table(file) and not (matlab and file.name in NAME_FILES)
    ]
    if pair := _pair(tables, "samples", "attributes", ("attr", "class")):
        return read_tables(*pair, fill_gaps)
    archives = [file for file in files if file.suffix.lower() == ".npz"]
    if len(archives) == 1:
        return read_npz_dataset(archives[0], fill_gaps)
    if len(tables) == 1 and _holds_both_tables(tables[0]):
        return read_tables(tables[0], tables[0], fill_gaps)
    if len(tables) == 1 and attributes:
        return read_tables(tables[0], attributes, fill_gaps)
    found = names.listed([file.name for file in files], 8) or "no data files"
    raise InputError(f"{label}: found {found}, which is not one complete data set. {_LAYOUTS}")


def _pair(
    files: list[Path], first: str, second: str, hints: tuple[str, ...]
) -> tuple[Path, Path] | None:
    """The two files with the standard names; failing that, just two files, in either order."""
    firsts, seconds = ([f for f in files if f.stem.lower() == stem] for stem in (first, second))
    if len(firsts) == len(seconds) == 1:
        return firsts[0], seconds[0]
    if len(files) != 2 or len(firsts) == 2 or len(seconds) == 2:
        return None
    ordered = sorted(files, key=lambda file: [hint in file.stem.lower() for hint in hints])
    return ordered[0], ordered[1]
