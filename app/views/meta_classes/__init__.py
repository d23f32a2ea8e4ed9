"""The paper's Figure 1, for any class."""

import streamlit as st

from bzsl_core.families import family_of, is_transductive
from bzsl_core.inspection import MetaClass, typical_rows
from bzsl_core.params import PARAMETERS

from ...state.view import View
from ...state.what_if import WhatIf
from ...widgets import controls
from ...widgets.examples import show_gallery
from ...widgets.explanation import choose_example, show_explanation
from ...widgets.export_menu import ask
from ...widgets.meta_class import (
    NO_META_CLASSES,
    choose_class,
    fit_provenance,
    show_meta_class,
    shown_rows,
)
from ...widgets.scores import show_model_notes, show_scores
from ...widgets.slider import setting_slider
from ...widgets.text import literal, show_table
from . import what_if

_PLAYABLE = ("s", "kappa1", "kappa0", "m_ratio", "a0", "shrinkage", "prototype_weight")
_TYPICAL_EXAMPLES = 3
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
        what_if.show_banner(edits)
    left, right = st.columns([7, 3], gap="medium")
    plot = left.container()
    with right:
        name = choose_class(view.data, "Class")
        reveal = _choose_reveal(view, name)
        membership = st.container()
        if controls.toggle("What if it were described otherwise?", "what_if"):
            what_if.show_editor(edits, view, name)
        along = _choose_played(view)
        all_rows = controls.toggle("PCA of all training rows", "plane_all")
    if along != "off":
        with left:
            setting_slider(view, along, play=True)
    with strip:  # The scores follow the sliders that are drawn before them.
        show_scores(view)

    in_plane = {"all_rows": True} if all_rows else {}
    record: MetaClass = ask(view, "meta_class", name, figure="contours", **in_plane)
    with membership:
        _show_membership(record)
    with right:
        st.caption(_caption(view, record))
    _show_typical(view, record)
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
            what_if.show_attributes(view, name)
    show_model_notes(view)


def _choose_reveal(view: View, name: str) -> bool:
    """Whether to show an unseen class's real examples. They are test rows, so not in homework."""
    data = view.data
    target = data.class_names.index(name)
    can_reveal = not data.seen[target] and target in data.test_labels
    can_reveal = can_reveal and not view.session.in_homework
    is_on = controls.toggle("Reveal its real examples", "reveal", disabled=not can_reveal)
    return is_on and not view.session.in_homework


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
        record.to_frame().set_axis(["Built from", "Distance", "Weight"], axis=1),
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
        "Solid ellipses are the model's, and dotted ones the examples' own, at two standard "
        f"deviations. This plane holds {record.plane.variance_shares.sum():.0f}% of the variance, "
        "so classes that overlap here may be well apart."
    )
    if view.on_validation:
        text += " The figure is the model of all training rows; the scores are the folds'."
    return text


def _show_typical(view: View, record: MetaClass) -> None:
    """Typical photos or texts of the class, beside those of its members."""
    data, target = view.data, record.contours.target
    if data.examples is None:
        return
    classes = list(record.contours.members)
    if data.seen[target] or not view.session.in_homework:
        classes.insert(0, target)
    for first in range(0, len(classes), _MOST_GALLERIES):
        for column, c in zip(st.columns(_MOST_GALLERIES), classes[first:], strict=False):
            role = ":blue[seen]" if data.seen[c] else ":orange[unseen]"
            with column:
                st.markdown(f"**{literal(data.class_names[c])}** · {role}")
                show_gallery(data.examples, typical_rows(data, c, _TYPICAL_EXAMPLES))
