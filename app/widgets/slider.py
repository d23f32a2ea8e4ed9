"""A slider that answers while it is dragged. Draw it before whatever follows it."""

from collections.abc import Callable, Sequence
from typing import Any

from bzsl_core.params import PARAMETERS, as_text

from ..state.view import View
from . import controls
from .live import LiveState, add_slider, mount


def link_slider(
    label: str, key: str, stops: Sequence[float], default: float, play: bool = False
) -> float:
    """A slider for a key of the link, and its value. A typed value goes to the nearest stop."""
    session, by_text = controls.current_session(), {as_text(stop): stop for stop in stops}
    value = by_text.get(session.link.get(key, ""), default)
    style = {"play": play, "snaps": True}
    slider(key, key, label, stops, value, lambda new: session.put(key, as_text(new)), **style)
    return float(value)


def setting_slider(view: View, name: str, label: str = "", play: bool = False) -> None:
    """A slider for a field of Params. With `play` it is a page's own, beside the sidebar's."""
    label, value = label or PARAMETERS[name].label, getattr(view.params, name)

    def move(value: float) -> None:
        """Change the setting, and have the curves follow this slider."""
        view.session.move(name, value)
        view.session.put("along", name)

    # K goes as far as the data allows, even while validation has fewer seen classes.
    stops = view.explorer.stops(view.params, name, "test")
    key = f"play-{name}" if play else name
    slider(key, name, label, stops, value, move, play=play, snaps=False)


def slider(
    key: str,
    name: str,
    label: str,
    stops: Sequence[float],
    value: float,
    on_move: Callable[[float], None],
    **style: bool,
) -> None:
    """Mount a slider. In `label`, text between ** is bold. `style` is slider.js's SliderLook.

    The browser numbers its moves, and is told the last that has been heard. So an answer to an
    earlier move never pulls the handle back.
    """
    state = controls.current_session().state(LiveState)
    heard = state.heard

    def hear(move: dict[str, Any]) -> None:
        if move["serial"] > heard.get(name, 0):
            heard[name] = move["serial"]
            on_move(move["value"])

    add_slider(name, stops, value)
    data = {"name": name, "key": key, "label": label, "stops": list(stops), "value": value, **style}
    data |= {"heard": heard.get(name, 0), "session": state.secret[:8]}
    mount("slider", key, data, move=hear)
