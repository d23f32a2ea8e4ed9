"""Counts, credit, and what looks suspect."""

import numpy as np
import pandas as pd
import streamlit as st

from bzsl_core.data import roles, suspicions

from ...export.files import xlsa17_zip
from ...export.provenance import data_note
from ...figures.confusion import class_bars_chart
from ...figures.heat_map import attributes_chart
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.gates import store
from ...widgets.text import download, literal, show_notes, show_table


def show(view: View) -> None:
    data, session = view.data, view.session
    st.markdown(
        f"**{literal(data.name)}**: {data.features.shape[1]:,} features and "
        f"{data.attributes.shape[1]:,} attributes"
        + " :violet-badge[Simulated data]"
        * data.simulated
    )
    source = ", ".join(map(str, view.public_request.paths))
    show_notes([data.credit or f"Read from {source}.", *data.notices])
    with st.spinner("Checking the data…"):
        found = suspicions(data)
    for suspicion in found:
        st.warning(literal(suspicion.text))
        if suspicion.normalizing_helps:
            normalize = controls.guarded(lambda: session.change_data(normalize="zscore"))
            st.button("Normalise the attributes", on_click=normalize)

    classes = pd.DataFrame(
        {
            "class": data.class_names,
            "role": roles(data),
            "group": np.where(data.seen, "seen", "unseen"),
            "training rows": data.train_counts,
            "test rows": np.bincount(data.test_labels, minlength=len(data.seen)),
        }
    )
    counts = classes.assign(classes=1).groupby("role")[["classes", "training rows", "test rows"]]
    show_table(counts.sum().reset_index())
    classes["rows"] = classes["training rows"] + classes["test rows"]
    classes = classes.sort_values(["group", "rows"], ascending=[True, False])
    chart = class_bars_chart(classes, "rows", "Rows")
    show_chart("class-sizes", chart, data_note(data, view.workspace.request.seed))
    download("This data set in the xlsa17 layout", lambda: xlsa17_zip(data), "xlsa17.zip")


def show_attributes(view: View) -> None:
    data, session = view.data, view.session
    binding = controls.bound(
        "attributes", data.attribute_name, lambda name: session.change_data(attributes=name)
    )
    names = sorted([data.attribute_name, *data.other_attributes])
    st.selectbox("Side information", names, width=320, **binding)
    note = data_note(data, view.workspace.request.seed)
    show_chart("attributes", attributes_chart(data.attributes), note)
    file = st.file_uploader("Add other side information: a table with a `class` column")

    def add() -> None:
        key = store(session, [file] if file else [])
        tables = dict.fromkeys([*filter(None, session.link.get("tables", "").split(",")), key])
        name = session.uploads.paths[key][0].stem
        session.change_data(tables=",".join(tables), attributes=name)

    st.button("Use this table", disabled=file is None, on_click=controls.guarded(add))
