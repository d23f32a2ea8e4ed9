"""Uploads, and paths on this machine: see how they would be read, put that right, and open them."""

import streamlit as st

from bzsl_core import InputError
from bzsl_core.io import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, MAX_UPLOAD_MB

from ...export.files import template_files
from ...state.session import Session
from ...widgets import controls
from ...widgets.loading import contents
from ...widgets.text import CONTROLS, download, literal, message_of, show_error
from .encoders import choose_encoder
from .kept import who_sees
from .roles import show_roles

_ENCODINGS = ("utf-8", "cp1250", "cp1251", "cp1252", "shift_jis", "gb18030", "big5", "euc_kr")


def show(session: Session) -> None:
    """Draw the tab for one's own data."""
    st.markdown(
        "Upload **samples** and **attributes** as tables (CSV, xlsx, Parquet) or arrays (`.npz`, "
        "`.npy`, `.mat`), a zip of **photos** with one folder a class, or a table of **texts** "
        f"with `class` and `text` columns. {who_sees(session)}"
    )
    _take_uploads(session)
    if session.host.is_local:
        _take_path(session)
    if session.draft.name:
        with st.container(border=True):
            _show_draft(session)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Templates, with simulated values:", width="content")
        for file, content in template_files().items():
            download(file, content, file)
    quota = session.host.store.quota
    most = min(MAX_UPLOAD_MB, quota.visitor_mb) if quota else MAX_UPLOAD_MB
    st.caption(
        f"Limits: {most:,g} MB a file, {MAX_UNPACKED_BYTES // 2**30} GB unpacked, "
        f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} features and {MAX_CLASSES:,} classes."
    )


def _take_uploads(session: Session) -> None:
    """An uploader that hands its files to the draft at once, and is then empty again."""
    number = session.kept.get("uploads", 0)
    key = f"uploader-{number}"

    def take() -> None:
        session.kept["uploads"] = number + 1
        if files := st.session_state[key]:
            session.draft.add_files(contents(files))

    st.file_uploader(
        "Data files",
        accept_multiple_files=True,
        key=key,
        on_change=controls.guarded(take),
        label_visibility="collapsed",
    )


def _take_path(session: Session) -> None:
    """A box for a path, which is opened at once if it is plain numbers and can be read."""

    def take() -> None:
        # A path that is copied from a file manager often comes in quotes.
        session.draft.use_path(st.session_state["path"].strip().strip("\"'"))
        preview = session.draft.preview()
        if not preview.problem and not preview.examples:
            session.open_draft()

    with st.form("path-form", border=False), st.container(horizontal=True):
        hint = "Or a path on this machine"
        st.text_input("Path", placeholder=hint, label_visibility="collapsed", key="path")
        st.form_submit_button("Open the path", on_click=controls.guarded(take))


def _show_draft(session: Session) -> None:
    """The chosen files, what stands in their way, and the controls that can mend it."""
    draft = session.draft
    _show_files(session)
    with st.spinner("Reading…"):
        preview = draft.preview()
    verdict = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_encoding(session)
        if preview.examples:
            current = draft.options.get("encoder")
            choose_encoder(
                session, preview.examples, current, lambda name: draft.set_option("encoder", name)
            )
        binding = controls.bound(
            "draft-fill-gaps",
            draft.options.get("fill_gaps") == "1",
            lambda is_on: draft.set_option("fill_gaps", "1" if is_on else None),
        )
        st.checkbox(CONTROLS["fill_gaps"], **binding)
    with st.container(horizontal=True):
        is_pressed = st.button("Open the files", type="primary")
        st.button("Discard", on_click=controls.guarded(draft.discard))
    show_roles(draft, preview)
    problem = preview.problem
    if is_pressed:
        try:
            with verdict, st.spinner("Reading…"):
                session.open_draft()
            st.rerun()
        except InputError as error:
            problem = error
    if problem:
        with verdict:
            show_error(message_of(problem, "below"))


def _show_files(session: Session) -> None:
    """The draft's path, or its files with a button each to take them out."""
    draft = session.draft
    if not draft.files:
        paths = session.sources.request({"data": str(draft.name)}).paths
        st.markdown(f"**{literal(', '.join(map(session.sources.shown_path, paths)))}**")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for path in draft.files:
            st.button(
                literal(path.name),
                icon=":material/close:",
                help="Take this file out",
                on_click=controls.guarded(draft.remove_file),
                args=(path.name,),
            )
        st.caption("A file of the same name replaces the one here.", width="content")


def _choose_encoding(session: Session) -> None:
    """A box with the usual encodings, which takes any other by its name."""
    current = session.draft.options.get("encoding")
    st.selectbox(
        CONTROLS["encoding"],
        list(dict.fromkeys(filter(None, [*_ENCODINGS, current]))),
        index=None,
        placeholder="UTF-8, UTF-16 or Windows-1252",
        accept_new_options=True,
        width=290,
        **controls.bound(
            "draft-encoding", current, lambda name: session.draft.set_option("encoding", name)
        ),
    )
