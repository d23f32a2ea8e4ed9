"""A short table that is there to be read: long text wraps, and an interval sits under its score."""

import pandas as pd
import streamlit as st

from ..export.tables import Cell, for_reading
from .text import literal

_NO_BREAK = "\u00a0"


def show_reading_table(name: str, table: pd.DataFrame) -> None:
    """Show every cell whole. The columns "X low" and "X high" go into the cells of X."""
    columns, rows = for_reading(table)
    forms = [_number if table[column].dtype.kind == "f" else _text for column in columns]
    cells = [[form(cell) for form, cell in zip(forms, row, strict=True)] for row in rows]
    shown = pd.DataFrame(cells, columns=[literal(str(column)) for column in columns])
    st.container(key=f"reading-{name}").table(shown, hide_index=True)


def _text(cell: Cell) -> str:
    """Markdown for plain text, whose lines break between settings and not inside one."""
    return literal(cell[0]).replace(r" \= ", f"{_NO_BREAK}={_NO_BREAK}")


def _number(cell: Cell) -> str:
    """Markdown for a score above its interval. No line breaks at a true minus sign."""
    value, interval = (part.replace("-", "−") for part in cell)
    if not interval:
        return value
    ends = interval.strip("[]").replace(", ", f"{_NO_BREAK}to{_NO_BREAK}")
    return f"{value}  \n:small[:gray[{ends}]]"
