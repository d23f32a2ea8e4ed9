"""The tabs about data that is stored here: kept work, and the field's benchmarks."""

import streamlit as st

from bzsl_core.io import DOWNLOADS, fetch, installed

from ...hosting.jobs import Job
from ...hosting.store import MB
from ...state.session import Session
from ...state.sources import PATH_PREFIX, UPLOAD_PREFIX, Kept
from ...widgets import controls
from ...widgets.progress import is_running
from ...widgets.text import literal

_NAMES_PREFIX = "names:"  # of what Classify keeps for class names alone


def who_sees(session: Session) -> str:
    """A sentence on who can reach what is uploaded or opened here."""
    if session.host.is_local:
        return "They stay on this machine, for anyone who opens bzsl on it."
    return "No other visitor can see them."


def show_kept(session: Session) -> None:
    """List what is kept."""
    store, quota = session.host.store, session.host.store.quota
    used = store.size(session.sources.owner) / MB
    if quota:
        st.markdown(
            f"This server keeps your uploads, splits, settings and pins for this browser alone, "
            f"until {quota.days} days after your last visit. You use {used:,.1f} of "
            f"{quota.visitor_mb:,g} MB. All visitors share {quota.total_mb:,g} MB."
        )
    else:
        st.markdown(
            "Uploads, splits, settings and pins are kept until you delete them, in "
            f"{literal(str(store.folder))} ({used:,.1f} MB)."
        )
    entries = session.sources.kept()
    for entry in entries:
        with st.container(border=True, key=f"kept-{entry.records.subject}"):
            _show_entry(session, entry)
    if not entries:
        st.caption("Nothing is kept yet.")


def _show_entry(session: Session, entry: Kept) -> None:
    sources, key = session.sources, entry.records.subject
    # A set that was served on another day may have had the name that another has today.
    is_at_hand = sources.has(entry.name) and sources.records(entry.name) == entry.records
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{literal(entry.label)}**", width="content")
        st.caption(f"{_contents(entry)}, {entry.records.size / MB:,.2f} MB", width="stretch")
        if is_at_hand and sources.kept_link(entry.name) is not None:
            reopen = controls.guarded(lambda: session.open_data(entry.name, data_tab="overview"))
            st.button("Open", key=f"open-{key}", on_click=reopen)
        if entry.name.startswith(_NAMES_PREFIX) and st.button("Open", key=f"open-{key}"):
            session.put("model_from", "names")
            session.put("names", entry.name.removeprefix(_NAMES_PREFIX))
            controls.go_to("classify")
        with st.popover("Delete", key=f"ask-{key}"):
            st.caption("This cannot be undone. Your original files are not touched.")
            forget = controls.guarded(lambda: session.forget(entry.records))
            st.button("Delete for good", type="primary", key=f"delete-{key}", on_click=forget)


def _contents(entry: Kept) -> str:
    """What would go if the entry were deleted."""
    if entry.name.startswith((UPLOAD_PREFIX, _NAMES_PREFIX)):
        return "Uploaded files, and your work on them"
    if entry.name.startswith(PATH_PREFIX):
        return f"Your work on {literal(entry.records.get('path', ''))}"
    return "Your work on this data set" if entry.name else "Uploaded files"


def show_benchmarks(session: Session) -> None:
    """Open a benchmark, or download it on one's own machine."""
    ready = installed()
    st.markdown(
        "The six benchmarks of Xian et al. come as ResNet-101 features from their makers' server. "
        "Five are in one archive of about 2 GB, which is downloaded once. `banking77` is a set of "
        "customers' questions, of 1 MB, which needs `bzsl[encode]`."
    )
    titles = {name: f"{name} (installed)" if name in ready else name for name in DOWNLOADS}
    name = controls.select("Benchmark", "benchmark", titles, "awa2", width=240)
    if is_running(session.jobs.latest("fetch")):
        return
    if name in ready:
        # It is opened as a job, since a set of texts has yet to be encoded.
        load = controls.guarded(lambda: session.load_in_background(name, data_tab="overview"))
        st.button("Open", type="primary", on_click=load)
    elif not session.host.is_local:
        st.info(f"Ask whoever runs this server to run `bzsl fetch {name}`.")
    else:
        mirror = st.text_input("Mirror address (optional)", width=480).strip() or None

        def begin() -> None:
            session.host.require_local("start downloads")
            job = Job("The download", name)
            session.jobs.start("fetch", job, lambda progress: fetch(name, mirror, progress))

        st.button("Download", type="primary", on_click=controls.guarded(begin))
