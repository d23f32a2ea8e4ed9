"""The Compare page: settings, models and published figures, side by side."""

from collections.abc import Collection

import streamlit as st

from bzsl_core.data import MAX_SHOTS
from bzsl_core.params import GROUPS

from ...figures.curves import curve_chart
from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.export_menu import ask
from ...widgets.progress import working
from ...widgets.scores import has_rows, show_scores
from . import imagenet, models, pins


def show(view: View) -> None:
    """Draw the Compare page."""
    tab, area = controls.tabs("compare", {name: title for name, (title, _) in _TABS.items()})
    with area:
        _TABS[tab][1](view)


def sidebar_groups(session: Session) -> Collection[str]:
    """The groups of settings that act on the open tab. A comparison tunes its own."""
    return GROUPS if controls.linked("compare", list(_TABS)) in ("pins", "shots") else ("details",)


def _show_any_shot(view: View) -> None:
    """Draw the scores as each unseen class gets labelled examples."""
    show_scores(view)
    if not has_rows(view):
        return
    with working("Adding shots…") as progress:
        curve = ask(view, "any_shot", figure="curves", progress=progress)
    if len(curve.values) < 2:
        st.info("Any-shot needs an unseen class with at least two rows. Try Validation.")
        return
    show_chart("any-shot", curve_chart(curve, 380), view.provenance(unseen_labels=True))
    st.caption(
        ":red-badge[Not zero-shot past 0] :violet-badge[Our extension] Shots come from a seeded "
        f"pool of up to {MAX_SHOTS} rows, at most half the class, which is left out of scoring at "
        "every point. They update only that class's predictive, and it still counts in U."
    )


#: By the link's word for it, each tab's title and what draws it.
_TABS = {
    "pins": ("Pinned settings", pins.show),
    "models": ("All models", models.show_models),
    "splits": ("Repeated splits", models.show_splits),
    "shots": ("Any-shot", _show_any_shot),
    "imagenet": ("ImageNet", imagenet.show),
}
