"""The classes: which there are, in what order, and the side information that describes them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...data import LeftOut, names
from ...support.errors import InputError
from ...support.types import Floats, Ints
from .. import limits
from ..draft import left_out
from ..errors import gap_error, role_error
from ..formats.cell_table import CellTable
from ..formats.named_array import NamedArray, count_classes, first_number, is_turned
from ..formats.numbers import read_numbers
from ..parts import Parts, count_among, heads_classes, is_word_vectors, one_a_line
from ..roles import MARK_ROLES
from ..scan import Item
from ..vocabulary import GAPS, SUMMARY_ROWS
from .rows import Rows


@dataclass
class ClassList:
    """The classes' names. `source` says where they came from, for messages."""

    names: list[str]
    source: str
    notices: list[str] = field(default_factory=list)
    ids: list[str] | None = None  # written beside the names, as in "12 zebra"
    is_ordered: bool = False  # whether it is a plain list, so that a number is a place in it
    is_array: bool = False  # if so, numbers in another array are always places
    first: int | None = None  # the number of the first class, once the labels have shown it

    def label_positions(self, labels: Sequence[NamedArray]) -> Ints:
        """The class of each example. Several arrays are taken to count from the same number."""
        if len(labels) > 1 and all(_whole_numbers(array) is not None for array in labels):
            # One array alone might seem to count from another number, or to hold names.
            numbers = np.concatenate([array.whole_numbers() for array in labels])
            together = replace(labels[0], values=numbers, row_numbers=None)
            if self.is_ordered or not labels[0].is_column:
                return self.positions(together)
        return np.concatenate([self.positions(array) for array in labels])

    def positions(self, array: NamedArray) -> Ints:
        """The classes that a vector refers to: by name, by id, or by their place in the list."""
        by_name = names.positions(array.texts(), self.names)
        if (by_name >= 0).all() and not (array.is_numeric and self.is_array):
            return by_name
        numbers, by_id = _whole_numbers(array), names.positions(array.texts(), self.ids or ())
        if len(by_id) and (by_id >= 0).all():
            return by_id
        are_names = not self.is_ordered and (array.is_column or (by_name >= 0).any())
        if numbers is None or are_names:
            raise self._unknown_class(array, int(by_name.argmin()))
        if not self.is_ordered:
            self.notices.append(f"The numbers in {array.label} were read as rows of {self.source}.")
        first = self.settle_first(numbers, array)
        return array.positions_among(len(self.names), f"classes in {self.source}", first)

    def settle_first(self, numbers: Ints, array: NamedArray) -> int:
        """The number of the first class. The labels are read first, and so decide it."""
        if self.first is None:
            self.first = first_number(numbers, len(self.names), array, "labels", self.notices)
        return self.first

    def _unknown_class(self, array: NamedArray, entry: int) -> InputError:
        texts = array.texts()
        name = names.clipped(texts[entry])
        place = replace(array, key="").place(entry).removeprefix(array.file).lstrip(",: ")
        return InputError(
            f"{self.source} has no row for class {name!r}, which {array.file} uses "
            f"{texts.count(texts[entry])} times, first in {place}. Add that row, or correct the "
            f"name.{names.suggestion(name, self.names)}"
        )


def _whole_numbers(array: NamedArray) -> Ints | None:
    """A vector as integers, or None if it is text that is not whole numbers."""
    numbers = array.as_numbers()
    if numbers is None or not (array.is_numeric or (numbers == np.round(numbers)).all()):
        return None
    return array.whole_numbers()


