"""What was understood of the data, and the ways to bring more."""

from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from . import current, own, stored

_ABOUT_THE_OPEN_DATA = {
    "overview": ("Overview", current.show_overview),
    "attributes": ("Attributes", current.show_attributes),
    "options": ("Split and scaling", current.show_options),
}
_ABOUT_OTHER_DATA = {
    "open": ("Open your own", own.show),
    "kept": ("Kept work", stored.show_kept),
    "benchmarks": ("Benchmarks", stored.show_benchmarks),
}


def show(view: View) -> None:
    """Draw the Data page."""
    tabs = [*_ABOUT_THE_OPEN_DATA.items(), *_ABOUT_OTHER_DATA.items()]
    tab, area = controls.tabs("data_tab", {name: title for name, (title, _) in tabs})
    with area:
        if tab in _ABOUT_THE_OPEN_DATA:
            _ABOUT_THE_OPEN_DATA[tab][1](view)
        else:
            _ABOUT_OTHER_DATA[tab][1](view.session)


def show_without_data(session: Session) -> None:
    """Draw the tabs that still work when the link's data cannot be loaded."""
    titles = {name: title for name, (title, _) in _ABOUT_OTHER_DATA.items()}
    tab, area = controls.tabs("data_tab", titles)
    with area:
        _ABOUT_OTHER_DATA[tab][1](session)
