"""A table whose columns have roles."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data import names
from ...support.errors import InputError
from ..errors import role_error
from ..formats.cell_table import UNCALCULATED, CellTable
from ..formats.named_array import NamedArray
from ..roles import IGNORED, Part, Reading
from ..vocabulary import is_identifier
from .column_contents import repeats

SPLIT_ROLES = ("split", "is-train", "is-test")
MARK_ROLES = ("role", "is-seen", "is-unseen", "is-validation")
FLAG_ROLES = tuple(role for role in (*SPLIT_ROLES, *MARK_ROLES) if role.startswith("is-"))
SAMPLE_ROLES = ("feature", "class", "id", *SPLIT_ROLES, *MARK_ROLES, "text", "photo", IGNORED)
SIDE_ROLES = ("attribute", "category", "class", "id", *MARK_ROLES, "description", IGNORED)

_ONE_COLUMN_ROLES = ("class", "id", "text", "photo", "description")


@dataclass(frozen=True)
class Columns:
    """A table, with a role for each column."""

    table: CellTable
    roles: list[str]

    def all(self, *roles: str) -> list[int]:
        """The columns that have one of these roles."""
        return [column for column, role in enumerate(self.roles) if role in roles]

    def one(self, role: str) -> int | None:
        """The column with this role, if there is one."""
        found = self.all(role)
        if len(found) > 1:
            which = names.listed([repr(self.table.name(column)) for column in found], 6)
            raise role_error(
                f"{self.table.label} has more than one {role} column: {which}. Rename all but one, "
                "or ignore them",
                f"column {found[-1] + 1}",
                IGNORED,
            )
        return found[0] if found else None

    def arrays(self, *roles: str) -> list[tuple[NamedArray, str]]:
        """Each column that has one of these roles, with its role."""
        return [(self.table.array(column), self.roles[column]) for column in self.all(*roles)]

    def ids(self) -> list[str] | None:
        """The id column's cells, if there is one."""
        column = self.one("id")
        if column is None or UNCALCULATED in (texts := self.table.texts(column)):
            return None
        return texts

    def row_names(self) -> list[str]:
        """The ids, or else each row's number in the file."""
        return self.ids() or [str(number) for number in self.table.row_numbers]

    def as_text(self, columns: Iterable[int]) -> pd.DataFrame:
        """Some columns as they were written, each under a name of its own."""
        texts: dict[str, list[str]] = {}
        for column in columns:
            texts[names.unused(self.table.name(column), texts)] = self.table.texts(column)
        return pd.DataFrame(texts, index=range(len(self.table)), dtype=object)

    def classes(self) -> NamedArray:
        """The class column, which must be there and have no gaps."""
        table, column = self.table, self.one("class")
        if column is None:
            header = names.listed([names.clipped(table.name(c)) for c in range(len(self.roles))], 6)
            raise role_error(
                f"{table.label} has no class column; its columns are {header}. Name the column of "
                "classes 'class', or give it that role",
                role="class",
            )
        array = table.array(column)
        if len(blank := np.flatnonzero(array.values == "")):
            place = array.place(int(blank[0]))
            raise InputError(f"{place} has no value. Give the row a class, or remove it.")
        return array

    def values(self, *roles: str) -> list[int]:
        """The columns of features or attributes, each with a name of its own."""
        found = self.all(*roles)
        counts = Counter(self.table.name(column) for column in found)
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise InputError(
                f"{self.table.label} has two columns named {repeated[0]!r}. Rename one."
            )
        return found


def given_roles(table: CellTable, choices: tuple[str, ...], reading: Reading) -> list[str | None]:
    """The role that the user set for each column, by its number or its header."""
    return [
        reading.roles.set_for((*table.address, f"column {column + 1}"), choices)
        or reading.roles.set_for((*table.address, table.name(column)), choices)
        for column in range(len(table.header))
    ]


def assign(
    table: CellTable,
    choices: tuple[str, ...],
    propose: Callable[[list[str | None]], None],
    reading: Reading,
) -> Columns:
    """Take the user's roles, let `propose` fill in the rest, and record the outcome."""
    columns = range(len(table.header))
    given = given_roles(table, choices, reading)
    proposed = list(given)
    propose(proposed)
    roles = [role or IGNORED for role in proposed]
    if "id" not in given:
        ids = [column for column in columns if roles[column] == "id"]
        for column in sorted(ids, key=lambda column: _unlikeliness_as_id(table, column))[1:]:
            roles[column] = IGNORED
    for group in (SPLIT_ROLES, *((role,) for role in _ONE_COLUMN_ROLES)):
        if any(role in group for role in given):
            roles = [
                IGNORED if r in group and not g else r for r, g in zip(roles, given, strict=True)
            ]
    for column, role in enumerate(roles):
        cells = table.texts(column, 3)
        is_blank = not table.header[column] and not any(cells)
        is_evident = role in (choices[0], names.loose(table.header[column])) or is_blank
        values = ", ".join(names.clipped(cell, 24) for cell in cells)
        address = (*table.address, table.name(column))
        reading.roles.record(
            Part(address, "column", role, choices, values, bool(given[column]), is_evident)
        )
    return Columns(table, roles)


def _unlikeliness_as_id(table: CellTable, column: int) -> tuple[bool, ...]:
    """A key that sorts the columns that could be the id, best first."""
    header = table.header[column]
    return names.loose(header) != "id", not is_identifier(header), repeats(table, column)
