"""Step 1, Scan: the files behind some paths, and the tables, arrays and photos in them.

It gives nothing a role. A file is opened when a later step first asks about it, and read once.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ..data import names
from ..support.errors import InputError
from ..support.files import reading
from . import formats, limits
from . import vocabulary as known
from .formats.cell_table import Address, CellTable, from_rows, joined
from .formats.header import Grid
from .formats.named_array import NamedArray, StoredArray
from .formats.text import Decoding, has_named_columns, read_lines
from .photo_files import Listing, files_in, is_litter, is_photo, leaves_folder, plain

FEATURES_FILE, SPLITS_FILE = "res101.mat", "att_splits.mat"
NAME_FILES = ("predicates.txt", "attributes.txt")
IMAGENET_SPLITS = "ImageNet_splits.mat"
#: The arrays that only `bzsl embed` writes.
EMBEDDED_KEYS = ("about", "ids", "validation")

_DEEPEST = 4
_PART_FOLDERS = ("attributes", "features")  # as in the archives of CUB and AwA2
_LINES_AT_ONCE = 50_000

Steps = tuple[str, ...]  # a relative path, folder by folder


@dataclass(frozen=True, eq=False)
class File:
    """A file in a format that bzsl reads."""

    name: str  # in addresses and messages
    path: Path  # on the disk; for a zip's member, where it was unpacked
    given: Path | None  # the user's path that brought it, or None if it only lies beside that
    folder: str = ""  # the folder of a split that holds it, or `data`
    is_side: bool = False  # whether it was given as side information
    is_source: bool = True  # false if it was given only as that

    @cached_property
    def stem(self) -> str:
        """Its name without its ending."""
        return formats.split_name(self.path)[0]

    @cached_property
    def suffix(self) -> str:
        """The ending that tells its format."""
        return formats.split_name(self.path)[1]


@dataclass(frozen=True, eq=False)
class Item:
    """A table file, a sheet or an array."""

    address: Address
    file: File
    stored: StoredArray | None = None  # of an array
    has_class_header: bool = False  # of a sheet

    @property
    def name(self) -> str:
        """The name by which its role is set."""
        return ":".join(self.address)

    @property
    def own_name(self) -> str:
        """An array's key, or else the file's name without its ending."""
        return self.stored.key if self.stored and self.stored.key else self.file.stem

    @property
    def sheet(self) -> str | None:
        """Its title, if it is a sheet."""
        return self.address[1] if len(self.address) > 1 and not self.stored else None

    @property
    def shape(self) -> tuple[int, ...]:
        """An array's shape. A table's is not known before it is read."""
        return self.stored.shape if self.stored else ()

    @property
    def described(self) -> str:
        """Its name in a message, with an array's shape and type."""
        return f"{self.name} ({self.stored.summary})" if self.stored else self.name


@dataclass(eq=False)
class Tree:
    """A folder or zip. It is listed only if its photos matter, since it may be very large."""

    origin: Path
    folder: Path  # the same folder, or where all but the zip's photos were unpacked
    is_listed: bool = False

    @cached_property
    def listing(self) -> Listing:
        """All its files and folders."""
        self.is_listed = True
        return files_in(self.origin).listing()

    @cached_property
    def photos(self) -> list[Steps]:
        """The photos' paths."""
        return [tuple(name.split("/")) for name in self.listing.files if is_photo(name)]

    @cached_property
    def top(self) -> Steps:
        """The first folder in which the photos branch out, below any that only wrap it."""
        folders = {steps[:-1] for steps in self.photos}
        top: Steps = ()
        while len(below := {f[len(top)] for f in folders if len(f) > len(top)}) == 1:
            top = (*top, below.pop())
        return top

    @cached_property
    def below_top(self) -> list[Steps]:
        """The photos' paths from `top`. Step 0 is folder level 1."""
        depth = len(self.top)
        return [steps[depth:] for steps in self.photos if steps[:depth] == self.top]

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """The photos' paths under each file name, with its ending and without."""
        found: dict[str, list[str]] = {}
        for steps in self.photos:
            for name in (steps[-1], PurePosixPath(steps[-1]).stem):
                found.setdefault(name, []).append("/".join(steps))
        return found

    def has_photo(self, path: str) -> bool:
        """Whether some photo has the file name in which a path ends."""
        return plain(path).rpartition("/")[2] in self.by_name

    def locate(self, cell: str, start: str, split: str | None) -> str:
        """A photo's path from `start`: as written, or else that of the only photo that ends so."""
        path, name = plain(posixpath.join(start, plain(cell))), plain(cell).rpartition("/")[2]
        found = self.by_name.get(name, [])
        if path in found or leaves_folder(cell):
            return cell
        below = f"{posixpath.dirname(path)}/"
        found = [each for each in found if each.startswith(below)] or found
        if len(found) > 1:
            found = [f for f in found if split in map(known.split_named, f.split("/")[:-1])]
        return posixpath.relpath(found[0], start or ".") if len(found) == 1 else cell


