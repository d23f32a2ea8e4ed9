"""From files to a Draft: give every part a role, and put the parts together by their roles."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .. import embedded
from ..arrays import Arrays
from ..draft import Draft
from ..layout import SourceFiles
from ..roles import Reading
from . import marks
from .class_list import ClassList
from .classes import find_classes
from .inventory import Inventory
from .row_readers import read_rows
from .rows import Rows
from .side_information import all_side_information, find_side_information, read_side_file
from .side_table import SideTable
from .splits import apply_row_split

__all__ = ["assemble", "read_side_file"]


def assemble(
    source: SourceFiles, reading: Reading, side_file: Path | None = None, chosen: str | None = None
) -> Draft:
    """The data set in some files.

    `side_file` stands in if they hold no side information. `chosen` is the name of the side
    information that the user asked for, which settles a choice between nameless matrices.
    """
    inventory = Inventory(source, reading)
    rows = read_rows(inventory)
    inventory.drop_other_data_sets()
    main = find_side_information(inventory, rows, side_file, chosen)
    classes, described = find_classes(inventory, rows, main)
    draft = Draft(rows.features, classes.label_positions(rows.labels), {})
    draft.ids, draft.examples, draft.is_test = rows.ids, rows.examples, rows.is_test
    draft.notices, draft.files = reading.notices, reading.files
    draft.details = {"feature_names": rows.feature_names, "standardize": rows.is_table}
    draft.details["simulated"] = inventory.has_mark("bzsl_simulated")
    draft.attributes = all_side_information(inventory, main, classes, len(draft.labels))
    for table in described:
        table.refuse_lookalikes(classes, draft.labels)
        if table.descriptions is not None:
            draft.descriptions = [table.descriptions[row] for row in table.rows_of(classes)]
    apply_row_split(inventory, draft, rows)
    _apply_class_roles(inventory, draft, classes, rows, described)
    _restore_embedded(inventory, draft)
    if rows.kept is not None:
        draft.keep_rows(rows.kept)
    inventory.close()
    return draft


def _apply_class_roles(
    inventory: Inventory, draft: Draft, classes: ClassList, rows: Rows, tables: Sequence[SideTable]
) -> None:
    """Mark the unseen and validation classes, from the first place that says which they are."""
    if draft.unseen is not None and not inventory.is_any_set(*marks.CLASS_PART_ROLES):
        return  # The lists of rows have said so.
    found = marks.ClassMarks(classes.names, inventory.reading.notices)
    if not inventory.is_any_set(*marks.CLASS_PART_ROLES):
        for table in tables:
            for array, role in table.marks:
                found.add_column(array, role, table.rows_of(classes))
        for array, role in rows.class_marks:
            found.add_by_row(array, role, draft.labels)
    if not found.says_unseen:
        found.add_listed(inventory, classes)
    if found.says_unseen or draft.unseen is None:
        draft.unseen = found.unseen()
    if draft.unseen is None and inventory.offers("unseen-classes"):
        draft.unseen = np.zeros(len(classes.names), dtype=bool)  # An empty list means none.
    if found.validation.any():
        draft.validation = found.validation


def _restore_embedded(inventory: Inventory, draft: Draft) -> None:
    """Add what `bzsl embed` keeps beside the plain arrays of its file."""
    for file, stored in inventory.own_arrays.items():
        if file in inventory.reading.files and "about" in stored:
            embedded.restore(Arrays(file.name, stored.values()), draft)
