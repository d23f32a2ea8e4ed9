"""Messages and tables. Streamlit renders Markdown in most text, so users' words are escaped."""

import re
from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core import InputError
from bzsl_core.io import OptionError

from ..export.tables import csv_text

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds :icons: and :emoji: after escapes are undone, so those need breaking up.
_AFTER_ESCAPES = re.compile(r"(?<=:)(?=[\w+-][\w/+-]*:)")
_WORD_JOINER = "\u2060"

#: The label of the Data page's control for each data option.
CONTROLS = {
    "attributes": "Side information",
    "normalize": "Attributes",
    "unseen": "Unseen classes",
    "standardize": "Standardise features on the training rows",
    "fill_gaps": "Fill gaps with means",
    "seed": "Seed, for what the file leaves open",
    "sample": "Stratified sample: share kept",
    "roles": "Roles",
    "encoding": "Text encoding",
    "encoder": "Encoder",
    "prefix": "Prefix",
    "caption": "Caption",
    "long_texts": "Long texts",
    "text_column": "Roles",
    "new_classes": "New class",
}


def literal(text: str) -> str:
    """Markdown that shows exactly this text."""
    one_line = _AFTER_ESCAPES.sub(_WORD_JOINER, " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", one_line)


def message_of(error: InputError, where: str = "on the Data page") -> str:
    """An error's message for a page: it names the control where a command would name a flag."""
    if isinstance(error, OptionError):
        return error.naming(f"“{CONTROLS.get(error.option, error.option)}” {where}")
    return str(error)


def show_error(message: str) -> None:
    """Show plain text as an error."""
    st.error(literal(message))


def show_notes(notes: Iterable[str]) -> None:
    """Show plain texts in small print, one a line. Empty ones are left out."""
    if notes := list(filter(None, notes)):
        st.caption("  \n".join(map(literal, notes)))


def show_footer(line: str, notes: Iterable[str]) -> None:
    """The one line of plain text under a page, with each note folded behind it once."""
    items = [f"<li>{escape(note)}</li>" for note in dict.fromkeys(notes) if note]
    if not items:
        st.html(f'<p class="bzsl-footer">{escape(line)}</p>')
        return
    count = "1 note" if len(items) == 1 else f"{len(items)} notes"
    summary = f"<summary>{escape(line)} <u>{count}</u></summary>"
    st.html(f'<details class="bzsl-footer">{summary}<ul>{"".join(items)}</ul></details>')


def show_table(
    table: pd.DataFrame, name: str = "", provenance: str = "", decimals: int = 1, **options: Any
) -> None:
    """Show a table. With a `name`, the table can be downloaded."""
    number = st.column_config.NumberColumn(format=f"%.{decimals}f")
    formats = dict.fromkeys(table.select_dtypes("float"), number) | options.pop("formats", {})
    st.dataframe(table, hide_index=True, column_config=formats, placeholder="n/a", **options)
    if name:
        download("CSV", lambda: csv_text(table, provenance), f"{name}.csv")


def download(label: str, content: Any, file: str) -> None:
    """A button that saves `content` as `file`. If that is a function, it runs only on a click."""
    st.download_button(
        label,
        content,
        file,
        key=f"download-{file}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
