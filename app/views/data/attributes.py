"""The side information: which of it is used, what it holds, and how to add more."""

import streamlit as st

from bzsl_core import Dataset
from bzsl_core.evaluation import describe_data

from ...figures.heat_map import attributes_chart
from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.loading import contents
from ...widgets.text import CONTROLS
from .encoders import show_new_classes


def show(view: View) -> None:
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
        file = st.file_uploader("Add other side information: a table with a `class` column")
        st.button(
            "Use this table",
            disabled=file is None,
            on_click=controls.guarded(lambda: _add(session, contents([file] if file else []))),
        )


def _tables_of(data: Dataset) -> list[str]:
    """The names of the side information that is there, or can be made from the classes' words."""
    names = {data.attribute_name, *data.other_attributes}
    if data.encoder:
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
                sources.drawer(name).delete()