class Scan:
    """The files of one source. With `stream`, a table is known by its first run of rows."""

    def __init__(self, label: str, decoding: Decoding, stream: bool = False) -> None:
        self.label, self.decoding, self.stream = label, decoding, stream
        self.files: list[File] = []
        self.side_files: list[File] = []  # those of `files` that are side information, in order
        self.trees: list[Tree] = []
        self.photos: Tree | None = None  # the tree whose photos may be the examples
        self.others: list[str] = []  # the names of the files and folders that hold no data
        #: The files of each numbered split, such as `split_2`, with the path that brought them.
        self.numbered_splits: dict[str, tuple[list[Path], Path]] = {}
        self.item_at: dict[Address, Item] = {}  # those that have been listed
        self.own_arrays: dict[File, dict[str, StoredArray]] = {}  # that only bzsl writes
        self.later_runs: dict[Item, Iterator[CellTable]] = {}  # that follow a stream's `table`
        self._paths: dict[Path, str] = {}
        self._grids: dict[Item, Grid | Iterator[CellTable]] = {}
        self._tables: dict[Item, CellTable] = {}
        self._arrays: dict[Item, NamedArray] = {}

    def add(self, path: Path, given: Path | None, folder: str = "") -> None:
        """Add a file under a name of its own, unless it is there."""
        if path not in self._paths:
            name = names.unused(f"{folder}/{path.name}".lstrip("/"), self._paths.values())
            self._paths[path] = name
            self.files.append(File(name, path, given, folder))

    def items(self, file: File) -> list[Item]:
        """Open a file, and list its table, sheets or arrays. A saved model has none."""
        if file.suffix in formats.ARRAY_SUFFIXES:
            stored = {array.key: array for array in formats.list_arrays(file.path)}
            is_model = "format_version" in stored and "labels" not in stored
            own = EMBEDDED_KEYS if "about" in stored else ()
            keys = [key for key in stored if is_model or key.startswith("bzsl_") or key in own]
            self.own_arrays[file] = {key: stored.pop(key) for key in keys}
            found = [Item((file.name, *filter(None, [k])), file, a) for k, a in stored.items()]
        elif file.suffix == ".xlsx":
            from .formats import workbook

            sheets = workbook.sheets(file.path).items()
            found = [Item((file.name, title), file, None, classed) for title, classed in sheets]
            if not found:
                raise InputError(f"{file.name} is empty. Give it a header and at least one row.")
        else:
            found = [Item((file.name,), file)]
        self.item_at |= {item.address: item for item in found}
        return found

    def grid(self, item: Item) -> Grid | Iterator[CellTable]:
        """A table as its format gives it: see `formats.open_table`."""
        if item not in self._grids:
            path = item.file.path
            self._grids[item] = formats.open_table(path, item.address, self.decoding, self.stream)
        return self._grids[item]

    def table(self, item: Item, has_header: bool) -> CellTable:
        """An item's cells."""
        if item not in self._tables:
            grid = self.grid(item)
            del self._grids[item]  # If reading it fails, a second try starts afresh.
            runs = self.later_runs[item] = grid.runs(has_header) if isinstance(grid, Grid) else grid
            self._tables[item] = next(runs) if self.stream else joined(runs)
        return self._tables[item]

    def array(self, item: Item) -> NamedArray:
        """An item that is an array."""
        assert item.stored is not None
        if item not in self._arrays:
            self._arrays[item] = item.stored.load()
        return self._arrays[item]

    def lines(self, item: Item) -> Iterator[tuple[int, str]]:
        """The lines of a text file that are not blank, with their numbers."""
        lines = enumerate(read_lines(item.file.path, self.decoding, self.stream), 1)
        return ((number, line.strip()) for number, line in lines if line.strip())

    def line_runs(self, item: Item) -> Iterator[CellTable]:
        """A text file as a table of one column, `text`."""
        lines = ((number, [line]) for number, line in self.lines(item))
        while run := list(islice(lines, _LINES_AT_ONCE if self.stream else None)):
            yield from_rows(item.address, ["text"], run)

    def is_list(self, item: Item) -> bool:
        """Whether an item is a text file with no named columns."""
        if item.file.suffix not in formats.TEXT_SUFFIXES:
            return False
        first = [line for _, line in islice(self.lines(item), 10)]
        return not has_named_columns(first, item.file.suffix)

    def is_table(self, item: Item) -> bool:
        """Whether an item is neither an array nor a list."""
        return not (item.stored or self.is_list(item))

    def tree_of(self, path: Path) -> Tree | None:
        """The folder or zip in which a path on the disk lies."""
        return next((tree for tree in self.trees if path.is_relative_to(tree.folder)), None)

    def origin(self, path: Path) -> Path:
        """The file on the user's disk that a path was read from: itself, or its zip."""
        tree = self.tree_of(path)
        return tree.origin if tree and tree.origin.is_file() else path

    def close(self) -> None:
        """Let go of the files that were only looked into."""
        self._grids.clear()
        self.later_runs.clear()


