"""The visitor's own scores for the test rows, as further rows of the comparison."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import streamlit as st

from bzsl_core import InputError
from bzsl_core.data import unused
from bzsl_core.selection import Comparison

from ...export.tables import csv_text
from ...state.view import View
from ...widgets import controls
from ...widgets.gates import contents
from ...widgets.text import download, message_of, show_error
from .trial import keep_if_readable

_FILES = "compared scores"


def supplied_scores(view: View) -> Comparison | None:
    """Draw the uploader, and return the rows of the files that are kept, if any may be shown."""
    saved = view.session.saved
    if view.session.in_homework or not len(view.data.test_rows):
        return None
    paths = saved.files(_FILES)
    with st.expander("Compare your own model"):
        st.caption(
            "Upload one file a model, with one row for each test row: its `id`, its true `class`, "
            "and a column of logits or probabilities for each class. Without ids, keep the order."
        )
        download("The test rows", lambda: _test_rows(view), "test-rows.csv")
        file = st.file_uploader("Scores", label_visibility="collapsed")
        files = [file] if file else []

        def add() -> None:
            """Keep the upload beside the files that are there, in place of any of its name."""
            both = {path.name: path.read_bytes() for path in paths} | contents(files)
            keep_if_readable(saved, _FILES, both, lambda trial: _compared(view, trial))

        with st.container(horizontal=True):
            st.button("Add to the comparison", disabled=not files, on_click=controls.guarded(add))
            if paths:
                st.button("Remove my scores", on_click=saved.remove, args=(_FILES,))
    if not paths:
        return None
    if view.on_validation:
        st.caption("Your own scores are for the test rows. Switch to Test to see them.")
        return None
    try:
        return _remembered(view, paths)
    except InputError as error:  # The split has changed since they were uploaded.
        show_error(message_of(error))
        return None


def _test_rows(view: View) -> str:
    """The ids and classes of the rows to score, as CSV."""
    data = view.data
    return csv_text(pd.DataFrame({"id": data.ids[data.test_rows], "class": data.y_test}))


def _remembered(view: View, paths: Sequence[Path]) -> Comparison:
    """`_compared`, read once for these files on this split."""
    subject, comparison = view.session.kept.get(_FILES, (None, None))
    if subject != (paths, view.data.digest):
        comparison = _compared(view, paths)
        view.session.kept[_FILES] = (paths, view.data.digest), comparison
    return comparison


def _compared(view: View, paths: Sequence[Path]) -> Comparison:
    """A row for each file, under its name."""
    named: dict[str, Path] = {}
    for path in paths:
        named[unused(path.stem, named)] = path
    return view.explorer.compare([], scores=named)
