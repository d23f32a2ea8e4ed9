"""How a public record prints: a short summary as text, and a table in a notebook."""

from html import escape

import pandas as pd

_ROWS_IN_TEXT, _ROWS_IN_NOTEBOOK = 8, 30
_MOST_COLUMNS = 12
_LONGEST_CELL = 40


class Record:
    """A result that prints as its headline, its marks, and the first rows of its table.

    A subclass gives `_headline` and `to_frame`. If it is a dataclass, it passes `repr=False`.
    The marks are those of its `provenance`, if it has one.
    """

    def _headline(self) -> str:
        """What the record holds, in one line."""
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        """The record as a table."""
        raise NotImplementedError

    def _summary(self) -> pd.DataFrame:
        """The table to print, which by default is the whole one."""
        return self.to_frame()

    def __repr__(self) -> str:
        table, rest = self._first_rows(_ROWS_IN_TEXT)
        text = "" if table.empty else table.to_string(index=False, max_cols=_MOST_COLUMNS)
        return "\n".join(filter(None, [self._title(), text, rest]))

    def _repr_html_(self) -> str:
        table, rest = self._first_rows(_ROWS_IN_NOTEBOOK)
        html = "" if table.empty else table.to_html(index=False, max_cols=_MOST_COLUMNS)
        return as_html(self._title(), rest, table=html)

    def _title(self) -> str:
        marks = getattr(getattr(self, "provenance", None), "marks", ())
        title = f"{type(self).__name__}: {self._headline()}"
        return f"{title} [{'; '.join(marks)}]" if marks else title

    def _first_rows(self, count: int) -> tuple[pd.DataFrame, str]:
        """The table's first rows as short texts, and a line on those that are left out."""
        table = self._summary()
        if not pd.api.types.is_integer_dtype(table.index):
            table = table.rename_axis(table.index.name or "").reset_index()
        rest = f"… {len(table) - count:,} more in to_frame()" if len(table) > count else ""
        return table.head(count).map(_cell), rest


def as_html(title: str, *sentences: str, table: str = "") -> str:
    """A notebook's form of a plain title, a table that is HTML already, and plain sentences."""
    first, *rest = (f"<p>{escape(text)}</p>" for text in (title, *sentences) if text)
    # Without these classes, MathJax would typeset a name that has two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{first}{table}{"".join(rest)}</div>'


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"
    text = str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
