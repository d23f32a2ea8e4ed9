"""The page that opens: what this is, and the curves, the confusion and a meta-class together."""

import streamlit as st

from bzsl_core import Params
from bzsl_core.families import family_of

from ...figures.chart import Chart
from ...figures.confusion import outcomes_chart
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.export_menu import mention
from ...widgets.live import live_params
from ...widgets.meta_class import NO_META_CLASSES, choose_class, show_meta_class
from ...widgets.scores import has_rows, room_for_notes, show_model_notes, show_scores
from ...widgets.slider import setting_slider
from .curves import choose_slider, followed_slider, show_all_curves, show_curve
from .welcome import show_welcome

_TABS = {"overview": "Overview", "one": "Along one slider", "all": "All sliders"}
_OUTCOMES_HEIGHT = 140
_FOR_OUTCOMES = _OUTCOMES_HEIGHT + 30  # pixels, with their buttons


def show(view: View) -> None:
    """Draw the page."""
    show_welcome(view)
    show_scores(view)
    if not has_rows(view):
        return
    tab, area = controls.tabs("curves", _TABS)
    with area:
        if tab == "overview":
            _overview(view)
        elif tab == "one":
            show_curve(view, choose_slider(view), height=300, fill=room_for_notes(view))
        else:
            show_all_curves(view, fill=room_for_notes(view))
    show_model_notes(view)


def _overview(view: View) -> None:
    """The three views, with the slider last moved at hand: on a phone the sidebar is folded."""
    along = followed_slider(view)
    left, right = st.columns([11, 10], gap="medium")
    with left, st.container(gap="xsmall"):
        setting_slider(view, along, play=True)
        show_curve(view, along, height=210, fill=_FOR_OUTCOMES + room_for_notes(view))
        _outcomes(view)
    with right, st.container(gap="xsmall"):
        _meta_class(view)


def _outcomes(view: View) -> None:
    """Seen–unseen confusion."""

    def chart_at(params: Params, along: str) -> Chart:
        """The bars at any setting."""
        confusion = view.explorer.confusion(params, view.rows)
        return outcomes_chart(confusion, height=_OUTCOMES_HEIGHT)

    mention(view, "confusion", figure="confusion")
    live = live_params(view, chart_at, also=_OUTCOMES_HEIGHT, key=lambda params: params)
    show_chart("outcomes", live, view.provenance())


def _meta_class(view: View) -> None:
    """One class's meta-class. A click on an example has it explained on Meta-classes."""
    if family_of(view.params).is_baseline:
        st.info(NO_META_CLASSES)
        return
    session = view.session
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**How it pictures**", width="content")
        name = choose_class(view.data, "Class", label_visibility="collapsed")
    mention(view, "meta_class", name, figure="contours")
    reveal = not session.in_homework
    if session.kept.pop("clicked example", False):
        session.put("reveal", str(int(reveal)))
        controls.go_to("meta-classes")

    def explain(row: int) -> None:
        """A callback cannot change the page, so the run that follows it does."""
        session.put("example", str(row))
        session.kept["clicked example"] = True

    show_meta_class(view, name, reveal, explain, fill=room_for_notes(view), compact=True)
