"""Settings, models and published figures, side by side."""

from ...state.view import View
from ...widgets import controls
from ...widgets.scores import show_scores
from . import imagenet, models, pins, shots, splits

_TABS = {
    "pins": ("Pinned settings", pins.show),
    "models": ("All models", models.show),
    "splits": ("Repeated splits", splits.show),
    "shots": ("Any-shot", shots.show),
    "imagenet": ("ImageNet", imagenet.show),
}


def show(view: View) -> None:
    """Draw the Compare page."""
    show_scores(view)
    tab, area = controls.tabs("compare", {name: title for name, (title, _) in _TABS.items()})
    with area:
        _TABS[tab][1](view)
