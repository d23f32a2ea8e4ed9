"""A scan's parts, read through their roles. Propose reads them so far, and Build in full."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data import names
from ..support.errors import InputError
from . import formats
from . import vocabulary as known
from .formats.cell_table import UNCALCULATED, Address, CellTable
from .formats.named_array import NamedArray
from .formats.numbers import read_numbers
from .formats.text import as_list
from .roles import FIRST_ROW, IGNORED, LAST_FOLDER, NUMBERS, Part
from .scan import File, Item, Scan, Steps

_CLASS_ROLES = re.compile(r"(.*-)?labels|.*-classes|class-names")  # whose values are classes
_TITLE = re.compile("title|subject|headline|heading", re.I)
_CODE_AND_NAME = (
    re.compile(r'"?(?P<code>[^\s,;:=|"]+)"?[\s,;:=|]+"?(?P<name>.+?)"?'),
    re.compile(r'"?(?P<name>.+?)"?[\s,;:=|]+"?(?P<code>[^\s,;:=|"]+)"?'),
)


@dataclass(frozen=True)
class Columns:
    """A table, with a role for each column."""

    table: CellTable
    roles: list[str]

    def all(self, *roles: str) -> list[int]:
        """The columns that have one of these roles."""
        return [column for column, role in enumerate(self.roles) if role in roles]

    def arrays(self, *roles: str) -> list[tuple[NamedArray, str]]:
        """Each column that has one of these roles, with its role."""
        return [(self.table.array(column), self.roles[column]) for column in self.all(*roles)]

    def ids(self) -> list[str] | None:
        """The id column's cells, if there is one."""
        texts = next(map(self.table.texts, self.all("id")), None)
        return None if texts is None or UNCALCULATED in texts else texts

    def texts(self) -> tuple[str, ...]:
        """Each row's text: the cells of all the columns of text, one a line, a title first."""
        arrays = sorted(self.arrays("text"), key=lambda each: not _TITLE.search(each[0].key))
        rows = zip(*(array.values for array, _ in arrays), strict=True)
        return tuple("\n".join(filter(None, cells)) for cells in rows)

    def descriptions(self) -> list[list[str]] | None:
        """Each row's descriptions: from every such column, and every entry of a list in a cell."""
        if not (arrays := self.arrays("description")):
            return None
        rows = zip(*(array.values for array, _ in arrays), strict=True)
        return [[text for cell in row for text in known.entries_in(cell, [cell])] for row in rows]

    def as_text(self, columns: Iterable[int]) -> pd.DataFrame:
        """Some columns as they were written, by the rows' ids or else their numbers in the file."""
        texts: dict[str, list[str]] = {}
        for column in columns:
            texts[names.unused(self.table.name(column), texts)] = self.table.texts(column)
        index = self.ids() or [str(number) for number in self.table.row_numbers]
        return pd.DataFrame(texts, index=index, dtype=object)

    def classes(self) -> NamedArray | None:
        """Each row's class as written. Several ones among one-hot columns give a list."""
        if not (flags := self.all("one-hot")):
            found = self.arrays("class")
            return replace(found[0][0], ids=self.ids()) if found else None
        headers = [self.table.name(column) for column in flags]
        prefix = known.class_prefix(headers)
        classes = np.array([header[len(prefix) :] for header in headers], dtype=object)
        ones = np.nan_to_num(read_numbers(self.table, flags).checked(gaps=True)) > 0
        cells = [row[0] if len(row := list(classes[each])) == 1 else str(row) for each in ones]
        values = np.array(cells, dtype=object)
        return NamedArray(self.table.label, "", values, "text", self.table.row_numbers, self.ids())

    def codes(self) -> dict[str, str]:
        """The name of each class's code, from a column of names or from the file's own list."""
        for column in self.all("class"):
            for named in self.all("class-name"):
                return dict(zip(self.table.texts(column), self.table.texts(named), strict=True))
            return self.table.codes.get(column, {})
        return {}

    def values(self, *roles: str) -> list[int]:
        """The columns of features or attributes, each with a name of its own."""
        found = self.all(*roles)
        counts = Counter(self.table.name(column) for column in found)
        if repeated := [name for name, count in counts.items() if count > 1]:
            label = self.table.label
            raise InputError(f"{label} has two columns named {repeated[0]!r}. Rename one.")
        return found


