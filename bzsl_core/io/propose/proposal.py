"""A proposal in the making: the roles given so far, and what the rules may ask about the parts."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any, Literal

from ...data import names
from ...support.errors import InputError
from .. import formats
from .. import vocabulary as known
from ..errors import OptionError, role_error
from ..formats.cell_table import Address, CellTable, label_of
from ..formats.header import Grid, names_a_class
from ..formats.named_array import NamedArray
from ..formats.text import NUMBERED
from ..parts import Parts, count_among, list_lines
from ..roles import FIRST_ROW, IGNORED, NUMBERS, UNDECIDED, GivenRoles, Part
from ..scan import FEATURES_FILE, SPLITS_FILE, Item, Scan, Steps
from .column import Column, class_columns, one_hot_columns

#: What can be read. Labelled rows are a data set's rows, without its classes' side information.
Purpose = Literal["data set", "labelled rows", "side files", "new rows", "scores", "class list"]

FILE_ROLES = (*known.TABLE_ROLES, "texts", *known.ARRAY_ROLES)
FIRST_ROW_ROLES = ("header", "values")
SET, STANDARD_FILE, NAMED, BESIDE = range(4)  # tiers of offers, best first

_LONG_RUN = 8  # No real row of whole numbers counts from 0 for this long.
# "1 has_bill_shape::dagger" or "furry", where a table would have a header or numbers.
_LISTED_NAME = re.compile(r"1\s+[^\s\d.+-][^\t;|]*|[^\s,;|]+")
# What R and pandas write above a single column that has no name.
_NO_NAME = re.compile(r'"x"|"V1"|("")?[,;].+')


@dataclass(frozen=True)
class Wanted:
    """What is to be read, and what is known of it beforehand."""

    what: Purpose = "data set"
    side_information: str | None = None  # the name of the one that the user chose
    classes: Sequence[str] = ()  # that side files must describe
    feature_names: Sequence[str] | None = None  # of the model that new rows are for
    n_features: int = 0
    examples: tuple[str, ...] = ()  # the kinds that the model can encode: "text", "photo"
    is_labelled: bool = False  # whether new rows must have classes
    test_only: bool = False  # whether, of unlabelled new rows with a split, only test rows count


@dataclass(frozen=True)
class Rule:
    """A reason, and a function that yields each (part, role) to which it applies.

    The function asks a question by raising it. `only_for` limits it to some purposes, or for a
    rule about columns, to some kinds of table.
    """

    reason: str
    find: Callable[[Any], Iterable[tuple[Any, str]] | None]
    only_for: tuple[str, ...] = ()

    def found(self, subject: Any, kind: str) -> Iterable[tuple[Any, str]]:
        """What it finds in a proposal or a table of this kind."""
        if self.only_for and kind not in self.only_for:
            return ()
        return self.find(subject) or ()


@dataclass(frozen=True)
class Offer:
    """The role that the user or a name suggests for an item. The least rank is taken."""

    role: str | None
    rank: tuple[int, ...]
    is_standard: bool = False  # whether the name is the one that the manual gives


class Proposal:
    """The state that the rules share. A part gets its role once."""

    def __init__(self, scan: Scan, given: GivenRoles, wanted: Wanted) -> None:
        self.scan, self.given, self.wanted = scan, given, wanted
        self.by_address: dict[Address, Part] = {}
        self.questions: list[InputError] = []
        self.parts = Parts(scan, self.by_address)
        self.lengths: dict[Item, int] = {}  # of the lists that were chosen by their length
        self._offers: dict[Item, Offer] = {}
        self._first_rows: dict[Item, Part | None] = {}
        self._columns: dict[Item, list[Column]] = {}

    # The parts, and their offers

    @cached_property
    def all_items(self) -> list[Item]:
        """The items of the files that the first rules have not set aside."""
        files = [file for file in self.scan.files if self.parts.role((file.name,)) != IGNORED]
        return [item for file in files for item in self.scan.items(file)]

    @property
    def free(self) -> list[Item]:
        """The source's items that have no role yet."""
        return [i for i in self.all_items if i.file.is_source and i.address not in self.by_address]

    def offers(self, role: str | None, among: Iterable[Item] | None = None) -> list[Item]:
        """The free items that make the best offer for a role."""
        found = [i for i in (self.free if among is None else among) if self.offer(i).role == role]
        best = min((self.offer(item).rank for item in found), default=None)
        return [item for item in found if self.offer(item).rank == best]

    def is_set(self, item: Item) -> bool:
        """Whether the user gave an item its role."""
        return self.offer(item).rank == (SET,)

    def offer(self, item: Item) -> Offer:
        """An item's offer."""
        if item not in self._offers:
            self._offers[item] = self._offer(item)
        return self._offers[item]

    def _offer(self, item: Item) -> Offer:
        file = item.file
        if role := self.given.of(item.address, known.ARRAY_ROLES if item.stored else FILE_ROLES):
            return Offer(role, (SET,))
        if item.stored and item.stored.key:
            role = _array_role(item)
        else:
            given = self.given.of((file.name,), FILE_ROLES)
            role = self._sheet_role(item, given or self._file_role(item))
            if given and given == role:
                return Offer(role, (SET,))
            if self.wanted.what in ("data set", "labelled rows") and not item.stored:
                role = self._corrected(item, role)
        home = FEATURES_FILE if role in ("features", "labels", "id") else SPLITS_FILE
        tier = BESIDE if file.given is None or file.folder else NAMED
        own_names = (item.own_name.lower(), item.address[-1].lower())
        is_standard = any(
            known.STANDARD_NAMES.fullmatch(name) and known.role_by_name(name) == role
            for name in own_names
        )
        spelled = known.words(item.own_name)
        rank = (
            STANDARD_FILE if file.name.lower() == home else tier,
            not is_standard,
            "trainval" not in spelled,  # It holds both "train" and "val".
            spelled.endswith(("binary", "original att")),
            bool(item.sheet) and known.role_by_name(file.stem) != role,
            file.path.suffix.lower() in (".gz", *formats.JSON_SUFFIXES),
        )
        return Offer(role, rank, is_standard)

    def _file_role(self, item: Item) -> str | None:
        """The role that a file's name suggests, with that of its split's folder."""
        file = item.file
        if not file.is_source or self.wanted.what in ("new rows", "scores"):
            is_scores = self.wanted.what == "scores" and not item.stored
            return "attributes" if not file.is_source else "samples" if is_scores else "features"
        if file.name.lower() == "attributes.txt":  # CUB's lists only their names.
            is_list = _LISTED_NAME.fullmatch(next(self.scan.lines(item), (0, ""))[1][:1000])
            others = [each.suffix for each in self.scan.files if each.is_source and each != file]
            if ".mat" in others or (is_list and len(others) > 1):
                return "attribute-names"
        role = known.role_by_name(known.without_shard(file.stem))
        if split := known.split_named(file.folder):
            return f"{split}-{role}" if role in ("features", "labels") else split
        return "features" if item.stored and role == "samples" else role

    def _sheet_role(self, item: Item, file_role: str | None) -> str | None:
        """A workbook's role goes to the likeliest of its sheets. The others go by their titles."""
        if item.sheet is None:
            return file_role
        sheets = [each for each in self.all_items if each.file == item.file]
        given = [self.given.of(each.address, FILE_ROLES) for each in sheets]
        free = [each for each, role in zip(sheets, given, strict=True) if not role]
        heirs = [each for each in free if known.role_by_name(each.address[1]) == file_role]
        heirs = heirs or [each for each in free if each.has_class_header] or free
        is_heir = file_role and file_role not in given and item in heirs
        return file_role if is_heir else known.role_by_name(item.sheet)

    def _corrected(self, item: Item, role: str | None) -> str | None:
        """The offer of a table whose name says one thing and whose contents say another."""
        split, _, kind = (role or "").rpartition("-")
        split = split if split in ("train", "test") else ""
        with suppress(InputError):  # If it is needed, the fault is met again.
            may_be_classed = kind in ("features", "labels") and role != f"{split}-labels"
            if may_be_classed and self.is_classed_table(item):
                return split or None
            if (kind in ("labels", "id") or role == "class-names") and self.names_photos(item):
                return split or None
            # Their offers cannot be asked for, since those depend on contents too.
            named = (
                self.given.of(each.address, FILE_ROLES) or known.role_by_name(each.own_name) or ""
                for each in self.free
            )
            if role == "labels" and not any("features" in each for each in named):
                texts = self.vector(item).texts()
                if len(set(texts)) == len(texts) and not any(map(known.is_number, texts)):
                    return "class-names"
        return role

    def matrices(self, *sides: int, among: Iterable[Item] | None = None) -> list[Item]:
        """The free matrices whose role the user has not set, with one of these sides if any."""
        items = [i for i in (self.free if among is None else among) if not self.is_set(i)]
        found = [item for item in items if item.stored and item.stored.is_matrix]
        return [item for item in found if not sides or set(sides) & set(item.shape)]

    # What the parts hold

    def table(self, item: Item) -> CellTable:
        """An item's cells."""
        return self.columns(item)[0].table

    def columns(self, item: Item) -> list[Column]:
        """A table's columns, with or without a header as its first row shows."""
        if item not in self._columns:
            grid = self.scan.grid(item)
            row = self._table_row(item, grid) if isinstance(grid, Grid) else None
            table = self.scan.table(item, not row or row.role == "header")
            self._first_rows[item] = row
            self._columns[item] = [Column(table, c) for c in range(len(table.header))]
        return self._columns[item]

    def is_classed_table(self, item: Item) -> bool:
        """Whether an item is a table with a class column and others, not a list or a matrix."""
        return self.scan.is_table(item) and names_a_class(self.table(item).header)

    def is_table_of_classes(self, item: Item) -> bool:
        """Whether a list of classes is a table that says more about them than their names."""
        if not self.scan.is_table(item):
            return False
        has_words = any(c.is_headed_as_description or c.is_prose for c in self.columns(item)[1:])
        return self.wanted.what == "class list" or has_words or self.is_classed_table(item)

    def names_photos(self, item: Item) -> bool:
        """Whether an item is a table of photos and their classes."""
        has_photos = self.scan.is_table(item) and any(c.holds_photos for c in self.columns(item))
        return has_photos and self.class_share(item) is not None

    def class_share(self, item: Item) -> float | None:
        """The number of classes for each row of a table, or None if it has no class column."""
        columns = self.columns(item)
        if len(found := class_columns(columns)) == 1 or (found and found[0].is_headed_as_class):
            return len(found[0].distinct) / len(columns[0].table)
        has_examples = any(c.holds_photos or c.word in known.TEXT_HEADERS for c in columns)
        flags = [column.header for column in one_hot_columns(columns)]
        has_some = (has_examples and (found or flags)) or (flags and known.class_prefix(flags))
        return 0.5 if has_some else None

    def vector(self, item: Item, length: int | None = None) -> NamedArray:
        """An item that has no role yet, as a list. `length` is the expected one, if known."""
        row = self.first_row(item, as_list=True, length=length)
        return Parts(self.scan, {row.address: row} if row else {}).vector(item, length)

    def first_row(self, item: Item, as_list: bool, length: int | None) -> Part | None:
        """An item's first row, where the format leaves its role open."""
        if item.stored:
            return None
        if as_list and self.scan.is_list(item):
            return self._list_row(item, length)
        self.columns(item)
        return self._first_rows[item]

    def _list_row(self, item: Item, length: int | None) -> Part:
        """A list's first line is its header if it differs from the rest, and is one too many."""
        numbers, lines = zip(*list_lines(self.scan, item, length).items(), strict=True)
        top, rest = lines[0].strip('",;'), lines[1:]
        if self.wanted.what == "class list":
            is_apart = len(rest) > 1 and numbers[1] - numbers[0] > numbers[2] - numbers[1]
            return self._class_list_row(item, [top], is_apart or bool(_NO_NAME.fullmatch(lines[0])))
        is_over_numbers = top and not known.is_number(top) and all(map(known.is_number, rest))
        is_plain = bool(_NO_NAME.fullmatch(lines[0]) or (rest and is_over_numbers))
        is_named = known.is_class_header(top) or known.role_by_name(top) in ("split", "role", "id")
        is_header = (is_plain or is_named) and len(lines) != length
        # A class may well be called "label".
        return self._row_part(item, [top], is_header, is_evident=is_plain or not is_header)

    def _class_list_row(self, item: Item, top: list[str], is_odd: bool = False) -> Part:
        """A list of classes is taken as typed. A first row that may be a heading is a question."""
        words, n_known = list(map(names.loose, top)), sum(map(known.heads_class_list, top))
        if len(top) == 1:
            is_header = item.file.suffix != ".txt" and words[0] in ("class", "class name")
            is_clear = not (n_known or is_odd or top[0].endswith(":"))
        else:
            is_header = n_known > 1 or any(map(known.DESCRIPTION_HEADERS.fullmatch, words[1:]))
            is_header |= words[0] in ("class", "class name", "name")
            is_clear = not n_known and any(known.is_number(c) or len(c.split()) > 4 for c in top)
        part = self._row_part(item, top, is_header, is_evident=True)
        return part if is_header or is_clear else _header_question(part, "a class")

    def numbers_in_front(self, item: Item) -> Part | None:
        """Whether the numbers that start every line of a list of classes are ids, or of the names.

        In a data set the labels decide. With no labels, numbers that rise are a question.
        """
        listed = self.parts.vector(item) if self.scan.is_list(item) else None
        if not (listed and listed.ids):
            return None
        lines = list(list_lines(self.scan, item, None).values())[-len(listed.ids) :]
        steps = {after - before for before, after in pairwise(map(int, listed.ids))}
        is_column = all((m := NUMBERED.fullmatch(line)) and m["gap"].strip(" ") for line in lines)
        n_as_typed, n_as_ids = (
            count_among(self.classes, texts) for texts in (lines, listed.ids + listed.texts())
        )
        are_ids = is_column or n_as_ids > n_as_typed or (steps == {1} and not n_as_typed)
        shown, role = names.listed(lines, 3), "id" if are_ids else "name"
        part = Part((*item.address, NUMBERS), "numbers", ("id", "name"), shown, is_evident=True)
        part = self.decided(part, role, "the list shows it")
        if (
            part.is_set
            or is_column
            or self.wanted.what != "class list"
            or min(steps, default=0) < 1
        ):
            return part
        advice = (
            f"Every line of {item.name} starts with a number: {shown}. Give the numbers the role "
            "name if they belong to the names, or id if they only number the list"
        )
        return replace(part, role=UNDECIDED, question=role_error(advice, part.name, role))

    def _table_row(self, item: Item, grid: Grid) -> Part | None:
        """A table's first row is its header if it has known names, or words above numbers."""
        top, below = grid.top, grid.below
        if self.wanted.what == "class list":
            return self._class_list_row(item, top)
        given = self.given.of((*item.address, FIRST_ROW), FIRST_ROW_ROLES)
        if not given and _holds_known_names(top, below, self.wanted.feature_names):
            return None
        over_numbers = [cell for c, cell in enumerate(top) if _holds_values(below or [top], c)]
        words = [cell for cell in over_numbers if not known.is_value(cell)]
        recurs = any(
            a == b != "" for row in below if row != top for a, b in zip(top, row, strict=False)
        )
        is_worded = 2 * len(words) >= len(over_numbers) if over_numbers else not recurs
        # Beside names, sentences are descriptions or texts.
        is_worded &= bool(over_numbers) or len(top) == 1 or max(len(c.split()) for c in top) < 5
        # pandas heads unnamed columns 0, 1, 2…, after a blank or a name if it writes the index.
        counting = [str(number) for number in range(len(top))]
        has_index = not known.is_number(top[0]) and top[1:] == counting[:-1]
        counts = len(top) > 1 and (top == counting or has_index)
        # pandas and R leave the corner blank, above the rows' names.
        has_corner = not top[0].strip() and all(r[0] and not known.is_value(r[0]) for r in below)
        heads_names = bool(below) and has_corner and len(set(top)) == len(top)
        part = self._row_part(item, top, is_worded or counts or heads_names, is_worded)
        is_clear = is_worded or not counts or len(top) >= _LONG_RUN or not top[0]
        if is_clear or any(known.is_number(c) and not c.isdigit() for row in below for c in row):
            return part
        return _header_question(part, "values")

    def _row_part(self, item: Item, top: list[str], is_header: bool, is_evident: bool) -> Part:
        shown = names.listed([names.clipped(cell, 20) for cell in top], 4)
        part = Part(
            (*item.address, FIRST_ROW), "row", FIRST_ROW_ROLES, shown, is_evident=is_evident
        )
        role, likeness = ("header", "unlike") if is_header else ("values", "like")
        return self.decided(part, role, f"it is {likeness} the rest")

    @cached_property
    def labels(self) -> list[str]:
        """Each example's class as written. To be asked only once the examples are settled."""
        return [text for array in self.parts.labels() for text in array.texts()]

    @cached_property
    def classes(self) -> list[str]:
        """The distinct labels, by their names if another part lists the classes by those."""
        written = list(self.wanted.classes or dict.fromkeys(self.labels))
        named = [self.codes.get(label, label) for label in written]
        return named if self.codes and self.is_listed(named) else written

    @cached_property
    def codes(self) -> dict[str, str]:
        """The names that the tables of examples give to their labels."""
        tables = filter(None, map(self.parts.columns, self.parts.items(*known.TABLE_ROLES)))
        return {code: name for columns in tables for code, name in columns.codes().items()}

    @cached_property
    def folders(self) -> list[Steps]:
        """Each photo's folders, level by level."""
        return [steps[:-1] for steps in self.scan.photos.below_top] if self.scan.photos else []

    @cached_property
    def levels(self) -> list[set[str]]:
        """The names of the folders at each level."""
        depth = max(map(len, self.folders), default=0)
        return [{each[at] for each in self.folders if len(each) > at} for at in range(depth)]

    @cached_property
    def split_level(self) -> int | None:
        """The first level whose folders are named as splits."""
        return next((at for at, named in enumerate(self.levels) if known.are_splits(named)), None)

    @cached_property
    def class_levels(self) -> list[int]:
        """The other levels at which most photos branch. `images` in `cat/images/` is none."""
        folders, split, found = self.folders, self.split_level, list[int]()
        if split is not None:
            splits = set(filter(known.split_named, self.levels[split]))
            folders = [each for each in folders if len(each) > split and each[split] in splits]
        for at, named in enumerate(self.levels):
            deep = [each for each in folders if len(each) > at]
            branches = len({f[: at + 1] for f in deep}) > len({f[:at] for f in deep})
            is_usual = not found or 2 * len(deep) > sum(len(f) > found[0] for f in folders)
            if at != split and branches and is_usual and len(named) > 1:
                found.append(at)
        return found

    @property
    def class_tables(self) -> list[Item]:
        """The free items that may describe or list the classes."""
        roles = (None, "attributes", "class-names")
        free = [item for item in self.all_items if item.address not in self.by_address]
        return [item for item in free if self.offer(item).role in roles]

    def is_listed(self, classes: Iterable[str]) -> bool:
        """Whether a table or list of classes has most of these names."""
        wanted = set(map(names.loose, classes))
        for item in self.class_tables:
            with suppress(InputError):
                if item.stored or item.file.suffix == ".txt":
                    is_names = self.offer(item).role == "class-names"
                    lists = [self.vector(item).texts()] if is_names else []
                else:
                    unique = [c for c in self.columns(item) if c.holds_words and not c.repeats]
                    lists = [self.table(item).header, *(list(c.distinct) for c in unique)]
                if any(
                    2 * len(wanted & set(map(names.loose, each))) > len(wanted) for each in lists
                ):
                    return True
        return False

    # Questions

    def sole(self, candidates: Sequence[Item], role: str) -> Item:
        """The only candidate for a role. With several or none, it is a question."""
        if not candidates:
            raise self.missing(role)
        if len(candidates) > 1:
            kind = "sheet" if any(item.sheet for item in candidates) else "file or array"
            which = names.listed([item.described for item in candidates], 8)
            advice = f"More than one {kind} could be the {role}: {which}. Say which"
            raise role_error(advice, candidates[0].name, role)
        return candidates[0]

    def missing(self, role: str, what: str = "", hint: str = "") -> OptionError:
        """The question about a part that the source lacks. It lists what the source does hold."""
        held = [item.described for item in self.all_items]
        held += [f"{name} (not read)" for name in self.scan.others]
        what, among = what or role, names.listed(held, 16) or "no data files"
        advice = (
            f"{self.scan.label}: found no {what} among {among}. A data set is samples with "
            "attributes (CSV, TSV, JSON, xlsx or Parquet), arrays of features, labels and "
            f"attributes (NumPy, MATLAB or HDF5), or folders of photos. {hint}"
        )
        return role_error(
            f"{advice.strip()} Add the {what}, or say which part holds them", role=role
        )

    def decided(self, part: Part, role: str, reason: str) -> Part:
        """A part with a role: the user's, if there is one."""
        if given := part.choices and self.given.of(part.address, part.choices):
            return replace(part, role=given, reason="you set it", is_set=True)
        return replace(part, role=role, reason=reason)

    def settle(self, part: Part, role: str, reason: str) -> None:
        """Enter a part, unless it has a role already."""
        self.by_address.setdefault(part.address, self.decided(part, role, reason))

    def take(self, part: Part | None) -> None:
        """Enter a part that is decided, and any question about it."""
        if part:
            self.by_address[part.address] = part
            self.questions += [part.question] if part.question else []


