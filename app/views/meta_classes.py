"""The Meta-classes page: the paper's Figure 1 for any class, and trial edits of its attributes."""

import pandas as pd
import streamlit as st

from bzsl_core.families import family_of, is_transductive
from bzsl_core.inspection import MetaClass, typical_rows
from bzsl_core.params import PARAMETERS

from ..export.tables import csv_text, score_text
from ..figures.meta_class_layout import MetaClassLayout
from ..state.view import View
from ..state.what_if import FILE_NAME, WhatIf
from ..widgets import controls
from ..widgets.examples import show_gallery
from ..widgets.explanation import choose_example, show_explanation
from ..widgets.export_menu import ask
from ..widgets.meta_class import (
    NO_META_CLASSES,
    choose_class,
    fit_provenance,
    show_meta_class,
    shown_rows,
)
from ..widgets.scores import show_model_notes, show_scores
from ..widgets.slider import setting_slider
from ..widgets.text import download, literal, show_table

_PLAYABLE = ("s", "kappa1", "kappa0", "m_ratio", "a0", "shrinkage", "prototype_weight")
_TYPICAL_EXAMPLES = 3
_MOST_DECIDING = 8
_MOST_GALLERIES = 3  # side by side
_FOR_SLIDER, _FOR_GALLERIES = 80, 150  # pixels under the figure


def show(view: View) -> None:
    """Draw the page."""
    if family_of(view.params).is_baseline:
        show_scores(view)
        st.info(NO_META_CLASSES)
        return
    edits = WhatIf(view)
    view, strip = edits.view, st.container()
    with st.container():  # It keeps its place when empty, so that the figure stays mounted.
        _show_banner(edits)
    left, right = st.columns([7, 3], gap="medium")
    plot = left.container()
    with right:
        name = choose_class(view.data, "Class")
        reveal = _choose_reveal(view, name)
        membership = st.container()
        if controls.toggle("What if it were described otherwise?", "what_if"):
            _show_editor(edits, view, name)
        along = _choose_played(view)
        all_rows = controls.toggle("PCA of all training rows", "plane_all")
    if along != "off":
        with left:
            setting_slider(view, along, play=True)
    with strip:  # The scores follow the sliders that are drawn before them.
        show_scores(view)

    in_plane = {"all_rows": True} if all_rows else {}
    record: MetaClass = ask(view, "meta_class", name, figure="contours", rows="test", **in_plane)
    with membership:
        _show_membership(record)
    with right:
        st.caption(_caption(view, record))
    _show_typical(view, record, reveal)
    row = choose_example(view, shown_rows(record, reveal), optional=True)
    with plot:
        show_meta_class(
            view,
            name,
            reveal,
            lambda row: view.session.put("example", str(row)),
            fill=_FOR_SLIDER if view.data.examples is None else _FOR_SLIDER + _FOR_GALLERIES,
            all_rows=all_rows,
            selected_row=row,
        )
    if row is not None:
        show_explanation(view, row, fit_provenance(view))
    fold = st.expander("What the attributes decide", key="fold-attributes", on_change="rerun")
    if fold.open:
        with fold:
            _show_attributes(view, name)
    show_model_notes(view)


def _choose_reveal(view: View, name: str) -> bool:
    """Whether to show an unseen class's real examples, which are test rows."""
    data = view.data
    target = data.class_names.index(name)
    can_reveal = not data.seen[target] and target in data.test_labels
    label = "Reveal its real examples (test rows)"
    return controls.toggle(label, "reveal", disabled=not can_reveal)


def _choose_played(view: View) -> str:
    """The setting whose slider stands under the figure, or "off"."""
    reads = family_of(view.params).parameters
    options = {name: PARAMETERS[name].symbol for name in _PLAYABLE if name in reads}
    if "adapt_steps" in reads:
        options["adapt_steps"] = "Unlabelled rows (our extension)"
    default = "adapt_steps" if is_transductive(view.params) else None
    along = controls.select("Play along", "play", options | {"off": "Nothing"}, default)
    if along == "adapt_steps":
        view.session.link.setdefault("play", along)  # It stays on offer at 0 steps.
        st.caption("Step by step, the contour leaves its prior for the unlabelled test rows.")
    return along


def _show_membership(record: MetaClass) -> None:
    """What the meta-class is built from."""
    membership = record.membership
    show_table(
        record.to_frame().set_axis(["Source", "Distance", "Weight"], axis=1),
        decimals=2,
        formats={"Weight": st.column_config.NumberColumn(format="%.1f%%")},
    )
    if membership.shared_attributes:
        st.caption(f"**They share:** {literal(', '.join(membership.shared_attributes))}")
    if membership.tie:
        st.caption(literal(membership.tie))


def _caption(view: View, record: MetaClass) -> str:
    """How to read the figure."""
    text = (
        f"{literal(MetaClassLayout(record).description)} Solid ellipses are the model's, and "
        "dotted ones the examples' own, at two standard deviations. This plane holds "
        f"{record.plane.variance_shares.sum():.0f}% of the variance, so classes that overlap here "
        "may be well apart."
    )
    if view.on_validation:
        text += " The figure is the model of all training rows; the scores are the folds'."
    return text


def _show_typical(view: View, record: MetaClass, reveal: bool) -> None:
    """Typical photos or texts of the class, beside those of its members."""
    data, target = view.data, record.contours.target
    if data.examples is None:
        return
    classes = list(record.contours.members)
    if data.seen[target] or reveal:
        classes.insert(0, target)
    for first in range(0, len(classes), _MOST_GALLERIES):
        for column, c in zip(st.columns(_MOST_GALLERIES), classes[first:], strict=False):
            role = ":blue[seen]" if data.seen[c] else ":orange[unseen, test rows]"
            with column:
                st.markdown(f"**{literal(data.class_names[c])}** · {role}")
                show_gallery(data.examples, typical_rows(data, c, _TYPICAL_EXAMPLES))


def _show_banner(what_if: WhatIf) -> None:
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


def _show_editor(what_if: WhatIf, view: View, name: str) -> None:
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
        column_config={"value": st.column_config.NumberColumn(required=True, format="%.3g")},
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
        if len(view.data.test_rows):
            by_class = view.explorer.confusion(view.params).classes().set_index("class")
            accuracies.append(score_text(by_class["accuracy"].get(name)))
    text = f"Members: {members[0]} → {members[1]}."
    if accuracies:
        text += " Its accuracy on test rows: {} → {}.".format(*accuracies)
        text += " Editing to raise that is tuning on test."
    return literal(text)


def _show_attributes(view: View, name: str) -> None:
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