@dataclass
class SideTable:
    """Numbers that describe classes. Without `classes`, either side may be that of the classes."""

    label: str
    values: Floats
    classes: NamedArray | None = None  # the class of each row
    attribute_names: Sequence[str] | None = None
    is_by_column: bool = False  # whether a square matrix has one column a class
    marks: list[tuple[NamedArray, str]] = field(default_factory=list)
    descriptions: list[str] | None = None  # of each row; several are one a line
    name: str = "attributes"  # by which the user chooses it
    item: Item | None = None
    codes: dict[str, str] = field(default_factory=dict)  # the name of each class that is a code
    is_word_vectors: bool = False

    @property
    def is_empty(self) -> bool:
        """Whether it has no numbers, so that the classes' words must describe them."""
        return not self.values.size

    def class_list(self, notices: list[str]) -> ClassList:
        """The classes that it names."""
        assert self.classes is not None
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

    def describe(self, descriptions: list[list[str]]) -> None:
        """Take each row's descriptions. Rows that differ in nothing else become one."""
        assert self.classes is not None
        others = zip(self.classes.texts(), *(a.texts() for a, _ in self.marks), strict=True)
        merged: dict[object, tuple[int, list[str]]] = {}
        for row, cells in enumerate(others):
            _, texts = merged.setdefault((cells, self.values[row].tobytes()), (row, []))
            texts += descriptions[row]
        rows = np.array([row for row, _ in merged.values()])
        self.classes, self.values = self.classes.take(rows), self.values[rows]
        self.marks = [(array.take(rows), role) for array, role in self.marks]
        self.descriptions = [one_a_line(texts) for _, texts in merged.values()]

    def descriptions_of(self, classes: ClassList) -> list[str]:
        """Each class's descriptions."""
        assert self.descriptions is not None
        return [self.descriptions[row] for row in self.rows_of(classes)]

    def rename(self, codes: dict[str, str], classes: ClassList | None = None) -> None:
        """Put names in place of the codes in its class column, unless it has these classes."""
        if self.classes and not (classes and count_among(classes.names, self.classes.texts())):
            self.classes = self.classes.renamed(codes)

    def frame(self, classes: ClassList, parts: Parts, unused: list[LeftOut]) -> pd.DataFrame:
        """One row for each of the classes. Any other rows are added to `unused`."""
        count, values, columns = len(classes.names), self.values, self.attribute_names
        if self.is_empty:
            return pd.DataFrame(index=pd.Index(classes.names))
        if self.classes is not None:
            values = values[rows := self.rows_of(classes)]
            if others := np.delete(self.classes.texts(), rows).tolist():
                unused.append(left_out("lines", f"rows of {self.label}", others, "it is no class"))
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
        if columns is None and self.item and self.item.file.is_source:
            columns = _listed_names(parts, values.shape[1])
        columns = columns or [f"attribute {number + 1}" for number in range(values.shape[1])]
        return pd.DataFrame(values.astype(float), classes.names, list(columns))

    def refuse_repeats(self) -> None:
        """Refuse two rows for one class."""
        texts = self.classes.texts() if self.classes else []
        if self.classes and (is_repeat := pd.Index(texts).duplicated()).any():
            row = int(is_repeat.argmax())
            place, name = self.classes.place(row), names.clipped(texts[row])
            raise InputError(f"{place} repeats class {name!r}. Keep one row a class.")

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


def _listed_names(parts: Parts, count: int) -> list[str] | None:
    """The names of `count` attributes, if a list has so many different ones."""
    listed = parts.fitting("attribute-names", count, "attributes")
    found = listed.texts() if listed else []
    if not parts.has_mark("bzsl_format"):
        found = [names.readable(name).replace("::", ": ") for name in found]
    return found if len(set(found)) == count else None


def refuse_summary(place: str, name: str) -> None:
    """Refuse a row of totals. `name` is the row's class or id."""
    if names.loose(name) in SUMMARY_ROWS:
        raise InputError(f"{place} ({name!r}) is a summary of other rows. Remove it.")


def read_side_table(parts: Parts, item: Item, classes: Sequence[str]) -> SideTable:
    """An item as side information about `classes`. A category gives one indicator a value."""
    if (columns := parts.columns(item)) is None:
        return _from_array(parts, item)
    table, numbers = columns.table, read_numbers(columns.table, columns.values("attribute"))
    side = SideTable(table.label, numbers.checked(parts.fill_gaps), name=item.own_name, item=item)
    attribute_names = list(numbers.names)
    if not columns.all("class") and heads_classes(table, classes):
        side.classes = NamedArray(table.label, "", np.array(attribute_names, dtype=object), "text")
        side.values = side.values.T
        return side
    for column in columns.values("category"):
        indicators = _indicators(table, column, parts)
        side.values = np.hstack([side.values, indicators.to_numpy()])
        attribute_names += list(indicators.columns)
        limits.check_table(len(table), len(attribute_names), table.label)
    side.attribute_names = attribute_names if table.has_header else None
    side.marks, side.codes = columns.arrays(*MARK_ROLES), columns.codes()
    side.classes = columns.classes()
    side.is_word_vectors = is_word_vectors(columns, len(classes)) and not side.marks
    if side.classes and len(blank := np.flatnonzero(side.classes.values == "")):
        place = side.classes.place(int(blank[0]))
        raise InputError(f"{place} has no value. Give the row a class, or remove it.")
    if side.classes and (ids := side.classes.ids) and set(ids) >= set(classes):
        apart = names.told_apart(side.classes.texts(), ids)
        side.classes = replace(side.classes, values=np.array(apart, dtype=object))
    if side.classes and (descriptions := columns.descriptions()):
        side.describe(descriptions)
    return side


