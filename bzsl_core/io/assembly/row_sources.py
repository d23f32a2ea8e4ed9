"""Which files, sheets or arrays hold the examples."""

from contextlib import suppress

from ...support.errors import InputError
from ..formats.cell_table import CellTable
from ..roles import IGNORED
from ..vocabulary import is_number, subject_of, words
from .class_column import class_candidates
from .inventory import Inventory, Item

_HINTS_OF_SIDE_INFORMATION = ("attr", "class", "trait")
_NEARLY_ALL = 0.8  # With this share of distinct classes, a repeat is a slip in the attributes.


def settle_tables(inventory: Inventory) -> None:
    """Correct the offers that a table's name made, where its columns say otherwise."""
    for item in inventory.items:
        if item.is_set or item.stored:
            continue
        if item.role in ("features", "labels") and inventory.is_classed_table(item):
            item.role = None
        elif item.role in ("train-features", "test-features") and inventory.is_classed_table(item):
            item.role = item.role.removesuffix("-features")
    if inventory.is_any_set("test") and not inventory.is_any_set("train"):
        for item in inventory.offers("samples"):
            item.role = "train"
    train, test = inventory.offers("train"), inventory.offers("test")
    if train and inventory.is_classed_table(train[0]):
        # A competition's test.csv has no classes.
        test = [item for item in test if item.is_set or inventory.is_classed_table(item)]
    if train and not test:
        for item in inventory.items:
            if item.role == "test" and not item.is_set:
                item.role = IGNORED
    if not (train and test):
        for item in (*train, *test):
            item.role = item.role if item.is_set else None


def split_tables(inventory: Inventory) -> list[Item]:
    """The tables of training rows and of test rows, which must be about one subject."""
    found = [*inventory.offers("train"), *inventory.offers("test")]
    for role in ("train", "test"):
        offers = inventory.offers(role)
        if len({subject_of(_title(item)) for item in offers if not item.is_set}) > 1:
            inventory.sole(offers, role)
    return [inventory.use(item, item.role or "") for item in found]


def _title(item: Item) -> str:
    """A table's sheet title, or else its file's name without the ending."""
    return item.sheet or item.file.stem


def unnamed_tables(inventory: Inventory) -> list[Item]:
    """The tables that no name or user has given a role, without text files that are prose."""
    found = [item for item in inventory.items if item.role is None and not item.stored]
    n_tables = sum(not item.stored for item in inventory.items)
    return [
        item
        for item in found
        if (n_tables == 2 and len(inventory.items) == 2) or _is_table(inventory, item)
    ]


def _is_table(inventory: Inventory, item: Item) -> bool:
    """False for a text file or a sheet of notes."""
    if item.file.suffix.lower() not in (".txt", ".xlsx"):
        return True
    with suppress(InputError):
        table = inventory.table(item)
        has_numbers = any(is_number(table.texts(c, 1)[0]) for c in range(len(table.header)))
        return len(table) > 1 and (has_numbers or _distinct_share(table) is not None)
    return False


def samples_by_content(inventory: Inventory, must_repeat: bool = False) -> Item | None:
    """Of the tables without a role, the one whose classes repeat."""
    candidates = unnamed_tables(inventory)
    shares = {item: _distinct_share(inventory.table(item)) for item in candidates}
    classed = {item: share for item, share in shares.items() if share is not None}
    repeating = [item for item, share in classed.items() if share < 1]
    repeating = [item for item in repeating if classed[item] < _NEARLY_ALL] or repeating
    if repeating or must_repeat or not candidates:
        return inventory.sole(repeating, "samples") if repeating else None
    if len(candidates) > 2:
        return inventory.sole(candidates, "samples")

    def unlikeliness(item: Item) -> tuple[object, ...]:
        """A key that sorts the likelier table of samples first."""
        hints = [hint in words(_title(item)) for hint in _HINTS_OF_SIDE_INFORMATION]
        return (*hints, item in classed)

    # With one example a class, only the names can tell the two tables apart.
    return min(candidates, key=unlikeliness)


def repeats_classes(inventory: Inventory, item: Item) -> bool:
    """Whether a table has several rows a class, as samples do."""
    return (_distinct_share(inventory.table(item)) or 1) < _NEARLY_ALL


def _distinct_share(table: CellTable) -> float | None:
    """The number of classes for each row of a table, or None if it has no class column."""
    found = class_candidates(table, list(range(len(table.header))))
    return len(set(table.texts(found[0]))) / len(table) if found else None


def features_for(inventory: Inventory, n_rows: int, near: Item) -> Item | None:
    """The features of `n_rows` examples: by name, or else the only matrix of that size."""
    if named := inventory.take_one("features", near):
        return named
    fitting = [item for item in inventory.unused_matrices(n_rows) if item.role is None]
    if not near.stored and near.role == "labels":
        fitting += [
            item for item in unnamed_tables(inventory) if len(inventory.table(item)) == n_rows
        ]
    pictured = {"img", "image", "images", "visual"}
    fitting = [item for item in fitting if pictured & set(words(item.own_name).split())] or fitting
    return inventory.use_sole(fitting, "features") if fitting else None
