"""The controls for photos and texts: the encoder, and classes that are added in words."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from bzsl_core.io import DATA_OPTIONS

from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.text import CONTROLS, literal


def choose_encoder(
    session: Session, kinds: list[str], current: str | None, choose: Callable[[str | None], object]
) -> None:
    """A box of the suggested encoders of these kinds. On one's own machine it takes any other."""
    is_local = session.host.is_local
    if not (names := [name for kind in kinds for name in session.sources.encoders(kind)]):
        st.warning(f"This server has no encoder for {kinds[-1]}s. Ask whoever runs it for one.")
        return

    def allow_and_choose(name: str | None) -> None:
        if name:
            session.sources.allow_encoder(name)
        choose(name)

    st.selectbox(
        CONTROLS["encoder"],
        list(dict.fromkeys(filter(None, [*names, current]))),
        index=None,
        placeholder="The default for your examples",
        accept_new_options=is_local,
        help="Type any hub name or folder. A model is downloaded once." if is_local else None,
        width=400,
        **controls.bound("encoder", current, allow_and_choose),
    )


def show_new_classes(view: View) -> None:
    """The classes that were added in words, each to take out, and the way to the form for more."""
    session, added = view.session, view.workspace.request.new_classes

    def remove(name: str) -> None:
        text = DATA_OPTIONS["new_classes"].as_text(pair for pair in added if pair[0] != name)
        session.load_in_background(session.link["data"], new_classes=text)

    with st.container(horizontal=True):
        if st.button("Add a class", icon=":material/add:", help="By its name, with no example"):
            session.put("classify", "classes")
            controls.go_to("classify")
        for name, _ in added:
            hint, click = "Take this class out", controls.guarded(partial(remove, name))
            st.button(literal(name), icon=":material/close:", help=hint, on_click=click)
