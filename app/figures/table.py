"""A small table of words, which can follow a slider as a chart does."""

from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple

from .chart import GROUP_COLORS


class Cell(NamedTuple):
    """Plain text, and the colour to write it in."""

    text: str
    tone: Literal["", "unseen", "seen"] = ""


@dataclass(frozen=True)
class Table:
    """Rows of cells under their columns' headings."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def parts(self) -> list[str]:
        """The table as HTML."""
        head = "".join(f"<th>{escape(column)}</th>" for column in self.columns)
        body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in self.rows)
        return [f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"]


def _cell(cell: Cell) -> str:
    """One cell as HTML. A text that is too long for its line can be read in its tooltip."""
    text, color = escape(cell.text), GROUP_COLORS.get(cell.tone, "inherit")
    return f'<td dir="auto" title="{text}" style="color:{color}">{text}</td>'
