"""Messages and tables. Streamlit renders Markdown in most text, so users' words are escaped."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from ..export.tables import csv_text

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds :icons: and :emoji: after escapes are undone, so those need breaking up.
_AFTER_ESCAPES = re.compile(r"(?<=:)(?=[\w+-][\w/+-]*:)")
_WORD_JOINER = "\u2060"


def literal(text: str) -> str:
    """Markdown that shows exactly this text."""
    one_line = _AFTER_ESCAPES.sub(_WORD_JOINER, " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", one_line)


def show_error(message: str) -> None:
    st.error(literal(message))


def show_notes(notes: Iterable[str]) -> None:
    if notes := list(filter(None, notes)):
        st.caption("  \n".join(map(literal, notes)))


def show_table(
    table: pd.DataFrame, name: str = "", provenance: str = "", decimals: int = 1, **options: Any
) -> None:
    """With a `name`, the table can be downloaded."""
    number = st.column_config.NumberColumn(format=f"%.{decimals}f")
    formats = dict.fromkeys(table.select_dtypes("float"), number) | options.pop("formats", {})
    st.dataframe(table, hide_index=True, column_config=formats, placeholder="n/a", **options)
    if name:
        download("CSV", lambda: csv_text(table, provenance), f"{name}.csv")


def download(label: str, content: Any, file: str) -> None:
    """`content` may be a function, which then runs only on a click."""
    st.download_button(
        label,
        content,
        file,
        key=f"download-{file}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
