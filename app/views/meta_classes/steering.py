"""What-ifs on one class: other members, or another description, and what they do to the scores."""

from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from bzsl_core.inspection import Diagnosis, MetaClass, shared_attributes
from bzsl_core.metrics import by_letter

from ...export.tables import csv_text, score_text
from ...figures.diagnosis import diagnosis_chart
from ...state.view import View
from ...state.what_if import FILE_NAME, WhatIf
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.text import download, literal


@dataclass
class _Editor:
    """The attribute table on screen. A new table would lose its place, so its own edits keep it."""

    number: int = 0
    opened_with: list[float] = field(default_factory=list)
    shows: tuple[str, list[float]] | None = None  # the class, and its values after those edits


def show_banner(what_if: WhatIf) -> None:
    """Say that the page shows a what-if, and offer the ways back."""
    if not what_if.edits:
        return
    names = ", ".join(dict.fromkeys(edit["class"] for edit in what_if.edits))
    table = what_if.table.rename_axis("class").reset_index()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":red-badge[What if] This page alone shows your edits of {literal(names)}.")
        st.button("Undo", icon=":material/undo:", on_click=controls.guarded(what_if.undo))
        st.button("Undo all", on_click=controls.guarded(what_if.reset))
        if what_if.has_edited_table:
            download("The edited table", lambda: csv_text(table), FILE_NAME)


def show_steering(what_if: WhatIf, view: View, record: MetaClass, diagnosis: Diagnosis) -> None:
    """The class's members beside the best ones, and its side information, all open to change."""
    name, advice = record.name, diagnosis.advice.get(record.name)
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Its members**")
        _show_members(what_if, record)
        with st.container():
            if what_if.edits:
                st.markdown(_effect(what_if.original, view, record))
        if controls.toggle("What if it were described otherwise?", "what_if"):
            _show_editor(what_if, view, name)
    if advice is None or not (best := advice.best_members):
        return
    with right:
        st.markdown(f"**The best members:** {literal(', '.join(best))}")
        if set(best) != set(record.members):
            use = controls.guarded(what_if.set_members)
            st.button("Try the best members", on_click=use, args=(name, best))
        if astray := advice.misleading:
            kind = "words" if view.data.is_described_in_words else "attributes"
            st.caption(f"**These {kind} led the choice astray:** {literal('; '.join(astray))}")
        provenance = view.provenance(unseen_labels=True)
        show_chart("remedies", diagnosis_chart(diagnosis, height=215), provenance)


def _show_members(what_if: WhatIf, record: MetaClass) -> None:
    """A list for each member, in which it can be swapped; and what the mean is built from."""
    data, members = record.data, record.members
    seen = sorted(name for name, seen in zip(data.class_names, data.seen, strict=True) if seen)
    free = [name for name in seen if name not in (record.name, *members)]
    with st.container(horizontal=True):
        for place, member in enumerate(members):

            def swap(new: str, old: str = member) -> None:
                what_if.set_members(record.name, [new if m == old else m for m in members])

            binding = controls.bound(f"member-{place}", member, swap)
            st.selectbox(f"Member {place + 1}", [member, *free], width=190, **binding)
    sentences = [f"Its mean is built from {record.built_from}.", record.tie]
    if shared := shared_attributes(data, [record.contours.target, *record.contours.members]):
        sentences.append(f"They share: {', '.join(shared)}.")
    st.caption(literal(" ".join(sentences)))


def _effect(before: View, after: View, record: MetaClass) -> str:
    """U, S, H and the class's accuracy before and after the edits, in Markdown."""
    old, new = (by_letter(v.explorer.evaluate(v.params, v.rows)) for v in (before, after))
    changes = {letter: (old[letter], new[letter]) for letter in "USH"}
    unedited = before.explorer.meta_class(before.params, record.name, rows=before.rows)
    changes[literal(record.name)] = (unedited.accuracy, record.accuracy)
    text = " · ".join(
        f"**{name}** {score_text(old)} → {score_text(new)}" for name, (old, new) in changes.items()
    )
    return text if after.on_validation else f"{text}. Editing to raise these is tuning on test."


def _show_editor(what_if: WhatIf, view: View, name: str) -> None:
    """The class's description, or a table of its attributes whose every change is one edit."""
    if view.data.is_described_in_words:
        binding = controls.bound(
            f"what-if-{name}", what_if.text_of(name), lambda text: what_if.set_text(name, text)
        )
        st.text_area("Its description", **binding)
        return
    values = view.data.attributes.iloc[view.data.class_names.index(name)]
    editor = view.session.state(_Editor)
    key = f"what-if-{editor.number}"
    # After an undo, or for another class, the widget would replay edits that no longer hold.
    if editor.shows != (name, values.tolist()) or key not in st.session_state:
        editor.number, editor.opened_with = editor.number + 1, values.tolist()
        editor.shows, key = (name, values.tolist()), f"what-if-{editor.number}"

    def keep() -> None:
        edited, editor.shows = list(editor.opened_with), None
        for row, cells in st.session_state[key]["edited_rows"].items():
            edited[int(row)] = cells["value"]
        what_if.set_values(name, edited)
        editor.shows = (name, edited)

    st.data_editor(
        pd.DataFrame({"attribute": values.index, "value": editor.opened_with}),
        hide_index=True,
        disabled=["attribute"],
        column_config={"value": st.column_config.NumberColumn(required=True, format="%.3g")},
        height=250,
        key=key,
        on_change=controls.guarded(keep),
    )
