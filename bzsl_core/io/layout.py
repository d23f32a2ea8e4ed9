"""The files behind a path: a folder's, a zip's, or those that belong beside a single file."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ..data import names
from ..support.errors import InputError
from ..support.files import reading
from . import limits, vocabulary
from .formats import ARRAY_SUFFIXES, TABLE_SUFFIXES
from .photo_files import is_photo
from .photos import PhotoFolder, find_photos

FEATURES_FILE, SPLITS_FILE = "res101.mat", "att_splits.mat"
NAME_FILES = ("predicates.txt", "attributes.txt")
IMAGENET_SPLITS = "ImageNet_splits.mat"

_DEEPEST = 4
_PART_FOLDERS = ("attributes", "features")  # as in the archives of CUB and AwA2
_OTHER_FORMATS = (
    ".xls",
    ".ods",
    ".gz",
    ".json",
    ".jsonl",
    ".pkl",
    ".pickle",
    ".pt",
    ".rds",
    ".rdata",
)
# The roles of files that add a split to a pair of tables, and of those that may add more.
_SPLIT_ROLES = re.compile(r"split|role|is-.*|.*-classes|.*-rows")
_LIST_ROLES = ("class-names", "attribute-names", "features")
# "1 has_bill_shape::dagger" or "furry", where a table would have a header or numbers.
_LISTED_NAME = re.compile(rb"\s*(1\s+[^\s\d.+-][^\t;|]*|[^\s,;|]+)\s*")


@dataclass
class SourceFiles:
    """The files that may hold one data set."""

    label: str  # for messages
    files: list[Path]
    beside: list[Path] = field(default_factory=list)  # not named by the user; used only if needed
    unreadable: list[str] = field(default_factory=list)  # data files in other formats
    photos: PhotoFolder | None = None
    unpacked: dict[Path, Path] = field(default_factory=dict)  # a temporary folder, and its zip
    role: str | None = None  # of every file, if the way in which it was given says so

    def role_by_name(self, file: Path) -> str | None:
        """The role that a file's name suggests. CUB's attributes.txt lists only their names."""
        if self.role:
            return self.role
        if file.name.lower() == "attributes.txt":
            with reading(file, "a table"), file.open("rb") as lines:
                is_list = _LISTED_NAME.fullmatch(lines.readline(1000))
            others = [each for each in (*self.files, *self.beside) if each != file]
            if any(each.suffix.lower() == ".mat" for each in others) or (
                is_list and len(others) > 1
            ):
                return "attribute-names"
        return vocabulary.role_by_name(file.stem)

    def origin(self, file: Path) -> Path:
        """The file on the user's disk that a file was read from: itself, or its zip."""
        zips = (archive for folder, archive in self.unpacked.items() if file.is_relative_to(folder))
        return next(zips, file)


@contextmanager
def opened(paths: Sequence[Path]) -> Iterator[SourceFiles]:
    """The files behind some paths. Zips are unpacked for as long as the block lasts."""
    source = SourceFiles(str(paths[0]) if len(paths) == 1 else "The files given", [])
    with ExitStack() as stack:
        for path in paths:
            is_zip = path.suffix.lower() == ".zip" and not path.is_dir()
            if not (is_zip or path.is_dir()):
                source.files.append(path)
                continue
            folder = path
            if is_zip:
                folder = Path(stack.enter_context(TemporaryDirectory()))
                _unpack(path, folder)
                source.unpacked[folder] = path
            _add_folder(source, folder, path)
        if len(paths) == 1 and not paths[0].is_dir():
            source.label = paths[0].name
        if any(file.name == IMAGENET_SPLITS for file in source.files):
            raise InputError(
                f"{source.label} is in the ImageNet layout, which is too large to load. Run `bzsl "
                "eval` on it, and open the result on the Compare page."
            )
        if source.files == list(paths):
            source.beside = _files_beside(paths)
        yield source


def _unpack(path: Path, folder: Path) -> None:
    """Unpack all but the photos, which are read straight from the zip."""
    with reading(path, "a zip archive"), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not is_photo(member.filename)]
        limits.check_archive([member for member in members if not member.is_dir()], path.name)
        for member in members:
            if not member.is_dir():
                archive.extract(member, folder)  # zipfile keeps every member inside the folder.