def _from_array(parts: Parts, item: Item) -> SideTable:
    """A bare matrix. In the benchmarks' original_att, −1 stands for a missing value."""
    array = parts.scan.array(item)
    values, by_column = array.matrix(gaps=True).astype(float), array.style == "matlab"
    if array.key == "original_att":
        values[values == -1] = np.nan
    side = SideTable(array.label, values, is_by_column=by_column, name=item.own_name, item=item)
    for listed in parts.items("class-names", of_source=False):
        if listed.file == item.file and not item.file.is_source:
            side.classes = parts.vector(listed)
            count = len(side.classes.vector())
            side.values = values.T if is_turned(values.shape, count, by_column) else values
            side.classes.require_length(len(side.values), f"rows of {side.label}")
    return side


def _indicators(table: CellTable, column: int, parts: Parts) -> pd.DataFrame:
    """A column of words as one column of 0 and 1 for each word."""
    words = pd.Series([names.loose(text) for text in table.array(column).texts()])
    # Beside "+", a dash is a value of its own.
    gaps = words.isin(GAPS) & ~((words == "-") & (words == "+").any())
    if gaps.any() and not parts.fill_gaps:
        raise gap_error(f"{table.place(int(gaps.argmax()), column)} has no value.")
    limits.check_table(len(words), words.nunique(), table.label)
    name = table.name(column)
    indicators = pd.get_dummies(words.mask(gaps), prefix=name, prefix_sep=": ", dtype=float)
    indicators.loc[gaps] = np.nan
    parts.notices.append(
        f"{table.label}: {name!r} is text, and became {indicators.shape[1]} indicators."
    )
    return indicators


def find_classes(parts: Parts, rows: Rows, main: SideTable) -> tuple[ClassList, list[SideTable]]:
    """The classes, and the tables that may say more about each, such as its role.

    They come from a list of names, or else from the side information, or else from the labels.
    """
    item = next(iter(parts.items("class-names")), None)
    codes = {} if item else _name_the_codes(rows, main)
    is_named = main.classes is not None and not main.is_word_vectors
    described = [main] if is_named else []
    if item and parts.columns(item):
        listing = read_side_table(parts, item, rows.class_names)
        classes = replace(listing.class_list(parts.notices), is_ordered=True)
        described.insert(0, listing)
    elif item:
        classes = listed_classes(parts, item, as_spelled=rows.examples is not None)
    elif is_named:
        classes = main.class_list(parts.notices)
        _refuse_swapped(rows, main)
    else:
        classes = _implied(rows, main, parts.notices)
    if codes:  # A list of unseen classes may still go by them.
        code_of = {name: code for code, name in codes.items()}
        classes.ids = [code_of.get(name, name) for name in classes.names]
    limits.require_at_most(len(classes.names), limits.MAX_CLASSES, "classes", classes.source)
    for table in described:
        table.refuse_repeats()
    return classes, described


def _name_the_codes(rows: Rows, main: SideTable) -> dict[str, str]:
    """Put names in place of the labels' codes, unless attributes go by the codes. Return them."""
    codes, labels = {c: n for c, n in (rows.codes | main.codes).items() if n}, rows.class_names
    goes_by_codes = main.classes is None or count_among(labels, main.classes.texts())
    if not codes or (goes_by_codes and not main.is_empty):
        return {}
    used = Counter(codes[label] for label in labels if label in codes)
    codes = with_own_names(codes) if max(used.values(), default=0) > 1 else codes
    rows.labels = [array.renamed(codes) for array in rows.labels]
    main.rename(codes)
    spare = [*dict.fromkeys(n for code, n in codes.items() if code not in labels and n not in used)]
    more = [codes.get(name, name) for name in rows.more_classes]
    if len(spare) <= len(labels) and main.classes is None:
        more += spare
    elif spare := [name for name in spare if name not in more and not main.codes]:
        rows.left_out.append(left_out("lines", "names of codes", spare, "no example has that code"))
    rows.more_classes = list(dict.fromkeys(more))
    return codes