@contextmanager
def scanned(
    paths: Sequence[Path],
    decoding: Decoding,
    side_files: Sequence[Path] = (),
    alone: bool = False,
    stream: bool = False,
) -> Iterator[Scan]:
    """The scan of some paths. Zips are unpacked for as long as the block lasts.

    Unless a file is to be read `alone`, its partners beside it are added.
    """
    label = "The files given"
    if len(paths) == 1:
        label = str(paths[0]) if paths[0].is_dir() else paths[0].name
    scan = Scan(label, decoding, stream)
    with ExitStack() as stack:
        for path in paths:
            if path.is_dir():
                _add_tree(scan, Tree(path, path))
            elif path.suffix.lower() == ".zip":
                tree = Tree(path, Path(stack.enter_context(TemporaryDirectory())))
                _unpack(tree)
                _add_tree(scan, tree)
            else:
                is_twin = sum(other.name == path.name for other in paths) > 1
                is_split = is_twin and known.split_named(path.parent.name)
                scan.add(path, path, path.parent.name if is_split else "")
        if any(file.name == IMAGENET_SPLITS for file in scan.files):
            raise InputError(
                f"{label} is in the ImageNet layout, which is too large to load. Run `bzsl eval` "
                "on it, and open the result on the Compare page."
            )
        for path in _files_beside(paths) if paths and not (alone or scan.trees) else ():
            scan.add(path, None)
        for path in side_files:
            _add_side_file(scan, path)
        stack.callback(scan.close)
        yield scan


def _add_side_file(scan: Scan, path: Path) -> None:
    """Add a file of side information, which may be one of the source's own."""
    if not (same := [file for file in scan.files if file.path.resolve() == path.resolve()]):
        scan.add(path, path)
    position = scan.files.index(same[0]) if same else -1
    if (file := scan.files[position]).is_side:
        return
    scan.files[position] = replace(file, is_side=True, is_source=bool(same) and file.is_source)
    scan.side_files.append(scan.files[position])


def _unpack(tree: Tree) -> None:
    """Unpack all but the photos, which are read straight from the zip."""
    with reading(tree.origin, "a zip archive"), zipfile.ZipFile(tree.origin) as archive:
        members = [m for m in archive.infolist() if not (is_photo(m.filename) or m.is_dir())]
        limits.check_archive(members, tree.origin.name)
        archive.extractall(tree.folder, members)  # zipfile keeps every member inside the folder.


def _add_tree(scan: Scan, tree: Tree) -> None:
    """Add the data files of a folder: its own, and those of its wrappers, splits and parts."""
    scan.trees.append(tree)
    way = _way_in(tree.folder)
    if not any(map(_holds_rows, way)) and tree.photos:
        above = [tree.folder.joinpath(*tree.top[:depth]) for depth in range(len(tree.top) + 1)]
        if not any(map(_holds_rows, above)):
            scan.photos, way = scan.photos or tree, list(dict.fromkeys([*way, *above]))
    before = len(scan.files)
    for folder in reversed(way):
        inner = [entry for entry in _entries(folder) if entry.is_dir() and entry not in way]
        are_splits = known.are_splits([each.name for each in inner])
        numbered = _numbered_splits(folder)
        scan.numbered_splits |= {name: (files, tree.origin) for name, files in numbered.items()}
        for path in _data_files(folder):
            if path.name not in numbered:
                scan.add(path, tree.origin)
        for each in inner:
            if each.name.lower() in _PART_FOLDERS:
                for path in sorted([*each.glob("*.txt"), *each.glob("*/*.txt")]):
                    if known.role_by_name(path.stem):
                        scan.add(path, tree.origin)
            elif (are_splits and known.split_named(each.name)) or each.name == "data":
                for path in _data_files(each):
                    role = known.role_by_name(known.without_shard(formats.split_name(path)[0]))
                    if role in ("train", "test") if each.name == "data" else not _is_note(path):
                        scan.add(path, tree.origin, each.name)
        read = {each for file in scan.files for each in (file.path, *file.path.parents)} | {*way}
        scan.others += [entry.name for entry in _entries(folder) if entry not in read]
        scan.others = [name for name in scan.others if name not in numbered]
    inner_names = [entry.name for entry in _entries(way[-1]) if entry.is_dir()]
    if len(inner_names) > 1 and len(scan.files) == before and not scan.photos:
        raise InputError(
            f"{tree.origin.name} holds several folders ({names.listed(inner_names, 6)}) and no "
            "data files of its own. Choose the folder of one data set."
        )