def _add_folder(source: SourceFiles, folder: Path, origin: Path) -> None:
    """Add a folder's data files, below any folders that only wrap them, as archives often have."""
    photos = find_photos(origin)
    source.photos = source.photos or photos
    source.files += [folder / name for name in photos.tables] if photos else []
    for _ in range(_DEEPEST):
        entries = _visible(folder)
        folders = [entry for entry in entries if entry.is_dir()]
        files = list(filter(_is_data, entries))
        # A text file with no telling name may be a note beside the folder that holds the data.
        is_note = [
            f.suffix.lower() == ".txt" and not vocabulary.role_by_name(f.stem) for f in files
        ]
        is_wrapper = len(folders) == 1 and (not files or _holds_data(folders[0]))
        if not all(is_note) or not folders or (not is_wrapper and (files or photos)):
            break
        if not is_wrapper:
            raise InputError(
                f"{origin.name} holds several folders "
                f"({names.listed([each.name for each in folders], 6)}) and no data files of its "
                "own. Choose the folder of one data set."
            )
        folder = folders[0]
    source.files += [file for file in files if file not in source.files]
    source.unreadable += [file.name for file in entries if file.suffix.lower() in _OTHER_FORMATS]
    for part in folders:
        if part.name.lower() in _PART_FOLDERS:
            below = sorted([*part.glob("*.txt"), *part.glob("*/*.txt")])
            source.files += [file for file in below if vocabulary.role_by_name(file.stem)]


def _visible(folder: Path) -> list[Path]:
    """A folder's entries, without those that systems and office programs leave there."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot open {folder}: {error.strerror}. Check the path.") from None
    return [entry for entry in entries if not entry.name.startswith((".", "__MACOSX", "~$"))]


def _is_data(path: Path) -> bool:
    """Whether a path is a file in a format that bzsl reads, and not a note to its reader."""
    is_known = path.suffix.lower() in (*TABLE_SUFFIXES, *ARRAY_SUFFIXES) and path.is_file()
    return is_known and vocabulary.role_by_name(path.stem) != "ignored"


def _files_beside(paths: Sequence[Path]) -> list[Path]:
    """The files beside those named, whose names say that they are other parts of the data set."""
    first = paths[0]
    is_matlab = any(path.suffix.lower() == ".mat" for path in paths)
    if len(paths) > 1 and not is_matlab:
        return []
    others = [file for file in _visible(first.parent) if _is_data(file) and file not in paths]
    if is_matlab or first.suffix.lower() in (".npz", ".h5", ".hdf5"):
        partner = FEATURES_FILE if first.name.lower() == SPLITS_FILE else SPLITS_FILE
        wanted = (*NAME_FILES, partner) if len(paths) == 1 else NAME_FILES
        return [file for file in others if is_matlab and file.name.lower() in wanted]
    own_role = vocabulary.role_by_name(first.stem)
    found: dict[str, Path] = {}
    for file in sorted(others, key=lambda file: file.suffix != first.suffix):
        if _belongs_with(own_role, first, file):
            found.setdefault(file.stem.lower(), file)
    return list(found.values())


def _belongs_with(own_role: str | None, named: Path, file: Path) -> bool:
    """Whether a file's name makes it a part of the data set that another file was named for."""
    role = vocabulary.role_by_name(file.stem)
    if role is None or file.suffix.lower() in (".mat", ".npz", ".h5", ".hdf5"):
        return False
    if role in ("train", "test"):
        is_same_subject = vocabulary.subject_of(file.stem) == vocabulary.subject_of(named.stem)
        return own_role == "attributes" or (own_role in ("train", "test") and is_same_subject)
    if role == "samples":
        return own_role == "attributes"
    return role != own_role or role.startswith(("train-", "test-"))


def standard_files(source: SourceFiles) -> list[Path]:
    """The files that may be needed: a pair with the standard names and its lists, or else all."""
    files = [*source.files, *source.beside]
    roles = {file: source.role_by_name(file) for file in files}
    pair = [file for file in files if file.name.lower() in (FEATURES_FILE, SPLITS_FILE)]
    if len(pair) == 2:
        return [*pair, *(file for file in files if roles[file] == "attribute-names")]
    tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES]
    pair = [
        file for file in tables if file.stem.lower() == roles[file] in ("samples", "attributes")
    ]
    if len({roles[file] for file in pair}) < 2:
        return files

    def may_add(file: Path) -> bool:
        """Whether a file could hold a part that the pair lacks."""
        suffix = file.suffix.lower()
        if suffix == ".npy" or (suffix == ".txt" and roles[file] in _LIST_ROLES):
            return True
        return file in tables and bool(_SPLIT_ROLES.fullmatch(roles[file] or ""))

    return [file for file in files if file in pair or may_add(file)]


def _holds_data(folder: Path) -> bool:
    """Whether a folder has data files or subfolders, and so could be a data set."""
    return any(entry.is_dir() or _is_data(entry) for entry in _visible(folder))


def is_named_as_data(folder: Path) -> bool:
    """Whether the names in a folder alone show that it is meant as a data set."""
    files = filter(_is_data, _visible(folder))
    return any(
        file.suffix.lower() == ".mat" or vocabulary.role_by_name(file.stem) for file in files
    )
