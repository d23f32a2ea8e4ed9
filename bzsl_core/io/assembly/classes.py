"""Which classes there are, and in what order."""

import numpy as np

from ...data import names
from ...support.errors import InputError
from .. import limits
from ..errors import role_error
from ..formats.named_array import NamedArray
from .class_list import ClassList
from .inventory import Inventory, Item
from .rows import Rows
from .side_table import SideTable, read_side_table


def find_classes(
    inventory: Inventory, rows: Rows, main: SideTable
) -> tuple[ClassList, list[SideTable]]:
    """The classes, and the tables that may say more about each, such as its role.

    They come from the side information if it names them, or else from a list of names, or else
    from the labels.
    """
    notices = inventory.reading.notices
    is_named = main.classes is not None and not _is_vocabulary(rows, main)
    described = [main] if is_named else []
    needs_list = not is_named or inventory.is_any_set("class-names")
    if main.classes is not None and not needs_list:
        has_a_label = (names.positions(rows.class_names, main.classes.texts()) >= 0).any()
        needs_list = not has_a_label and not main.classes.ids
    item = inventory.take_one("class-names", main.item) if needs_list else None
    if item and inventory.is_classed_table(item):
        listing = read_side_table(inventory.table(item), inventory.reading, rows.class_names)
        classes = listing.class_list(notices)
        classes.is_ordered = True
        described.insert(0, listing)
    elif item:
        classes = _listed(inventory, item)
    elif is_named:
        classes = main.class_list(notices)
        _refuse_swapped(rows, main)
    else:
        classes = _implied(rows, main, notices)
    limits.require_at_most(len(classes.names), limits.MAX_CLASSES, "classes", classes.source)
    for table in described:
        table.refuse_repeats()
    return classes, described


def _is_vocabulary(rows: Rows, main: SideTable) -> bool:
    """Whether side information is word vectors: it has no header, and most rows are no class."""
    has_header = main.attribute_names is not None or main.is_empty
    return not has_header and not main.marks and len(main.values) > 2 * len(rows.class_names)


def _listed(inventory: Inventory, item: Item) -> ClassList:
    """The classes in a list of names. The benchmarks' spelling is made readable."""
    array = inventory.vector(item)
    given = array.texts()
    is_verbatim = array.style == "numpy" or inventory.has_mark("bzsl_format")
    readable = given if is_verbatim else [names.readable(name) for name in given]
    if len(set(readable)) == len(given):
        given = readable
    elif len(set(given)) < len(given) and array.style == "matlab":
        given = [f"{name} ({number})" for number, name in enumerate(given, 1)]
    elif len(set(given)) < len(given):
        raise InputError(f"{array.label} repeats a name. Give each class its own.")
    notices, is_array = inventory.reading.notices, item.stored is not None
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
        count = _count_classes(int(numbers.max()) + int(0 in numbers), main)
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


def _count_classes(needed: int, main: SideTable) -> int:
    """Which side of a bare matrix counts the classes, given that the labels need so many."""
    shape = main.values.shape
    usual = shape[1] if main.is_by_column else shape[0]
    is_documented = main.label.endswith(".npz: attributes") and usual >= needed
    return needed if needed in shape and not is_documented else usual


def _numbered(
    count: int, numbers: np.ndarray, labels: NamedArray, main: SideTable, notices: list[str]
) -> ClassList:
    """Classes that are known only by their numbers."""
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
