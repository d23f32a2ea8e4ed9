"""A comparison on the page: its marks, its chart, its table and its downloads."""

import pandas as pd
import streamlit as st

from bzsl_core.metrics import LEVEL
from bzsl_core.selection import Comparison

from ...export.comparison import comparison_csv, comparison_latex, gains_note, interval_kind
from ...export.tables import csv_text
from ...figures.comparison import comparison_chart
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.reading_table import show_reading_table
from ...widgets.text import download, show_notes

_POLL_SECONDS = 1.5
_ON_VALIDATION = ["Model", "Validation H", "Settings"]
_ON_TEST = [
    "Model", "U", "S", "H", "H low", "H high", "H sd", "A", "H gain", "H gain low", "H gain high",
    "Unseen only", "Validation H", "Settings",
]  # fmt: skip
_FOLDS = (
    "Prototypes and the extended search are tuned on folds of classes, so their validation H comes "
    "from other rows than the rest."
)


def hides_scores(view: View, comparison: Comparison) -> bool:
    """Whether the comparison's scores rest on test rows, which the page is not showing."""
    return view.on_validation and not comparison.seen_only


@st.fragment(run_every=_POLL_SECONDS)
def show_rows_so_far(view: View, comparison: Comparison) -> None:
    """The table of a comparison that is still running. It redraws itself."""
    if comparison.rows:
        show_reading_table("so-far", _shown(view, comparison, comparison.to_frame()))


def show_comparison(view: View, comparison: Comparison, name: str) -> None:
    """Draw a comparison that has ended. `name` is that of its files."""
    if comparison.marks:
        st.markdown(" ".join(f":orange-badge[{mark}]" for mark in comparison.marks))
    if hides_scores(view, comparison):
        _show_validation(view, comparison, name)
    else:
        _show_scores(view, comparison, name)
    if len(view.data.validation_classes) and not comparison.redrawn:
        show_notes([_FOLDS])


def _show_validation(view: View, comparison: Comparison, name: str) -> None:
    """What was chosen, and its H on validation. Nothing here rests on a test row."""
    table = _shown(view, comparison, comparison.to_frame())
    stopped = "" if comparison.finished else "Stopped early. "
    note = f"{stopped}{comparison.data} Each row tuned and scored on validation rows."
    show_reading_table(name, table)
    with st.container(horizontal=True, vertical_alignment="center"):
        if view.session.in_homework:
            st.caption("Test scores are hidden until the homework is handed in.")
        elif len(view.data.test_rows):
            st.button("Show the test scores", on_click=view.session.put, args=("rows", "test"))
        download("CSV", lambda: csv_text(table, note), f"{name}.csv")


def _show_scores(view: View, comparison: Comparison, name: str) -> None:
    """The chart and the table of scores, with gains over a model that the visitor may choose."""
    labels = {key: rows[0].label for key, rows in comparison.by_model.items()}
    chart_area, against, note = st.container(), None, comparison.provenance
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(labels) > 1:
            options = {"first": "The first model"} | labels
            picked = controls.select("Gain over", "against", options, width=280)
            against = picked if picked in labels else None
        download("CSV", lambda: comparison_csv(comparison, against), f"{name}.csv")
        download("LaTeX", lambda: comparison_latex(comparison, against), f"{name}.tex")
        if comparison.redrawn:
            by_split = comparison.by_split
            download("Each split", lambda: csv_text(by_split(), note), "each-split.csv")
    table = comparison.to_frame(against)
    if table["H"].notna().any():
        with chart_area:
            show_chart(name, comparison_chart(comparison, against), note, fixed=True)
    show_reading_table(name, _shown(view, comparison, table))
    terms = (
        f"Grey ranges are {LEVEL}% {interval_kind(comparison)}. {gains_note(table)} "
        "Unseen only is classic zero-shot accuracy, where seen classes do not compete."
    )
    show_notes([terms, note])


def _shown(view: View, comparison: Comparison, table: pd.DataFrame) -> pd.DataFrame:
    """The columns that the page shows."""
    wanted = _ON_VALIDATION if hides_scores(view, comparison) else _ON_TEST
    shown = table[[column for column in wanted if column in table]]
    return shown.drop(columns="Settings") if comparison.redrawn else shown
