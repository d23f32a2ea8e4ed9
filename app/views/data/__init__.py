"""What was understood of the data, and the ways to bring more."""

from ...state.view import View
from ...widgets import controls
from . import options, overview, sources

_TABS = {
    "overview": ("Overview", overview.show),
    "attributes": ("Attributes", overview.show_attributes),
    "options": ("Split and scaling", options.show),
    "open": ("Open your own", sources.show_own),
    "benchmarks": ("Benchmarks", sources.show_benchmarks),
}


def show(view: View) -> None:
    tab, area = controls.tabs("data_tab", {name: title for name, (title, _) in _TABS.items()})
    with area:
        _TABS[tab][1](view)
