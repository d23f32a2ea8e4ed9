"""The work that is kept between visits, and the way to delete it."""

import streamlit as st

from ...hosting.store import MB
from ...state.session import Session
from ...state.sources import PATH_PREFIX, UPLOAD_PREFIX, Kept
from ...widgets import controls
from ...widgets.text import literal


def who_sees(session: Session) -> str:
    """A sentence on who can reach what is uploaded or opened here."""
    if session.host.is_local:
        return "They stay on this machine, for anyone who opens bzsl on it."
    return "No other visitor can see them."


def show(session: Session) -> None:
    """List what is kept."""
    shelf, quota = session.sources.shelf, session.host.store.quota
    if quota:
        st.markdown(
            f"This server keeps your uploads, splits, settings and pins for this browser alone, "
            f"until {quota.days} days after your last visit. You use {shelf.size / MB:,.1f} of "
            f"{quota.visitor_mb:,g} MB. All visitors share {quota.total_mb:,g} MB."
        )
    else:
        st.markdown(
            "Uploads, splits, settings and pins are kept until you delete them, in "
            f"{literal(str(shelf.folder))} ({shelf.size / MB:,.1f} MB)."
        )
    entries = session.sources.kept()
    for entry in entries:
        with st.container(border=True, key=f"kept-{entry.drawer.folder.name}"):
            _show_entry(session, entry)
    if not entries:
        st.caption("Nothing is kept yet.")


def _show_entry(session: Session, entry: Kept) -> None:
    """One row: what it is, its size, and its buttons."""
    sources, key = session.sources, entry.drawer.folder.name
    # A set that was served on another day may have had the name that another has today.
    is_at_hand = sources.has(entry.name) and sources.drawer(entry.name).folder.name == key
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{literal(entry.label)}**", width="content")
        st.caption(f"{_contents(entry)}, {entry.drawer.size / MB:,.2f} MB", width="stretch")
        if is_at_hand and entry.drawer.get("link") is not None:
            st.button(
                "Open",
                key=f"open-{key}",
                on_click=controls.guarded(session.open_data),
                args=(entry.name,),
                kwargs={"data_tab": "overview"},
            )
        with st.popover("Delete", key=f"ask-{key}"):
            st.caption("This cannot be undone. Your original files are not touched.")
            st.button(
                "Delete for good",
                type="primary",
                key=f"delete-{key}",
                on_click=controls.guarded(session.forget),
                args=(entry.drawer,),
            )


def _contents(entry: Kept) -> str:
    """What would go if the entry were deleted."""
    if entry.name.startswith(UPLOAD_PREFIX):
        return "Uploaded files, and your work on them"
    if entry.name.startswith(PATH_PREFIX):
        return f"Your work on {literal(entry.drawer.get('path', ''))}"
    return "Your work on this data set" if entry.name else "Uploaded files"
