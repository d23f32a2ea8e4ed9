"""Search on validation, and look at the test rows once."""

from ...state.view import View
from ...widgets import controls
from ...widgets.scores import show_scores
from ...widgets.text import show_notes
from .grid import show_heat_map
from .outcome import show_choice, show_trials
from .search import ask_for_search

_TABS = {"search": "Search", "map": "Heat map", "trials": "All trials"}


def show(view: View) -> None:
    """Draw the Tune page."""
    show_scores(view)
    tab, area = controls.tabs("tune", _TABS)
    with area:
        if tab == "map":
            show_heat_map(view)
        elif search := ask_for_search(view):
            (show_choice if tab == "search" else show_trials)(view, search)
    show_notes([_validation_note(view), *view.data.notices])


def _validation_note(view: View) -> str:
    """What the validation task is made of."""
    summary = view.explorer.summary(view.params, "validation")
    source = f" in each of {summary.n_folds} seeded folds" if summary.n_folds > 1 else ""
    return (
        f"Validation uses training rows only: {summary.n_unseen} seen classes act as "
        f"unseen{source}, and 20% of every other class is held out."
    )