def _numbered_splits(folder: Path) -> dict[str, list[Path]]:
    """The files of arrays, and folders of data files, that are named like `split_2`, if several."""
    found = {}
    for entry in (each for each in _entries(folder) if known.is_numbered_split(each.stem)):
        files = _data_files(entry)
        if entry.suffix.lower() in formats.CONTAINER_SUFFIXES:
            found[entry.name] = [entry]
        elif any(known.role_by_name(file.stem) or "split" in file.stem for file in files):
            found[entry.name] = files
    return found if len(found) > 1 else {}


def _way_in(folder: Path) -> list[Path]:
    """A folder, and those inside it down to the first that does more than wrap another."""
    way = [folder]
    while len(way) < _DEEPEST:
        inner, files = [e for e in _entries(way[-1]) if e.is_dir()], _data_files(way[-1])
        if len(inner) != 1 or not all(map(_is_note, files)):
            break
        if files and not (_data_files(inner[0]) or any(map(Path.is_dir, _entries(inner[0])))):
            break
        way += inner
    return way


def _entries(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"Cannot open {folder}: {error.strerror}. Check the path.") from None
    return [entry for entry in entries if not is_litter(entry.name)]


def _data_files(folder: Path) -> list[Path]:
    """A folder's files in the formats that bzsl reads, but for READMEs and the like."""
    suffixes = (*formats.TABLE_SUFFIXES, *formats.ARRAY_SUFFIXES)
    found = [path for path in _entries(folder) if formats.split_name(path)[1] in suffixes]
    return [path for path in found if path.is_file() and known.role_by_name(path.stem) != "ignored"]


def _is_note(path: Path) -> bool:
    """Whether a file may be a note or settings: text or JSON, with no telling name."""
    return path.suffix.lower() in (".txt", ".json") and not known.role_by_name(path.stem)


def _holds_rows(folder: Path) -> bool:
    """Whether a folder has a file of samples or of arrays, so that its photos are not the rows."""
    return any(
        re.fullmatch(r"samples\..*|.*\.(mat|npz)", f.name, re.I) for f in _data_files(folder)
    )


def _files_beside(paths: Sequence[Path]) -> list[Path]:
    """The files beside those named, whose names say that they are other parts of the data set."""
    first = paths[0]
    others = [file for file in _data_files(first.parent) if file not in paths]
    if any(path.suffix.lower() == ".mat" for path in paths):
        partner = FEATURES_FILE if first.name.lower() == SPLITS_FILE else SPLITS_FILE
        wanted = (*NAME_FILES, partner) if len(paths) == 1 else NAME_FILES
        return [file for file in others if file.name.lower() in wanted]
    if len(paths) > 1 or first.suffix.lower() in formats.CONTAINER_SUFFIXES:
        return []
    found: dict[str, Path] = {}
    own = known.without_shard(formats.split_name(first)[0])
    for file in sorted(others, key=lambda f: (f.suffix != first.suffix, f.suffix == ".gz")):
        stem, suffix = formats.split_name(file)
        if suffix not in formats.CONTAINER_SUFFIXES and _belongs_with(own, stem):
            found.setdefault(stem.lower(), file)
    return list(found.values())


def _belongs_with(named: str, stem: str) -> bool:
    """Whether a file's stem makes it a part of the data set that another file was named for."""
    plain = known.without_shard(stem)
    own_role, role = known.role_by_name(named), known.role_by_name(plain)
    if (plain != stem and plain == named) or known.names_codes(stem):
        return True
    if role in ("train", "test") and own_role in ("train", "test"):
        return known.subject_of(plain) == known.subject_of(named) and stem != named
    if role in known.TABLE_ROLES:
        return own_role == "attributes"
    return role is not None and (role != own_role or role.startswith(("train-", "test-")))


def is_named_as_data(folder: Path) -> bool:
    """Whether the names in a folder alone show that it is meant as a data set."""
    files = [file for file in _data_files(folder) if file.suffix.lower() != ".json"]
    return any(file.suffix.lower() == ".mat" or known.role_by_name(file.stem) for file in files)
