"""The controls for photos and texts: the encoder, and classes that are added in words."""

from collections.abc import Callable

import streamlit as st

from bzsl_core import InputError
from bzsl_core.io import DATA_OPTIONS

from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.text import CONTROLS, literal

_NEW_CLASSES = DATA_OPTIONS["new_classes"]


def choose_encoder(
    session: Session, kind: str, current: str | None, choose: Callable[[str | None], object]
) -> None:
    """A box of the encoders for "photo" or "text". On one's own machine it takes any other."""
    is_local, names = session.host.is_local, session.sources.encoders(kind)
    if not names:
        st.warning(f"This server has no encoder for {kind}s. Ask whoever runs it to fetch one.")
        return

    def allow_and_choose(name: str | None) -> None:
        if name:
            session.sources.allow_encoder(name)
        choose(name)

    st.selectbox(
        CONTROLS["encoder"],
        list(dict.fromkeys(filter(None, [*names, current]))),
        index=None,
        placeholder=f"The default for these {kind}s",
        accept_new_options=is_local,
        help="Type any hub name or folder. A model is downloaded once." if is_local else None,
        width=400,
        **controls.bound("encoder", current, allow_and_choose),
    )


def show_new_classes(view: View) -> None:
    """A form that adds an unseen class by its name and description, and those added so far."""
    session, added = view.session, dict(view.workspace.request.new_classes)

    def use(classes: dict[str, str]) -> None:
        text = _NEW_CLASSES.as_text(classes.items())
        session.load_in_background(session.link["data"], new_classes=text)

    def add() -> None:
        name = st.session_state["new-class"].strip()
        if not name:
            raise InputError("The new class has no name. Give it one.")
        use(added | {name: st.session_state["new-description"].strip()})

    with st.form("new-class-form", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input(CONTROLS["new_classes"], key="new-class", max_chars=100, width=220)
            st.text_input("Its description (optional)", key="new-description", max_chars=1000)
            st.form_submit_button("Add the class", on_click=controls.guarded(add))
        st.caption("It needs no examples. All classes are then described by their words.")
    with st.container(horizontal=True):
        for name in added:
            others = {other: text for other, text in added.items() if other != name}
            st.button(
                literal(name),
                icon=":material/close:",
                help="Take this class out",
                on_click=controls.guarded(use),
                args=(others,),
            )
