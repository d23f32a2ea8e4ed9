"""Counts, credit, and what looks suspect."""

import numpy as np
import pandas as pd
import streamlit as st

from bzsl_core import Dataset
from bzsl_core.data import roles, suspicions
from bzsl_core.evaluation import describe_data

from ...export.files import xlsa17_zip
from ...figures.confusion import class_bars_chart
from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.text import download, literal, show_notes, show_table


def show(view: View) -> None:
    """Draw the overview of the open data."""
    data, session, request = view.data, view.session, view.workspace.request
    title = (
        f"**{literal(session.data_sets()[session.link['data']])}**: "
        f"{data.features.shape[1]:,} features and {data.attributes.shape[1]:,} attributes"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{title} :violet-badge[Simulated data]" if data.simulated else title)
        _offer_reading_again(session, data)
    source = ", ".join(map(session.sources.shown_path, request.paths))
    show_notes([data.credit or (f"Read from {source}." if data.files else ""), *data.notices])
    if data.encoder:
        st.info(literal(data.encoder.caveat))
    _show_suspicions(session, data)

    classes = _class_table(data)
    counts = classes.assign(classes=1).groupby("role")[["classes", "training rows", "test rows"]]
    show_table(counts.sum().reset_index())
    classes["rows"] = classes["training rows"] + classes["test rows"]
    classes = classes.sort_values(["group", "rows"], ascending=[True, False])
    chart = class_bars_chart(classes, "rows", "Rows")
    show_chart("class-sizes", chart, describe_data(data), fixed=True)
    download("This data set in the xlsa17 layout", lambda: xlsa17_zip(data), "xlsa17.zip")


def _offer_reading_again(session: Session, data: Dataset) -> None:
    """A button that leads to the roles and the encoder, if the files are the visitor's own."""
    is_served = session.link["data"] in session.host.offered
    if not data.files or (is_served and not session.host.is_local):
        return

    def review() -> None:
        session.draft.use(session.link)
        session.put("data_tab", "open")

    label = "Roles and encoder" if data.examples else "Roles and text encoding"
    st.button(label, icon=":material/edit:", on_click=controls.guarded(review))


def _show_suspicions(session: Session, data: Dataset) -> None:
    """A warning for each thing that looks wrong, with a remedy where there is one."""
    with st.spinner("Checking the data…"):
        found = suspicions(data)
    for suspicion in found:
        st.warning(literal(suspicion.text))
        if suspicion.normalizing_helps and session.lesson_spec is None:
            normalize = controls.guarded(lambda: session.change_data(normalize="zscore"))
            st.button("Normalise the attributes", on_click=normalize)


def _class_table(data: Dataset) -> pd.DataFrame:
    """One row a class: its role, its group and its numbers of rows."""
    return pd.DataFrame(
        {
            "class": data.class_names,
            "role": roles(data),
            "group": np.where(data.seen, "seen", "unseen"),
            "training rows": data.train_counts,
            "test rows": np.bincount(data.test_labels, minlength=len(data.seen)),
        }
    )