def _header_question(row: Part, or_else: str) -> Part:
    """A first row that is left for the user to decide, unless they have."""
    advice = (
        f"The first row of {label_of(row.address[:-1])} reads {row.values!r}, which could be a "
        f"header or {or_else}. Give it the role header or values"
    )
    question = role_error(advice, row.name, "values")
    return row if row.is_set else replace(row, role=UNDECIDED, question=question)


def _array_role(item: Item) -> str | None:
    """The role that an array's key suggests, with its group as in `train.features`."""
    assert item.stored is not None
    *groups, name = item.stored.key.split(".")
    is_in_split = groups and not known.subject_of(groups[-1])
    role = known.role_by_name(f"{groups[-1]} {name}" if is_in_split else name)
    is_vector = item.stored.holds != "text" and len(item.shape) == 1
    return None if role in known.TABLE_ROLES or (role == "attributes" and is_vector) else role


def _holds_known_names(
    top: list[str], below: list[list[str]], expected: Sequence[str] | None
) -> bool:
    """Whether a row has all of the model's feature names, or heads classes, ids or words."""
    if expected and (names.positions(expected, [cell.strip() for cell in top]) >= 0).all():
        return True

    def is_alike(cell: str, other: str) -> bool:  # "id_1" above "id_2" is an id itself.
        return re.sub(r"\d+", "0", cell) == re.sub(r"\d+", "0", other) != cell.replace("0", "")

    def is_known(cell: str) -> object:
        return known.is_identifier(cell) or known.DESCRIPTION_HEADERS.fullmatch(names.loose(cell))

    return any(
        known.is_class_header(cell)
        or (cell.strip() and is_known(cell) and not is_alike(cell, under))
        for cell, under in zip_longest(top, below[0] if below else [], fillvalue="")
    )


def _holds_values(rows: list[list[str]], column: int) -> bool:
    """Whether most of the first cells of a column are values."""
    cells = [row[column] for row in rows[:9] if column < len(row) and row[column].strip()]
    return 2 * sum(map(known.is_value, cells)) > len(cells)
