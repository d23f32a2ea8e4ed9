"""The Meta-classes page: a map of all classes, why each unseen one fails, and one class opened."""

from functools import partial

import streamlit as st

from bzsl_core import Params
from bzsl_core.families import family_of
from bzsl_core.inspection import Diagnosis

from ...figures.chart import Chart
from ...figures.class_map import class_map_chart
from ...figures.diagnosis import HEADINGS, diagnosis_chart
from ...state.view import View
from ...state.what_if import WhatIf
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.class_picture import NO_META_CLASSES, TAB, fold_provenance, open_class
from ...widgets.export_menu import ask, mention
from ...widgets.live import live_params
from ...widgets.progress import spinner_unless
from ...widgets.scores import FOOTER_PIXELS, show_model_notes, show_scores
from ...widgets.text import show_table
from .one_class import show_class
from .steering import show_banner

_TABS = {"map": "Map", "diagnosis": "Diagnosis", "class": "One class"}
_HELP = {
    "accuracy": "The percentage of its rows that the model gets right",
    "without_seen": "Its accuracy if no seen class competed",
    "best_members": "Its accuracy with the K members that bring it nearest to its rows",
    "best_blend": "Its accuracy at the best blend of all the seen classes' means",
    "own_mean": "Its accuracy at the mean of its own rows",
}


def show(view: View) -> None:
    """Draw the page."""
    if family_of(view.params).is_baseline:
        show_scores(view)
        st.info(NO_META_CLASSES)
        return
    edits, link = WhatIf(view), view.session.link
    view, strip = edits.view, st.container()
    with st.container():  # It keeps its place when empty, so that the figures stay mounted.
        show_banner(edits)
        with spinner_unless(view.explorer.is_quick(view.params, view.rows), "Fitting the model…"):
            view.explorer.evaluate(view.params, view.rows)
    if "class" in link:
        link.setdefault(TAB, "class")  # A link that names a class is about that class.
    tab, area = controls.tabs(TAB, _TABS)
    with area:
        if tab == "class":
            show_class(edits, view)
    with strip:  # The scores follow the sliders that are drawn before them.
        show_scores(view)
    with area:
        if tab == "map":
            _show_map(view)
        elif tab == "diagnosis":
            _show_diagnosis(view)
    show_model_notes(view)


def _show_map(view: View) -> None:
    """The map, under a box that finds a class and, on validation, the choice of a fold."""
    explorer, rows, session = view.explorer, view.rows, view.session
    folds = explorer.task(rows).folds
    with st.container(horizontal=True, vertical_alignment="center"):
        options = {"": "Find a class"} | {name: name for name in sorted(folds[0].data.class_names)}
        focus = controls.select(
            "Find a class", "find", options, label_visibility="collapsed", width=240
        )
        if focus:
            st.button("Open it", on_click=open_class, args=(session, focus))
        fold = 0
        if len(folds) > 1:
            numbers = {str(fold): f"Fold {fold + 1}" for fold in range(len(folds))}
            fold = int(controls.segments("Fold", "fold", numbers, label_visibility="collapsed"))
        st.caption("Similar classes lie close together. Click one to see why it fails.")

    def chart_at(params: Params, along: str) -> Chart:
        return class_map_chart(explorer.class_map(params, rows, fold=fold), focus)

    mention(view, "class_map", figure="class_map", fold=fold)
    live = live_params(view, chart_at, also=(focus, fold), is_kept=True)
    on_click = partial(open_class, session)
    show_chart("class-map", live, fold_provenance(view, fold), on_click, fill=FOOTER_PIXELS)


def _show_diagnosis(view: View) -> None:
    """Where U is lost, over a row for each unseen class."""
    with st.spinner("Trying four remedies on each class…"):
        record: Diagnosis = ask(view, "diagnose", figure="diagnosis")
    table, provenance = record.to_frame(), view.provenance(unseen_labels=True)
    if table.empty:
        st.info("No unseen class has test rows. Switch to Validation for a diagnosis.")
        return
    st.markdown(
        f"**Where U is lost** :orange-badge[A diagnosis: it reads the {view.rows} rows' labels]"
    )
    show_chart("diagnosis", diagnosis_chart(record), provenance)
    st.caption("Each remedy is tried on one class at a time. Click a row to open its class.")

    def open_row() -> None:
        for row, _ in st.session_state["diagnosis-table"]["selection"]["cells"]:
            open_class(view.session, table["class"][row])

    number = partial(st.column_config.NumberColumn, format="%.0f")
    columns = HEADINGS | {name: number(HEADINGS[name], help=text) for name, text in _HELP.items()}
    show_table(
        table,
        "diagnosis",
        provenance,
        formats=columns,
        column_order=list(HEADINGS),
        key="diagnosis-table",
        on_select=open_row,
        selection_mode="single-cell",
    )
    with st.expander("Classes that the side information tells apart least well"):
        pairs = view.explorer.lookalikes()
        in_words = view.data.is_described_in_words
        show_table(pairs.drop(columns="differ in") if in_words else pairs, decimals=2)
        st.caption(
            "Distance 1 is that of a typical class from its nearest. For a pair near 0, add an "
            "attribute, or words, that only one of them has."
        )
