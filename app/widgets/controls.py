"""Widgets whose value lives in the session's link, so that it outlives the widget."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bzsl_core import InputError

from ..state.session import Session
from .text import message_of

_ABSENT = object()
_TAB_SCRIPT = Path(__file__).with_name("tab.js").read_text("utf-8")


class Pages(dict[str, st.Page]):
    """The pages of the present run, by path."""


def current_session() -> Session:
    """The session of the browser tab that this run draws."""
    return st.session_state["session"]


def watch_tab() -> None:
    """Make a double click count once, and redraw the page when the server is back."""
    hidden = ".st-key-tab { display: none }"
    watcher = st.components.v2.component(
        "bzsl_tab", js=_TAB_SCRIPT, css=hidden, isolate_styles=False
    )
    watcher(key="tab", on_reconnected_change=lambda: None)


def go_to(page: str) -> NoReturn:
    """End this run, and open the page at this path with the same link."""
    session = current_session()
    st.switch_page(session.state(Pages)[page], query_params=session.address())


def guarded(action: Callable[..., object]) -> Callable[..., None]:
    """A callback whose InputError becomes a message on the page."""

    def callback(*values: Any) -> None:
        try:
            action(*values)
        except InputError as error:
            current_session().problems.append(message_of(error))

    return callback


def bound(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and report what the user sets."""
    # Setting an equal value would pull the handle back from under a user who is still moving it.
    if st.session_state.get(key, _ABSENT) != value:
        st.session_state[key] = value

    def report() -> None:
        if _is_poll():
            st.session_state[key] = value
        else:
            on_change(st.session_state[key])

    return {"key": key, "on_change": guarded(report)}


def _is_poll() -> bool:
    """Whether this run only redraws a job's progress.

    Such a request carries every widget's value too. It may have left the browser before the last
    run's values arrived, and then it would undo them.
    """
    # Nothing public tells, so pyproject.toml bounds Streamlit and test_pages.py tries it.
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def linked(key: str, options: Sequence[str], default: str | None = None) -> str:
    """The link's value if it is one of the options, and else the default or the first."""
    value = current_session().link.get(key, "")
    return value if value in options else options[0] if default is None else default


def _to_link(key: str, value: Any, encode: Callable[[Any], str] = str) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and write its changes to the link."""
    return bound(f"link-{key}", value, lambda new: current_session().put(key, encode(new)))


def select(
    label: str, key: str, options: Mapping[str, str], default: str | None = None, **style: Any
) -> str:
    """A select box for a key of the link. `options` maps each value to its plain text."""
    value = linked(key, list(options), default)
    st.selectbox(
        label, list(options), format_func=options.__getitem__, **_to_link(key, value), **style
    )
    return value


def segments(
    label: str, key: str, options: Mapping[str, str], default: str | None = None, **style: Any
) -> str:
    """A row of buttons, of which one is down, for a key of the link."""
    value = linked(key, list(options), default)
    binding = _to_link(key, value)
    st.segmented_control(
        label, list(options), format_func=options.__getitem__, required=True, **binding, **style
    )
    return value


def toggle(label: str, key: str, default: bool = False, **style: Any) -> bool:
    """A switch for a key of the link, which holds it as 0 or 1."""
    value = linked(key, ["0", "1"], str(int(default))) == "1"
    st.toggle(label, **_to_link(key, value, lambda on: str(int(on))), **style)
    return value


def tabs(key: str, titles: Mapping[str, str]) -> tuple[str, DeltaGenerator]:
    """The open tab's name and container. Only that tab is drawn."""
    current_session().tab_keys.add(key)
    name, names = linked(key, list(titles)), {title: name for name, title in titles.items()}
    containers = st.tabs(list(names), **_to_link(key, titles[name], names.__getitem__))
    return name, containers[list(titles).index(name)]
