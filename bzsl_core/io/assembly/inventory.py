"""The files, sheets and arrays of a source, each on offer for a role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...data import names
from ...support.errors import InputError
from .. import embedded
from ..errors import OptionError, role_error
from ..formats import ARRAY_SUFFIXES, TEXT_SUFFIXES, list_arrays, read_table, workbook
from ..formats.cell_table import CellTable
from ..formats.header import names_a_class
from ..formats.lists import has_named_columns, read_list
from ..formats.named_array import NamedArray, StoredArray
from ..layout import FEATURES_FILE, SPLITS_FILE, SourceFiles, standard_files
from ..roles import IGNORED, Address, Part, Reading
from ..vocabulary import ARRAY_ROLES, STANDARD_NAMES, TABLE_ROLES, role_by_name, subject_of, words
from .class_column import list_in

_FILE_ROLES = (*TABLE_ROLES, *ARRAY_ROLES)
_CONTAINER_ROLES = ("arrays", IGNORED)
_ROW_ROLES = ("features", "labels", "id")
_CLASS_ROLES = re.compile(r"(.*-)?labels|.*-classes|class-names")  # whose values are classes
_SET, _STANDARD_FILE, _NAMED, _BESIDE = range(4)  # tiers of offers, best first


@dataclass(eq=False)
class Item:
    """A table file, a sheet or an array, and the role for which it is on offer."""

    address: Address
    file: Path
    role: str | None  # None while neither its name nor the user gives it one
    tier: int = _NAMED
    stored: StoredArray | None = None  # of an array
    is_taken: bool = False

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

    @property
    def is_set(self) -> bool:
        """Whether the user gave it its role."""
        return self.tier == _SET

    @property
    def is_standard(self) -> bool:
        """Whether it has the name that the manual gives for its role."""
        given = (self.own_name.lower(), self.address[-1].lower())
        return any(name in STANDARD_NAMES and role_by_name(name) == self.role for name in given)

    @property
    def rank(self) -> tuple[int, ...]:
        """Of the offers for one role, those with the least rank are taken."""
        if self.is_set:
            return (_SET,)
        spelled = words(self.own_name)
        is_part = "trainval" not in spelled  # "trainval" holds both "train" and "val".
        is_second_best = spelled.endswith(("binary", "original att"))
        is_sheet_alone = not self.stored and role_by_name(self.file.stem) != self.role
        return self.tier, not self.is_standard, is_part, is_second_best, is_sheet_alone


class Inventory:
    """Readers take items from here by role. What nobody takes ends up ignored."""

    def __init__(self, source: SourceFiles, reading: Reading) -> None:
        self.source, self.reading = source, reading
        self.items: list[Item] = []
        self.own_arrays: dict[Path, dict[str, StoredArray]] = {}  # that only bzsl writes
        self._tables: dict[Item, CellTable] = {}
        needed = standard_files(source)
        taken_names: list[str] = []
        for file in (*source.files, *source.beside):
            taken_names.append(name := names.unused(file.name, taken_names))
            self._add_file(name, file, file in needed)

    def _add_file(self, name: str, file: Path, may_be_needed: bool) -> None:
        """List a file's items. One that cannot be needed is not even opened."""
        suffix = file.suffix.lower()
        is_container = suffix in ARRAY_SUFFIXES and suffix != ".npy"
        choices = _CONTAINER_ROLES if is_container else _FILE_ROLES
        given = self.reading.roles.set_for((name,), choices)
        if given == IGNORED or not (given or may_be_needed):
            is_evident = role_by_name(file.stem) in (None, IGNORED)
            self.reading.roles.record(
                Part((name,), "file", IGNORED, choices, "", bool(given), is_evident)
            )
            return
        tier = _BESIDE if file in self.source.beside else _NAMED
        if is_container:
            self.reading.roles.record(
                Part((name,), "file", "arrays", choices, "", bool(given), True)
            )
            self._add_arrays(name, file, tier)
            return
        role = given or self.source.role_by_name(file)
        tier = _SET if given else tier
        if suffix == ".xlsx":
            self._add_sheets(name, file, role, tier)
        elif suffix == ".npy":
            role = "features" if role == "samples" else role
            self._add(Item((name,), file, role, tier, list_arrays(file)[0]))
        else:
            self._add(Item((name,), file, role, tier))

    def _add_arrays(self, name: str, file: Path, tier: int) -> None:
        """List the arrays of a file. A saved model has none that a data set could use."""
        stored = {array.key: array for array in list_arrays(file)}
        if "format_version" in stored and "labels" not in stored:
            return
        own_keys = [key for key in stored if key.startswith("bzsl_")]
        if "about" in stored:
            own_keys += [key for key in embedded.KEYS if key in stored]
        self.own_arrays[file] = {key: stored.pop(key) for key in own_keys}
        for key, array in stored.items():
            *groups, name_in_group = key.split(".")
            is_in_split = groups and not subject_of(groups[-1])  # as in "train.features"
            role = role_by_name(f"{groups[-1]} {name_in_group}" if is_in_split else name_in_group)
            is_vector = not array.is_matrix and array.holds != "text" and len(array.shape) == 1
            if role in TABLE_ROLES or (role == "attributes" and is_vector):
                role = None
            home = FEATURES_FILE if role in _ROW_ROLES else SPLITS_FILE
            rank = _STANDARD_FILE if file.name.lower() == home else tier
            self._add(Item((name, key), file, role, rank, array))

    def _add_sheets(self, name: str, file: Path, file_role: str | None, tier: int) -> None:
        """List a workbook's sheets. The file's role goes to the likeliest of them."""
        sheets = workbook.sheets(file)
        if not sheets:
            raise InputError(f"{name} is empty. Give it a header and at least one row.")
        roles = {title: role_by_name(title) for title in sheets}
        set_roles = {t: self.reading.roles.set_for((name, t), _FILE_ROLES) for t in sheets}
        free = [title for title in sheets if not set_roles[title]]
        heirs = [title for title in free if roles[title] == file_role]
        heirs = heirs or [title for title in free if sheets[title]] or free
        if not file_role or file_role in set_roles.values():
            heirs = []
        for title in sheets:
            if title in heirs:
                self._add(Item((name, title), file, file_role, tier))
            else:
                self._add(Item((name, title), file, roles[title], max(tier, _NAMED)))

    def _add(self, item: Item) -> None:
        """List an item, with the role that the user set for it, if any."""
        if given := self.reading.roles.set_for(item.address, self._choices(item)):
            item.role, item.tier = given, _SET
        self.items.append(item)
        self._record(item)

    @staticmethod
    def _choices(item: Item) -> tuple[str, ...]:
        """The roles that an item may take."""
        return ARRAY_ROLES if item.stored else _FILE_ROLES

    def _record(self, item: Item, is_final: bool = False) -> None:
        """Show an item's role in the preview and the notice."""
        role = item.role if item.role and (item.is_taken or not is_final) else IGNORED
        kind = "file" if len(item.address) == 1 else "sheet" if item.sheet else "array"
        values = item.stored.summary if item.stored else ""
        if (table := self._tables.get(item)) is not None:
            values = f"{len(table):,} rows, {len(table.header):,} columns"
        if role == IGNORED:
            # An unused array may be a split under a name that bzsl does not know.
            is_evident = item.role == IGNORED or (item.role is None and not item.stored)
        else:
            is_evident = (
                item.is_standard or item.own_name.startswith("att_") or bool(self.source.role)
            )
        self.reading.roles.record(
            Part(item.address, kind, role, self._choices(item), values, item.is_set, is_evident)
        )

    def offers(self, role: str) -> list[Item]:
        """The best offers for a role."""
        found = [item for item in self.items if item.role == role]
        return [item for item in found if item.rank == min(each.rank for each in found)]

    def take(self, role: str) -> list[Item]:
        """Use all the best offers for a role."""
        return [self.use(item, role) for item in self.offers(role)]

    def take_one(self, role: str, near: Item | None = None) -> Item | None:
        """Use the best offer for a role, preferring one in the same file as `near`."""
        found = self.offers(role)
        found = [item for item in found if near and item.file == near.file] or found
        return self.use_sole(found, role) if found else None

    def take_fitting(self, role: str, length: int, of: str) -> NamedArray | None:
        """Use the best list with `length` entries. Others are passed over, unless they were set."""
        offers = [item for item in self.items if item.role == role]
        for item in sorted(offers, key=lambda item: item.rank):
            try:
                array = self.vector(item, length)
                array.require_length(length, of)
            except InputError:
                if item.is_set and not item.is_taken:
                    raise
            else:
                self.use(item, role)
                return array
        return None

    def use_sole(self, candidates: Sequence[Item], role: str) -> Item:
        """Give a role to the only candidate for it. There must be one."""
        if not candidates:
            raise self.missing_error(role)
        return self.use(self.sole(candidates, role), role)

    def sole(self, candidates: Sequence[Item], role: str) -> Item:
        """The only candidate for a role, or an error that asks the user to choose."""
        if len(candidates) > 1:
            kind = "sheet" if any(item.sheet for item in candidates) else "file or array"
            which = names.listed([item.described for item in candidates], 8)
            raise role_error(
                f"More than one {kind} could be the {role}: {which}. Say which",
                candidates[0].name,
                role,
            )
        return candidates[0]

    def missing_error(self, role: str, what: str = "") -> OptionError:
        """The error for a source that lacks a part. It lists what the source does hold."""
        parts = [item.described for item in self.items]
        parts += [f"{name} (a format that bzsl does not read)" for name in self.source.unreadable]
        what, held = what or role, names.listed(parts, 16) or "no data files"
        return role_error(
            f"{self.source.label}: found no {what} among {held}. A data set is samples with "
            "attributes (CSV, TSV, xlsx or Parquet), arrays of features, labels and attributes "
            f"(NumPy, MATLAB or HDF5), or folders of photos. Add the {what}, or say which part "
            "holds them",
            role=role,
        )

    def use(self, item: Item, role: str) -> Item:
        """Give an item a role, and note that its file is read."""
        item.role, item.is_taken = role, True
        self.reading.files.append(item.file)
        self._record(item)
        return item

    def unused_arrays(self) -> list[Item]:
        """The arrays that nobody has taken, and whose role the user has not set."""
        return [item for item in self.items if item.stored and not (item.is_taken or item.is_set)]

    def unused_matrices(self, *sides: int) -> list[Item]:
        """The matrices among those. If `sides` are given, a matrix must have one of them."""
        found = [item for item in self.unused_arrays() if item.stored and item.stored.is_matrix]
        return [item for item in found if not sides or set(sides) & set(item.shape)]

    def is_any_set(self, *roles: str) -> bool:
        """Whether the user gave a file, sheet or array one of these roles."""
        return any(item.is_set and item.role in roles for item in self.items)

    def has_mark(self, key: str) -> bool:
        """Whether a file that was read has this array of bzsl's own."""
        return any(key in self.own_arrays.get(file, ()) for file in self.reading.files)

    def drop_other_data_sets(self) -> None:
        """Once the rows are read, set aside the files that have rows of their own."""
        others = {item.file for item in self.items if item.stored and item.role in _ROW_ROLES[:2]}
        others -= {item.file for item in self.items if item.is_taken or item.is_set}
        for item in self.items:
            if item.file in others:
                item.role = IGNORED
                self._record(item)
        self.items = [item for item in self.items if item.file not in others]

    def close(self) -> None:
        """Record the final roles. An item that the user set, and that was not used, is an error."""
        for item in self.items:
            self._record(item, is_final=True)
            if item.is_set and item.role != IGNORED and not item.is_taken:
                raise role_error(
                    f"{item.name} has the role {item.role}, but other parts of the data already "
                    "say that. Ignore it or them",
                    item.name,
                    IGNORED,
                )

    def table(self, item: Item) -> CellTable:
        """An item's cells. They are read once."""
        if item not in self._tables:
            self._tables[item] = read_table(item.file, self.reading, item.sheet)
            self._record(item)
        return self._tables[item]

    def is_classed_table(self, item: Item) -> bool:
        """Whether an item is a table with a class column and others, not a list or a matrix."""
        if item.stored or self._is_list(item):
            return False
        return names_a_class(self.table(item).header)

    def vector(self, item: Item, length: int | None = None) -> NamedArray:
        """An item that holds one value a row or a class. `length` is the expected one, if known."""
        if item.stored:
            return item.stored.load()
        if self._is_list(item):
            return read_list(item.file, self.reading, length)
        return list_in(self.table(item), bool(_CLASS_ROLES.fullmatch(item.role or "")))

    def _is_list(self, item: Item) -> bool:
        """Whether an item is a text file with no named columns."""
        is_text = item.file.suffix.lower() in TEXT_SUFFIXES
        return is_text and not has_named_columns(item.file, self.reading)
