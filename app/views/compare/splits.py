"""The comparison repeated over fresh draws of the unseen classes."""

import streamlit as st

from ...state.view import View
from ...widgets import controls
from .launch import choose_extras, choose_models, last_comparison, start_button
from .results import show_comparison

_COUNTS = (2, 3, 5, 10, 20)
_USUAL_MODELS = ("full", "extended", "eszsl-stacking")
_SEEN_ONLY = (
    "Draws the unseen classes from among the seen ones, and uses their training rows alone. No "
    "test row is read, so a design can be chosen this way. It is always on for Validation."
)


def show(view: View) -> None:
    """Draw the tab of repeated splits."""
    models = choose_models(view, "split_models", _USUAL_MODELS)
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        counts = {str(count): f"{count} splits" for count in _COUNTS}
        count = controls.select(
            "Splits", "splits", counts, "5", label_visibility="collapsed", width=120
        )
        keywords = {"models": models, "splits": int(count), "seen_only": _is_seen_only(view)}
        keywords |= choose_extras()
    with button:
        start_button(view, "Redraw and compare", "splits", keywords)
    if comparison := last_comparison(view, "splits", keywords):
        show_comparison(view, comparison, "splits")
    else:
        st.caption(
            "One choice of unseen classes proves little. This draws them afresh several times, "
            "tunes each model inside each draw, and gives its mean, its spread and its paired "
            "gain. Each draw takes about as long as a whole comparison."
        )


def _is_seen_only(view: View) -> bool:
    """Draw the switch that keeps the test rows out."""
    if view.on_validation:
        return st.toggle("Seen classes only", value=True, disabled=True, help=_SEEN_ONLY)
    return controls.toggle("Seen classes only", "seen_only", default=True, help=_SEEN_ONLY)
