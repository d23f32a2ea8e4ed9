"""One table or matrix of side information, before it is matched to the classes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...data import names
from ...support.errors import InputError
from ...support.types import Floats, Ints
from .. import limits
from ..errors import gap_error, role_error
from ..formats.cell_table import CellTable
from ..formats.named_array import NamedArray, is_turned
from ..formats.numbers import read_numbers
from ..roles import Reading
from ..vocabulary import GAPS, SUMMARY_ROWS
from .class_column import heads_classes
from .class_list import ClassList
from .column_proposals import side_columns
from .columns import MARK_ROLES
from .inventory import Inventory, Item


@dataclass
class SideTable:
    """Numbers that describe classes. Without `classes`, either side may be that of the classes."""

    label: str
    values: Floats
    classes: NamedArray | None = None  # the class of each row
    attribute_names: Sequence[str] | None = None
    is_by_column: bool = False  # whether a square matrix has one column a class
    marks: list[tuple[NamedArray, str]] = field(default_factory=list)
    descriptions: list[str] | None = None
    name: str = "attributes"  # by which the user chooses it
    item: Item | None = None

    @property
    def is_empty(self) -> bool:
        """Whether it has no numbers, so that the classes' words must describe them."""
        return not self.values.size

    def class_list(self, notices: list[str]) -> ClassList:
        """The classes that it names."""
        if self.classes is None:
            raise role_error(f"{self.label} has no class column. Say which it is", role="class")
        return ClassList(self.classes.texts(), self.label, notices, self.classes.ids)

    def rows_of(self, classes: ClassList) -> Ints:
        """Each class's row, by name."""
        known = self.class_list([]).names
        found = names.positions(classes.names, known)
        if len(missing := np.flatnonzero(found < 0)):
            name = classes.names[missing[0]]
            raise InputError(
                f"{self.label} has no row for class {name!r} ({len(missing)} missing in all). "
                f"Give every class a row.{names.suggestion(name, known)}"
            )
        return found

    def frame(self, classes: ClassList, inventory: Inventory | None = None) -> pd.DataFrame:
        """One row for each of the classes. A list in `inventory` may name the attributes."""
        count, values, columns = len(classes.names), self.values, self.attribute_names
        if self.is_empty:
            return pd.DataFrame(index=pd.Index(classes.names))
        if self.classes is not None:
            values = values[self.rows_of(classes)]
        elif count not in values.shape:
            raise InputError(
                f"{self.label} has shape {values.shape}, but there are {count} class names. Give "
                "it one row or column a class, or a column with the classes' names."
            )
        else:
            if is_turned(values.shape, count, self.is_by_column):
                values, columns = values.T, None
            if self.item is None or self.item.stored is None:
                side = "row" if values is self.values else "column"
                classes.notices.append(
                    f"{self.label} names no classes, and was read as one {side} a class, in the "
                    f"order {names.listed(classes.names, 3)}."
                )
        limits.check_table(count, values.shape[1], self.label)
        if columns is None and inventory:
            columns = _listed_names(inventory, values.shape[1])
        columns = columns or [f"attribute {number + 1}" for number in range(values.shape[1])]
        return pd.DataFrame(values.astype(float), classes.names, list(columns))

    def refuse_repeats(self) -> None:
        """Refuse two rows for one class."""
        if self.classes is not None:
            texts = self.classes.texts()
            if len(repeated := np.flatnonzero(pd.Index(texts).duplicated())):
                row = int(repeated[0])
                raise InputError(
                    f"{self.classes.place(row)} repeats class {names.clipped(texts[row])!r}. "
                    "Keep one row a class."
                )

    def refuse_lookalikes(self, classes: ClassList, labels: Ints) -> None:
        """A row that no example uses becomes an unseen class, so it had better be one."""
        if self.classes is None:
            return
        spellings = Counter(map(names.loose, classes.names))
        rows = self.rows_of(classes)
        for position in np.setdiff1d(np.arange(len(classes.names)), labels):
            name = classes.names[position]
            place = replace(self.classes, key="").place(rows[position])
            refuse_summary(place, name)
            if spellings[names.loose(name)] > 1 and len(name) > 1:
                raise InputError(
                    f"{place}: class {name!r} differs from another only in case or spacing, "
                    "and has no examples. Remove or rename it."
                )


def _listed_names(inventory: Inventory, count: int) -> list[str] | None:
    """The names of `count` attributes, if a list has so many different ones."""
    listed = inventory.take_fitting("attribute-names", count, "attributes")
    found = listed.texts() if listed else []
    if not inventory.has_mark("bzsl_format"):
        found = [names.readable(name).replace("::", ": ") for name in found]
    return found if len(set(found)) == count else None


def refuse_summary(place: str, name: str) -> None:
    """Refuse a row of totals. `name` is the row's class or id."""
    if names.loose(name) in SUMMARY_ROWS:
        raise InputError(f"{place} ({name!r}) is a summary of other rows. Remove it.")


def from_array(array: NamedArray) -> SideTable:
    """A bare matrix. In the benchmarks' original_att, −1 stands for a missing value."""
    values = array.matrix(gaps=True).astype(float)
    if array.key == "original_att":
        values[values == -1] = np.nan
    return SideTable(array.label, values, is_by_column=array.style == "matlab")


def read_side_table(table: CellTable, reading: Reading, classes: Sequence[str]) -> SideTable:
    """A table of side information about `classes`. A category gives one indicator a value."""
    columns = side_columns(table, reading, classes)
    numbers = read_numbers(table, columns.values("attribute"))
    values, attribute_names = numbers.checked(reading.fill_gaps), list(numbers.names)
    if columns.one("class") is None and heads_classes(table, classes):
        named = NamedArray(table.label, "", np.array(attribute_names, dtype=object), "text")
        return SideTable(table.label, values.T, named)
    for column in columns.values("category"):
        indicators = _indicators(table, column, reading)
        values = np.hstack([values, indicators.to_numpy()])
        attribute_names += list(indicators.columns)
        limits.check_table(len(table), len(attribute_names), table.label)
    side = SideTable(
        table.label, values, attribute_names=attribute_names if table.has_header else None
    )
    side.marks = columns.arrays(*MARK_ROLES)
    if (described := columns.one("description")) is not None:
        side.descriptions = table.array(described).texts()
    if columns.one("class") is not None or side.marks or side.is_empty:
        side.classes = replace(columns.classes(), ids=columns.ids())
    return side


def _indicators(table: CellTable, column: int, reading: Reading) -> pd.DataFrame:
    """A column of words as one column of 0 and 1 for each word."""
    words = pd.Series([names.loose(text) for text in table.array(column).texts()])
    # Beside "+", a dash is a value of its own.
    gaps = words.isin(GAPS) & ~((words == "-") & (words == "+").any())
    if gaps.any() and not reading.fill_gaps:
        raise gap_error(f"{table.place(int(gaps.argmax()), column)} has no value.")
    limits.check_table(len(words), words.nunique(), table.label)
    name = table.name(column)
    indicators = pd.get_dummies(words.mask(gaps), prefix=name, prefix_sep=": ", dtype=float)
    indicators.loc[gaps] = np.nan
    reading.notices.append(
        f"{table.label}: {name!r} is text, and became {indicators.shape[1]} indicators."
    )
    return indicators
