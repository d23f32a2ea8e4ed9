"""The visitor's own scores for the test rows, as further rows of the comparison."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from pathlib import Path

import pandas as pd
import streamlit as st

from bzsl_core import InputError, Params
from bzsl_core.calibration import read_scores
from bzsl_core.data import unused
from bzsl_core.params import is_corrected
from bzsl_core.selection import Comparison

from ...export.tables import csv_text, terms_text
from ...state.view import View
from ...widgets import controls
from ...widgets.text import download, literal, message_of, show_error, show_notes
from ..score_files import CorrectedFile, Reading, ask_for_scores

_FILES, _READINGS = "compared scores", "compared scores read as"
_CORRECT = (
    "Adds each model's scores after Algorithm 1's search. That learns from labelled rows of unseen "
    "classes, so those rows are not strictly zero-shot."
)

#: A file's rows, and its reader's notices.
_Rows = tuple[Comparison, list[str]]


def supplied_scores(view: View) -> Comparison | None:
    """Draw the controls, and return the rows of the visitor's scores, if any may be shown.

    They are the files uploaded here, and the one on the Prior correction page.
    """
    session, saved = view.session, view.session.saved
    if not len(view.data.test_rows):
        return None
    paths, shared = saved.files(_FILES), CorrectedFile.kept_path(session)
    with st.expander("Compare your own model"):
        st.caption(
            "Upload one file a model, with one row for each test row: its `id`, its true `class`, "
            "and a column of logits or probabilities for each class. Without ids, keep the order."
        )
        download("The test rows", lambda: _test_rows(view), "test-rows.csv")
        ask_for_scores("Add to the comparison", partial(_add, view))
        with st.container(horizontal=True, vertical_alignment="center"):
            if shared:
                label = f"Include {literal(shared.name)} from Prior correction"
                shared = shared if controls.toggle(label, "with_upload", default=True) else None
            if not paths and not shared:
                return None
            corrects = controls.toggle("Correct their prior too", "correct_scores", help=_CORRECT)
            if paths:
                st.button("Remove my scores", on_click=saved.remove, args=(_FILES,))
    if view.on_validation:
        st.caption("Your own scores are for the test rows. Switch to Test to see them.")
        return None
    return _rows(view, paths, shared, corrects)


def _test_rows(view: View) -> str:
    """The ids and classes of the rows to score, as CSV."""
    data = view.data
    return csv_text(pd.DataFrame({"id": data.ids[data.test_rows], "class": data.y_test}))


def _add(view: View, files: dict[str, bytes], reading: Reading) -> None:
    """Keep an upload beside the others, in place of any of its name, if it suits the test rows."""
    saved, (name,) = view.session.saved, files
    others = {path.name: path.read_bytes() for path in saved.files(_FILES) if path.name != name}

    def check(paths: Sequence[Path]) -> None:
        _rows_of_file(view, paths[-1].stem, paths[-1], reading, corrects=False)

    paths = saved.put_files(_FILES, others | files, check=check)
    saved.put(_READINGS, saved.get(_READINGS, {}) | {paths[-1].name: reading})


def _rows(
    view: View, paths: Sequence[Path], shared: Path | None, corrects: bool
) -> Comparison | None:
    """The rows of each file that suits the test rows. Of any other, say why it is left out."""
    session, names, found = view.session, list[str](), list[Comparison]()

    def add(path: Path, compute: Callable[..., _Rows], *inputs: object) -> None:
        """Add one file's rows, under a name of its own. They are remade if an input changes."""
        names.append(name := unused(path.stem, names))
        rows = partial(compute, view, name, *inputs, corrects)
        subject = (view.data.digest, inputs, corrects)
        comparison, notices = session.remembered(f"rows of {name}", subject, rows)
        found.append(comparison)
        show_notes(f"{path.name}: {notice}" for notice in notices)

    readings = session.saved.get(_READINGS, {})
    for path in paths:
        try:
            add(path, _rows_of_file, path, readings.get(path.name, {}))
        except InputError as error:  # The split has changed since it was uploaded.
            show_error(message_of(error))
    if shared:
        try:
            file = CorrectedFile.read(session, shared)
            add(shared, _rows_of_shared, file, file.params(session.link))
        except InputError as error:  # It may well be for other data.
            st.caption(literal(f"The scores on Prior correction are not compared. {error}"))
    return reduce(Comparison.joined, found) if found else None


def _rows_of_file(view: View, name: str, path: Path, reading: Reading, corrects: bool) -> _Rows:
    """The row of a file that was uploaded here, and perhaps its corrected row."""
    scored, notices = read_scores(path, **reading)
    return view.explorer.compare([], scores={name: scored}, prior_correction=corrects), notices


def _rows_of_shared(
    view: View, name: str, file: CorrectedFile, params: Params, corrects: bool
) -> _Rows:
    """The rows of the Prior correction page's file, with the corrections that that page shows."""
    compare = partial(view.explorer.compare, [])
    rows = compare(scores={name: file.study.folds[0]})
    name = ", ".join(filter(None, [name, terms_text(params)]))
    if corrects:
        rows = rows.joined(compare(scores={name: file.study.search()}))
    if is_corrected(params):
        by_hand = file.study.at(params.alpha, params.beta)
        rows = rows.joined(compare(scores={f"{name}, α and β set by hand": by_hand}))
    return rows, file.notices
