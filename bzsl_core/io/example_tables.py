"""A table of unlabelled texts, or of photos' paths."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ..data import names
from ..support.errors import InputError
from . import vocabulary as known
from .assembly import column_contents as contents
from .assembly.class_column import headed
from .assembly.columns import SAMPLE_ROLES, Columns, assign
from .assembly.inventory import Inventory
from .formats import TABLE_SUFFIXES, table_chunks
from .formats.cell_table import CellTable, joined
from .formats.numbers import holds_lists
from .layout import SourceFiles
from .photo_files import is_photo
from .roles import Reading


def example_rows(
    path: Path, kind: str, column: str | None, n_features: int, reading: Reading, stream: bool
) -> Iterator[tuple[list[str], pd.DataFrame, list[str]]]:
    """Runs of rows: the cells of this `kind` ("text" or "photo"), the columns by id, and notices.

    `column` names the column of examples. A file that holds `n_features` features gives no runs.
    """
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return
    inventory = Inventory(SourceFiles(path.name, [path], role="samples"), reading)
    offers = inventory.offers("samples") or inventory.offers("features")
    chunks = table_chunks(path, reading, inventory.use_sole(offers, "samples").sheet, stream)
    roles: list[str] = []
    for table in chunks if stream else [joined(chunks)]:
        if not roles:
            roles = _roles(table, kind, column, reading)
            if kind not in roles and _may_hold_features(table, n_features):
                return
        notices = reading.report()
        columns = Columns(table, roles)
        cells = columns.one(kind)
        if cells is None:
            header = names.listed([repr(names.clipped(name)) for name in table.header], 6)
            raise InputError(
                f"{table.label} has no column of {kind}s; its first row is {header}. Give it a "
                f"header row that names that column {kind!r}, or name it with --text-column."
            )
        others = columns.as_text(c for c, role in enumerate(roles) if role != "id")
        yield table.texts(cells), others.set_axis(columns.row_names()), notices


def _roles(table: CellTable, kind: str, named: str | None, reading: Reading) -> list[str]:
    """The columns' roles: the examples, perhaps an id, and the rest ignored."""

    def propose(roles: list[str | None]) -> None:
        """Fill in what the user left open."""
        free = [column for column, role in enumerate(roles) if role is None]
        if named is not None:
            roles[_position(table, named)] = kind
        elif kind not in roles:
            for column in _candidates(table, kind, free)[:1]:
                roles[column] = kind
        for column in free:
            if roles[column] is None and known.is_identifier(table.header[column]):
                roles[column] = "id"

    return assign(table, SAMPLE_ROLES, propose, reading).roles


def _position(table: CellTable, name: str) -> int:
    """The column with this header."""
    if (position := int(names.positions([name], table.header)[0])) < 0:
        raise InputError(
            f"{table.label} has no column {name!r}. Use one of: {names.listed(table.header)}."
        )
    return position


def _candidates(table: CellTable, kind: str, free: list[int]) -> list[int]:
    """The columns that plainly hold examples. One whose header looks like an example does not."""
    if kind == "photo":
        titled = [column for column in free if not is_photo(table.header[column])]
        return [column for column in titled if contents.most(table, column, is_photo)]
    worded = [column for column in free if contents.holds_words(table, column)]
    sentences = [column for column in worded if contents.most(table, column, lambda c: " " in c)]
    is_plain = len(sentences) == 1 and " " not in table.header[sentences[0]]
    return headed(table, free, known.TEXT_HEADERS) or (sentences if is_plain else [])


def _may_hold_features(table: CellTable, n_features: int) -> bool:
    """Whether the table has room for the features themselves."""
    columns = range(len(table.header))
    return len(columns) >= n_features or any(holds_lists(table, column) for column in columns)
