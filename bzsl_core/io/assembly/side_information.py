"""Which files, sheets or arrays describe the classes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...data import names
from ...support.errors import InputError
from ..formats.named_array import is_turned
from ..layout import SourceFiles
from ..roles import Reading
from .class_list import ClassList
from .inventory import Inventory, Item
from .row_sources import repeats_classes, unnamed_tables
from .rows import Rows
from .side_table import SideTable, from_array, read_side_table


def find_side_information(
    inventory: Inventory, rows: Rows, side_file: Path | None, chosen: str | None
) -> SideTable:
    """The data set's own side information, or that in `side_file`, or else an empty table."""
    classes = rows.class_names
    offers = inventory.offers("attributes") or _unnamed_candidates(inventory, rows, side_file)
    if side_file:
        offers = [
            item for item in offers if item.stored or item.file not in inventory.source.beside
        ]
    offers = [item for item in offers if item.own_name == chosen and not item.is_standard] or offers
    if len(offers) > 1 and side_file and not any(item.is_standard for item in offers):
        offers = []
    if offers:
        is_ranked = all(item.is_set or (item.stored and item.is_standard) for item in offers)
        item = offers[0] if is_ranked else inventory.sole(offers, "attributes")
        return _read_item(inventory, inventory.use(item, "attributes"), classes)
    if side_file:
        return _read_file(side_file, inventory.reading, classes)
    if rows.examples is None and chosen != "names":
        raise inventory.missing_error("attributes")
    return SideTable(inventory.source.label, np.zeros((0, 0)), name="names")


def _unnamed_candidates(inventory: Inventory, rows: Rows, side_file: Path | None) -> list[Item]:
    """The parts that could be side information, though no name says so."""
    n_rows, n_classes = len(rows.features), len(rows.class_names)
    listed = [max(item.shape) for item in inventory.offers("class-names") if item.shape]
    counts = {n_classes, *listed}
    fitting = inventory.unused_matrices(*counts)
    found = [item for item in fitting if n_rows not in item.shape or n_rows in counts]
    tables = [] if found else unnamed_tables(inventory)
    tables = [item for item in tables if item.file.suffix.lower() != ".txt"] or tables
    found = found or [item for item in tables if not repeats_classes(inventory, item)] or tables
    found = found or [i for i in inventory.offers("class-names") if inventory.is_classed_table(i)]
    return [item for item in found if not (side_file and item.file.samefile(side_file))]


def _read_item(inventory: Inventory, item: Item, classes: Sequence[str]) -> SideTable:
    """An item as side information."""
    if item.stored:
        side = from_array(item.stored.load())
    else:
        side = read_side_table(inventory.table(item), inventory.reading, classes)
    side.name, side.item = item.own_name, item
    return side


def all_side_information(
    inventory: Inventory, main: SideTable, classes: ClassList, n_rows: int
) -> dict[str, pd.DataFrame]:
    """The main table first, then any that the user added, and the other matrices in its file."""
    tables = {main.name: main.frame(classes, inventory)}
    count = len(classes.names)
    for item in inventory.items:
        if item.is_taken or item.role == "ignored":
            continue
        is_further = item.is_set and item.role == "attributes"
        if not item.is_set and item.stored and main.item and item.file == main.item.file:
            sides = item.shape if main.is_by_column else item.shape[:1]
            is_by_example = n_rows != count and n_rows in item.shape
            is_further = item.stored.is_matrix and count in sides and not is_by_example
        if is_further:
            side = _read_item(inventory, inventory.use(item, "attributes"), classes.names)
            tables[names.unused(side.name, tables)] = side.frame(classes, inventory)
    return tables


def read_side_file(path: Path, reading: Reading, classes: pd.Index) -> pd.DataFrame:
    """The side information in a file of its own, with one row for each of the classes."""
    wanted = [str(name) for name in classes]
    side = _read_file(path, reading, wanted)
    if side.attribute_names is not None:  # Word vectors may well repeat some word.
        side.refuse_repeats()
    return side.frame(ClassList(wanted, "the data set", reading.notices)).set_axis(classes)


def _read_file(path: Path, reading: Reading, classes: Sequence[str]) -> SideTable:
    """The one table or matrix in a file that the user named as side information."""
    inventory = Inventory(SourceFiles(path.name, [path], role="attributes"), reading)
    matrices = inventory.unused_matrices(len(classes)) or inventory.unused_matrices()
    item = inventory.use_sole(inventory.offers("attributes") or matrices, "attributes")
    side = _read_item(inventory, item, classes)
    side.name, side.item = path.stem, None
    if item.stored and (listed := inventory.take_one("class-names")):
        side.classes = inventory.vector(listed)
        count = len(side.classes.vector())
        if is_turned(side.values.shape, count, side.is_by_column):
            side.values = side.values.T
        if len(side.values) != count:
            raise InputError(
                f"{side.label} has shape {side.values.shape}, but there are {count} class names. "
                "Give it one row a class."
            )
    inventory.close()
    return side