class Parts:
    """The contents of a scan, by role."""

    def __init__(self, scan: Scan, by_address: Mapping[Address, Part]) -> None:
        self.scan, self.by_address = scan, by_address
        self.fill_gaps = False  # whether Build lets missing values through
        self.notices = scan.decoding.notices
        #: For each list that was read, its comment lines, and its columns that hold no value.
        self.passed_over: dict[Item, tuple[list[int], list[str]]] = {}

    def role(self, address: Address) -> str | None:
        """The role of the part at an address, if there is one."""
        return self.by_address[address].role if address in self.by_address else None

    def items(self, *roles: str, of_source: bool = True) -> list[Item]:
        """The items that have these roles, in the order in which they got them."""
        found = [
            self.scan.item_at.get(a) for a, part in self.by_address.items() if part.role in roles
        ]
        return [item for item in found if item and (item.file.is_source or not of_source)]

    @property
    def used(self) -> list[Item]:
        """The items that are not ignored."""
        return [item for a, item in self.scan.item_at.items() if self.role(a) != IGNORED]

    @property
    def files(self) -> list[File]:
        """The files of those."""
        return list(dict.fromkeys(item.file for item in self.used))

    def has_mark(self, key: str) -> bool:
        """Whether a file that is used has this array of bzsl's own."""
        return any(key in self.scan.own_arrays.get(file, ()) for file in self.files)

    def fitting(self, role: str, length: int, of: str) -> NamedArray | None:
        """The list with this role, if it has `length` entries. One that the user set must."""
        for item in self.items(role):
            array = self.vector(item, length)
            if self.is_set(role):
                array.require_length(length, of)
            return array if len(array.vector()) == length else None
        return None

    def is_set(self, *roles: str) -> bool:
        """Whether the user gave an item one of these roles."""
        return any(self.by_address[item.address].is_set for item in self.items(*roles))

    def table(self, item: Item) -> CellTable:
        """An item's cells."""
        return self.scan.table(item, self.role((*item.address, FIRST_ROW)) != "values")

    def columns(self, item: Item) -> Columns | None:
        """An item as a table whose columns have roles, or None if it is a list or an array."""
        inside = (part for address, part in self.by_address.items() if address[:-1] == item.address)
        roles = [part.role for part in inside if part.kind == "column"]
        return Columns(self.table(item), roles) if roles else None

    def vector(self, item: Item, length: int | None = None) -> NamedArray:
        """An item that holds one value a row or a class. `length` is the expected one, if known."""
        if item.stored:
            return self.scan.array(item)
        if self.scan.is_list(item):
            lines = list_lines(self.scan, item, length)
            self.passed_over[item] = [n for n, _ in self.scan.lines(item) if n not in lines], []
            if self.role((*item.address, FIRST_ROW)) == "header":
                del lines[min(lines)]
            return as_list(item.name, lines, self.role((*item.address, NUMBERS)) == "name")
        # A table gives its last column, or its class column, with the first as the ids.
        table, of_classes = self.table(item), _CLASS_ROLES.fullmatch(self.role(item.address) or "")
        words = list(map(names.loose, table.header)) if of_classes else []
        headed = [words.index(header) for header in known.CLASS_HEADERS if header in words]
        column = headed[0] if headed else len(table.header) - 1
        others = [table.name(c) for c in range(1, len(table.header)) if c != column]
        self.passed_over[item] = list(table.titles), others
        return replace(table.array(column), ids=table.texts(0) if column else None)

    def labels(self) -> list[NamedArray]:
        """The examples' classes as written: one array for each table, list or tree of folders."""
        roles = (*known.TABLE_ROLES, "labels", "train-labels", "test-labels")
        found = [
            columns.classes() if (columns := self.columns(item)) else self.vector(item)
            for item in self.items(*roles)
        ]
        if photos := self.photos_in_classes():
            classes = np.array([name for _, name, _ in photos], dtype=object)
            found.append(NamedArray(self.scan.label, "", classes, "text"))
        return [array for array in found if array is not None]

    def level(self, role: str) -> int | None:
        """The step of a photo's path that is its split or class: from 0, or −2 for the last."""
        for part in self.by_address.values():
            if part.kind == "folders" and part.role == role:
                return -2 if part.address == LAST_FOLDER else int(part.name.split()[-1]) - 1
        return None

    def photos_in_classes(self) -> list[tuple[Steps, str, str | None]]:
        """Each photo that lies in the folder of a class, with that folder's name and its split."""
        at, split_at = self.level("class"), self.level("split")
        if self.scan.photos is None or at is None:
            return []
        depth = max(at, split_at or 0, int(at < 0 and split_at is not None)) + 1
        found = [
            (steps, steps[at], None if split_at is None else known.split_named(steps[split_at]))
            for steps in self.scan.photos.below_top
            if len(steps) > depth
        ]
        return [photo for photo in found if split_at is None or photo[2]]