def with_own_names(codes: dict[str, str]) -> dict[str, str]:
    """Each code's name, such that two codes with one name stay two classes."""
    return dict(zip(codes, names.told_apart(list(codes.values()), list(codes)), strict=True))


def listed_classes(parts: Parts, item: Item, as_spelled: bool = False) -> ClassList:
    """The classes in a list of names. The benchmarks' spelling is made readable."""
    array = parts.vector(item)
    given = array.texts()
    is_verbatim = as_spelled or array.style == "numpy" or parts.has_mark("bzsl_format")
    readable = given if is_verbatim else [names.readable(name) for name in given]
    if len(set(readable)) == len(given):
        given = readable
    elif len(set(given)) < len(given) and array.style == "matlab":
        given = [f"{name} ({number})" for number, name in enumerate(given, 1)]
    else:
        given = names.told_apart(given, array.ids or [str(n + 1) for n in range(len(given))])
    notices, is_array = parts.notices, item.stored is not None
    return ClassList(given, array.label, notices, array.ids, is_ordered=True, is_array=is_array)


def _refuse_swapped(rows: Rows, main: SideTable) -> None:
    """Refuse side information that repeats classes beside samples that do not."""
    given = main.classes.texts() if main.classes is not None else []
    if len(rows.class_names) == len(rows.features) and len(set(given)) < len(given):
        raise role_error(
            f"{main.label} repeats classes and {rows.labels[0].file} does not, so the two look "
            "swapped. The samples have one row an example, and the attributes one row a class. "
            "Rename them, or say which is which",
            main.item.name if main.item else "NAME",
            "samples",
        )


def _implied(rows: Rows, main: SideTable, notices: list[str]) -> ClassList:
    """The classes of side information that does not name them, as far as the labels show them."""
    labels, distinct = rows.labels[0], rows.class_names
    if main.is_empty:
        return ClassList(sorted(distinct) + rows.more_classes, labels.file, notices)
    if main.classes is not None:
        notices.append(f"Of the words in {main.label}, only the classes with examples are used.")
        return ClassList(distinct, labels.file, notices)
    numbers = NamedArray("", "", np.array(distinct, dtype=object), "text").as_numbers()
    shape = main.values.shape
    if numbers is not None and (numbers == np.round(numbers)).all():
        needed = int(numbers.max()) + int(0 in numbers)
        count = count_classes(shape, needed, main.label, main.is_by_column)
        if numbers.max() <= count or len(distinct) not in shape or labels.style == "matlab":
            return _numbered(count, numbers, labels, main, notices)
        ordered = [distinct[position] for position in np.argsort(numbers)]
    else:
        ordered = sorted(distinct, key=str.casefold)
    if len(distinct) not in shape or (numbers is None and ordered != distinct):
        raise role_error(
            f"{main.label} has shape {shape} and no class names, and nothing shows which of the "
            f"{len(distinct)} classes of {labels.file} each row describes. Add a class column, or "
            "a file classes.txt with the names in that order",
            role="class-names",
        )
    notices.append(
        f"{main.label} names no classes, so they were taken in sorted order: "
        f"{names.listed(ordered, 4)}."
    )
    return ClassList(ordered, main.label, notices)


def _numbered(
    count: int, numbers: np.ndarray, labels: NamedArray, main: SideTable, notices: list[str]
) -> ClassList:
    limits.require_at_most(count, limits.MAX_CLASSES, "classes", main.label)
    classes = ClassList([""] * count, main.label, notices, is_ordered=True, is_array=True)
    first = classes.settle_first(numbers.astype(np.intp), labels)
    if labels.style == "matlab":
        classes.names = [f"class {number}" for number in range(1, count + 1)]
    else:
        classes.names = [str(first + position) for position in range(count)]
    if count > len(numbers):
        notices.append(
            f"{main.label} was read as {count} classes, of which {len(numbers)} have examples."
        )
    return classes
