"""Edit a class's attributes or description, and see what the attributes decide."""

import pandas as pd
import streamlit as st

from ...export.tables import csv_text, score_text
from ...state.view import View
from ...state.what_if import FILE_NAME, WhatIf
from ...widgets import controls
from ...widgets.text import download, literal, show_table

_MOST_DECIDING = 8


def show_banner(what_if: WhatIf) -> None:
    """Say that the page shows edited attributes, and offer the ways back."""
    if not what_if.edits:
        return
    names = ", ".join(dict.fromkeys(edit["class"] for edit in what_if.edits))
    table = what_if.table.rename_axis("class").reset_index()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":red-badge[What if] This page alone shows your edits of {literal(names)}.")
        st.button("Undo", icon=":material/undo:", on_click=controls.guarded(what_if.undo))
        st.button("Undo all", on_click=controls.guarded(what_if.reset))
        download("The edited table", lambda: csv_text(table), FILE_NAME)


def show_editor(what_if: WhatIf, view: View, name: str) -> None:
    """The class's side information, to be changed, and what the changes did to it."""
    if view.data.is_described_in_words:
        binding = controls.bound(
            f"what-if-{name}", what_if.text_of(name), lambda text: what_if.set_text(name, text)
        )
        st.text_area("Its description", **binding)
    else:
        _edit_values(what_if, view, name)
    if what_if.edits:
        st.caption(_effect(what_if.original, view, name))


def _edit_values(what_if: WhatIf, view: View, name: str) -> None:
    """A table whose every change is one edit."""
    values = view.data.attributes.iloc[view.data.class_names.index(name)]
    # A new key for each state of the edits keeps the widget from replaying an undone one.
    key = f"what-if-{name}-{len(what_if.edits)}-{hash(tuple(values))}"

    def keep() -> None:
        """Turn the widget's changed cells into an edit."""
        edited = values.tolist()
        for row, cells in st.session_state[key]["edited_rows"].items():
            edited[int(row)] = cells["value"]
        what_if.set_values(name, edited)

    st.data_editor(
        pd.DataFrame({"attribute": values.index, "value": values.to_numpy()}),
        hide_index=True,
        disabled=["attribute"],
        column_config={"value": st.column_config.NumberColumn(required=True, format="%g")},
        height=250,
        key=key,
        on_change=controls.guarded(keep),
    )


def _effect(before: View, after: View, name: str) -> str:
    """The class's members, and its accuracy on the test rows, before and after the edits."""
    members, accuracies = [], []
    for view in (before, after):
        record = view.explorer.meta_class(view.params, name)
        members.append(", ".join(record.class_names[c] for c in record.contours.members))
        if not view.session.in_homework and len(view.data.test_rows):
            by_class = view.explorer.confusion(view.params).classes().set_index("class")
            accuracies.append(score_text(by_class["accuracy"].get(name)))
    text = f"Members: {members[0]} → {members[1]}."
    if accuracies:
        text += " Its accuracy on test rows: {} → {}.".format(*accuracies)
        text += " Editing to raise that is tuning on test."
    return literal(text)


def show_attributes(view: View, name: str) -> None:
    """Which attributes chose the members, and which classes the attributes cannot tell apart."""
    in_words, pairs = view.data.is_described_in_words, view.explorer.lookalikes()
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Hardest to tell apart**")
        show_table(pairs.drop(columns="differ in") if in_words else pairs, decimals=2)
        st.caption(
            "Distance 1 is that of a typical class from its nearest. For a pair near 0, add an "
            "attribute, or words, that only one of them has."
        )
    if not in_words:
        with right:
            st.markdown(f"**What chose the members of {literal(name)}**")
            deciding = view.explorer.deciding_attributes(view.params, name)
            show_table(deciding[deciding["pull"] > 0].head(_MOST_DECIDING), decimals=2)
            st.caption("Pull is how much nearer it puts the members than the next seen classes.")
