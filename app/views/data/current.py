"""The tabs about the open data: what was read, its side information, and its split and scaling."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import streamlit as st

from bzsl_core import Dataset
from bzsl_core.data import roles
from bzsl_core.encoders import has_extra
from bzsl_core.evaluation import describe_data
from bzsl_core.io import DATA_OPTIONS

from ...export.files import xlsa17_zip
from ...figures.confusion import class_bars_chart
from ...figures.heat_map import attributes_chart
from ...state.link import changed, unseen_names
from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.loading import take_uploads
from ...widgets.text import CONTROLS, download, literal, show_footer, show_table
from .encoders import show_new_classes

_CHANCE = "no better than chance"  # The notice that says so is shown as a warning.
_NORMALIZATIONS = {
    "auto": "As the training rows choose",
    "none": "As they are",
    "range": "Each by its range",
    "l2": "Unit length (L2)",
    "zscore": "Z-scores",
}


def show_overview(view: View) -> None:
    """Draw the overview of the open data."""
    data, session, request = view.data, view.session, view.workspace.request
    title = (
        f"**{literal(session.data_sets()[session.link['data']])}**: "
        f"{data.features.shape[1]:,} features and {data.attributes.shape[1]:,} attributes"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{title} :violet-badge[Simulated data]" if data.simulated else title)
        _offer_reading_again(session, data)
        download("In the xlsa17 layout", lambda: xlsa17_zip(data), "xlsa17.zip")
    source = ", ".join(map(session.sources.shown_path, request.paths))
    credit = data.credit or (f"Read from {source}." if data.files else "")
    warnings = [notice for notice in data.notices if _CHANCE in notice]
    for warning in warnings:
        st.warning(literal(warning))

    classes = _class_table(data)
    counts = classes.assign(classes=1).groupby("role")[["classes", "training rows", "test rows"]]
    show_table(counts.sum().reset_index())
    classes["rows"] = classes["training rows"] + classes["test rows"]
    classes = classes.sort_values(["group", "rows"], ascending=[True, False])
    chart = class_bars_chart(classes, "rows", "Rows")
    show_chart("class-sizes", chart, describe_data(data), fixed=True)
    notes = [*data.account[1:], *data.notices, data.encoder.caveat if data.encoder else "", credit]
    show_footer(data.account[0], [note for note in notes if note not in warnings])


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


def _class_table(data: Dataset) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "class": data.class_names,
            "role": roles(data),
            "group": np.where(data.seen, "seen", "unseen"),
            "training rows": data.train_counts,
            "test rows": np.bincount(data.test_labels, minlength=len(data.seen)),
        }
    )


def show_attributes(view: View) -> None:
    """Draw the tab for side information."""
    data, session = view.data, view.session

    def choose(name: str) -> None:
        if name in data.other_attributes:
            session.change_data(attributes=name)
        else:
            session.load_in_background(session.link["data"], attributes=name)

    binding = controls.bound("attributes", data.attribute_name, choose)
    st.selectbox(CONTROLS["attributes"], _tables_of(data), width=320, **binding)
    if data.encoder:
        show_new_classes(view)
    note = describe_data(data)
    show_chart("attributes", attributes_chart(data.attributes), note, fixed=True)
    if session.lesson_spec is None:
        label = "Add other side information: a table with a `class` column"
        take_uploads(label, "table", lambda files, _: _add(session, files))


def _tables_of(data: Dataset) -> list[str]:
    """The names of the side information that is there, or can be made from the classes' words."""
    names = {data.attribute_name, *data.other_attributes}
    if data.encoder or has_extra():
        names.add("names")
    if any(data.descriptions or ()):
        names.add("descriptions")
    return sorted(names)


def _add(session: Session, files: dict[str, bytes]) -> None:
    """Use an uploaded table. It replaces an earlier upload of the same name."""
    sources = session.sources
    added = sources.add_files(files)
    [path] = sources.files(added)
    earlier = list(filter(None, session.link.get("tables", "").split(",")))
    tables = [name for name in earlier if sources.files(name)[0].name != path.name]
    link = session.link | {"tables": ",".join([*tables, added])}
    named = {table: name for name, table in sources.request(link).named_tables().items()}
    try:
        session.change_data(tables=link["tables"], attributes=named[path])
    finally:
        # Whichever of the old and the new table is now used by nothing takes no more room.
        for name in {*earlier, added}:
            if not sources.is_in_use(name) and name not in session.link.get("tables", ""):
                sources.records(name).delete()


def show_options(view: View) -> None:
    """Draw the form. Apply changes what was changed in it, and nothing else."""
    if view.session.lesson_spec is not None:
        st.info("A lesson fixes this data. To change it, download it on Overview and upload that.")
        return
    data, request = view.data, view.workspace.request
    normalizations = list(_NORMALIZATIONS)
    before = {name: getattr(request, name) for name in ("seed", "sample", "fill_gaps")}
    before |= {"normalize": request.normalize or "auto", "standardize": data.standardize}
    with st.form(f"options-{hash(request)}", border=False):
        hint = "None: the files or the seed choose"
        unseen = st.multiselect(
            CONTROLS["unseen"], data.class_names, unseen_names(data), placeholder=hint
        )
        left, middle, right = st.columns(3)
        at, words = normalizations.index(before["normalize"]), _NORMALIZATIONS.__getitem__
        after = {
            "normalize": left.selectbox(CONTROLS["normalize"], normalizations, at, words),
            "seed": middle.number_input(CONTROLS["seed"], 0, value=request.seed),
            "sample": right.number_input(
                CONTROLS["sample"], 0.0, 1.0, float(request.sample), 0.1, format="%g"
            ),
            "standardize": st.checkbox(CONTROLS["standardize"], data.standardize),
            "fill_gaps": st.checkbox(CONTROLS["fill_gaps"], request.fill_gaps),
        }
        if not st.form_submit_button("Apply", type="primary"):
            return
    changes = {
        k: DATA_OPTIONS[k].as_text(value) for k, value in after.items() if value != before[k]
    }
    with st.spinner("Loading the data…"):
        _apply(view.session, changes, unseen)
    st.rerun()


def _apply(session: Session, changes: Mapping[str, str], unseen: list[str]) -> None:
    """Apply the changes, so that the unseen classes are those that the form showed."""
    if not unseen:
        session.change_data(**changes, unseen=None)
        return
    # They are named in the link only if the other options would not lead to them anyway.
    if set(unseen) == set(unseen_names(session.workspace().data)):
        data = session.sources.open(changed(session.link, changes)).data
        if set(unseen) == set(unseen_names(data)):
            session.change_data(**changes)
            return
    session.change_data(**changes, unseen=DATA_OPTIONS["unseen"].as_text(unseen))
