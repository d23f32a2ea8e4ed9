"""The viewer in the dashboard: what lets scores and charts follow a slider while it is dragged.

Each of them gives a function of the sliders' values. The browser asks for that function at every
stop, through `routes` and outside Streamlit's runs, and so has the exact answer before the hand
gets there. It tells Streamlit only when a slider is let go.
"""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import streamlit as st

from bzsl_core import Params
from bzsl_core.params import PARAMETERS
from bzsl_core.support import ByteCache

from ..state.session import Session
from ..state.view import View
from ..viewer.assets import style
from ..viewer.frames import LiveView, Parts, Shown, Source, Values, following, params_at
from .controls import current_session, guarded

#: The JavaScript of our components, which `routes` serves.
COMPONENTS = Path(__file__).with_name("dashboard.js")
# A module that is served is not sent again with every run.
_LOADER = """
const components = await import(`${{location.origin}}/bzsl/viewer.js`);
export default components.{kind};
"""
_STYLE = f"<style>{style()}</style>"
#: A move writes these keys of the link besides its own, and they change nothing that is drawn.
_WRITTEN_BY_MOVES = ("origin", "check", "along")
#: What a component can ask the server for: frames, or a function of one value in JSON.
Offer: TypeAlias = Source | Callable[[Any], object]


@dataclass
class _Run:
    """The sliders that one run has drawn so far, and what it has offered to the browser."""

    values: dict[str, float] = field(default_factory=dict)
    stops: dict[str, Sequence[float]] = field(default_factory=dict)
    offered: list[Offer] = field(default_factory=list)


@dataclass
class LiveState:
    """What the sliders and displays of one browser tab remember between runs."""

    secret: str = field(default_factory=lambda: secrets.token_hex(16))
    run: _Run = field(default_factory=_Run)
    last_run: _Run | None = None  # Its offers stand until the run that follows it has ended.
    heard: dict[str, int] = field(default_factory=dict)  # the number of each slider's last move


#: By a name that only one browser tab is told. An entry lasts until that tab's next run has ended.
OFFERED: WeakValueDictionary[str, Offer] = WeakValueDictionary()
#: What was lately sent for any stop. A slider is let go at one of them, so its run draws less.
_SENT = ByteCache(48 * 2**20)


@contextmanager
def live_run(session: Session) -> Iterator[None]:
    """Goes around each run of the dashboard."""
    state = session.state(LiveState)
    state.last_run, state.run = state.run, _Run()
    st.html(_STYLE)
    yield
    state.last_run = None


def mount(kind: str, key: str, data: dict[str, Any], **handlers: Callable[[Any], object]) -> None:
    """Draw a component of dashboard.js. Each handler is given what it sends under that name."""

    def relay(event: str) -> None:
        if (value := st.session_state[key].get(event)) is not None:  # None only clears an event.
            handlers[event](value)

    # Registering the same definition again is free, and the registry belongs to one runtime.
    component = st.components.v2.component(
        f"bzsl_{kind}", js=_LOADER.format(kind=kind), isolate_styles=False
    )
    callbacks: dict[str, Any] = {f"on_{e}_change": partial(guarded(relay), e) for e in handlers}
    # Streamlit would probe each value of a bare dictionary for a table, which slows every run.
    component(key=key, data=[data], **callbacks)


def add_slider(name: str, stops: Sequence[float], value: float) -> None:
    """Make a slider known to whatever this run draws after it."""
    run = _run()
    run.values[name], run.stops[name] = value, stops


def live_view(at: Callable[[Values, str], Shown]) -> LiveView[Shown]:
    """For a function that depends on the sliders and on the link alone."""
    return LiveView(at, _rest_of_link())


def live_params(
    view: View,
    at: Callable[[Params, str], Shown],
    reads_link: bool = True,
    also: object = None,
    is_kept: bool = False,
) -> LiveView[Shown]:
    """For a function of the view's setting, as the sliders change it.

    Without `reads_link`, it depends on nothing else but the data and the rows being scored.
    `also` is anything more that it depends on. With `is_kept`, the server keeps its frames by
    their setting.
    """
    now, sliders = view.params, _run().values
    fixed = {name: value for name, value in vars(now).items() if name not in sliders}
    names = (hash(view.data.class_names), view.data.members)
    data = (view.data.digest, names, view.workspace.request)
    subject = (data, view.rows, view.setting.n_components, fixed)
    link = [item for item in _rest_of_link() if reads_link and item[0] not in PARAMETERS]
    live = following(view.explorer, now, view.rows, at, (subject, link, also))
    return replace(live, key=partial(params_at, now)) if is_kept else live


def display(name: str, shown: Shown | LiveView[Shown]) -> dict[str, Any]:
    """What a component needs in order to show something now, and at the sliders' other stops."""
    values, stops = slider_values(), dict(_run().stops)
    if not isinstance(shown, LiveView):
        return {"parts": shown.parts(), "values": values, "source": None}
    parts_at = _kept(name, shown)
    source = offer(Source(parts_at, shown.is_quick, stops), (name, shown.subject, sorted(stops)))
    parts = parts_at(values, "")
    return {"parts": parts, "values": values, "source": source, "sliders": shown.sliders}


def slider_values() -> dict[str, float]:
    """The value of each slider that this run has drawn so far."""
    return dict(_run().values)


def _kept(name: str, live: LiveView[Shown]) -> Callable[[Values, str], Parts]:
    """`live.parts_at`, through what was lately sent if it has a key."""
    if (key := live.key) is None:
        return live.parts_at
    subject = hashlib.sha256(repr((name, live.subject)).encode()).digest()
    return lambda *where: _SENT.get((subject, key(*where)), lambda: live.parts_at(*where))


def offer(offered: Offer, subject: object) -> str:
    """Put something within this tab's reach, and return the name to ask for it by."""
    secret = current_session().state(LiveState).secret
    name = hashlib.sha256(repr((secret, subject)).encode()).hexdigest()[:32]
    _run().offered.append(offered)
    OFFERED[name] = offered
    return name


def _run() -> _Run:
    return current_session().state(LiveState).run


def _rest_of_link() -> list[tuple[str, str]]:
    """The link, without what the sliders write to it."""
    left_out = {*_run().values, *_WRITTEN_BY_MOVES}
    return sorted(item for item in current_session().link.items() if item[0] not in left_out)
