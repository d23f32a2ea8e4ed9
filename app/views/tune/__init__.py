"""The Tune page: which settings matter, and the search for the best of them."""

from ...state.view import View
from ...widgets import controls
from ...widgets.scores import show_model_notes, show_scores
from . import landscape, search

#: By the link's word for it, each tab's title and what draws it.
_TABS = {
    "landscape": ("Landscape", landscape.show_landscape),
    "trade": ("U against S", landscape.show_trade),
    "search": ("Search", search.show_choice),
    "trials": ("All trials", search.show_trials),
}


def show(view: View) -> None:
    """Draw the Tune page."""
    show_scores(view)
    tab, area = controls.tabs("tune", {name: title for name, (title, _) in _TABS.items()})
    with area:
        notes = _TABS[tab][1](view) or []
    n_unseen = view.explorer.summary(view.params, "validation").n_unseen
    validation = (
        f"Validation uses training rows only: {n_unseen} seen classes act as unseen, and 20% of "
        "every other class is held out."
    )
    show_model_notes(view, [*notes, validation])