def one_a_line(descriptions: Iterable[str]) -> str:
    """A class's descriptions as the one text that stands for them all."""
    return "\n".join(dict.fromkeys(" ".join(text.split()) for text in descriptions if text.strip()))


def list_lines(scan: Scan, item: Item, length: int | None) -> dict[int, str]:
    """A list's lines by number, without comments. If there are `length` lines, none is one."""
    lines = dict(scan.lines(item))
    if len(lines) != length:
        lines = {number: line for number, line in lines.items() if not line.startswith("# ")}
    if not lines:
        raise InputError(f"{item.name} is empty. Write one value a line.")
    return lines


def code_names(scan: Scan, item: Item, labels: Collection[str]) -> dict[str, str]:
    """The names that a list gives to codes, or nothing unless every label is among the codes."""
    if item.file.suffix in formats.TEXT_SUFFIXES:
        lines = list(list_lines(scan, item, None).values())
        matches = [[pattern.fullmatch(line) for line in lines] for pattern in _CODE_AND_NAME]
        readings = [[(m["code"], m["name"]) for m in each if m] for each in matches]
    else:
        table = scan.table(item, has_header=False)
        *others, last = map(table.texts, range(min(len(table.header), 4)))
        readings = [list(zip(codes, last, strict=True)) for codes in others]
        readings += [list(zip(last, named, strict=True)) for named in others[:1]]
    for pairs in readings:
        has_header = pairs and pairs[0][0] not in labels and not re.search(r"\d", pairs[0][0])
        found = dict(pairs[1:] if has_header else pairs)
        if found.keys() >= set(labels) and not any(known.is_number(found[c]) for c in labels):
            return found
    return {}


def count_among(classes: Sequence[str], texts: Sequence[str]) -> int:
    """How many of the classes stand among some texts."""
    return int(np.count_nonzero(names.positions(classes, texts) >= 0))


def heads_classes(table: CellTable, classes: Sequence[str]) -> bool:
    """Whether a table has the classes in its header, one column each."""
    named = [name for name in classes if not known.is_number(name)]
    return 2 * count_among(named, table.header) > len(classes)


def is_word_vectors(columns: Columns, n_classes: int) -> bool:
    """Whether side information has no header, and most of its rows are no class."""
    table = columns.table
    return bool(columns.all("attribute")) and not table.has_header and len(table) > 2 * n_classes


def named_features(cells: CellTable, wanted: list[str]) -> list[int]:
    """The columns with these names, in their order. A column of lists stands for `name[0]`…"""
    lists = {name.removesuffix("[0]") for name in wanted} & set(cells.header) - set(wanted)
    stems = [name.rpartition("[")[0] for name in wanted]
    wanted = list(dict.fromkeys(s if s in lists else n for n, s in zip(wanted, stems, strict=True)))
    found = names.positions(wanted, cells.header)
    if len(missing := np.flatnonzero(found < 0)):
        raise InputError(
            f"{cells.label} has no column {wanted[missing[0]]!r} ({len(missing)} missing in all). "
            "Give every feature that the model was trained on."
        )
    if len(repeated := found[pd.Index(cells.header).duplicated(keep=False)[found]]):
        name = cells.header[repeated[0]]
        raise InputError(f"{cells.label} has two columns named {name!r}. Rename one.")
    return found.tolist()
