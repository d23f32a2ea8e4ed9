"""Uploads, and paths on this machine: see how they would be read, put that right, and open them."""

from functools import partial
from typing import Any

import streamlit as st

from bzsl_core import InputError
from bzsl_core.io import (
    DATA_OPTIONS,
    MAX_CLASSES,
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_UNPACKED_BYTES,
    MAX_UPLOAD_MB,
    names_among,
)

from ...export.files import template_files
from ...state.classify import start_from_names
from ...state.draft import PendingData
from ...state.session import Session
from ...widgets import controls
from ...widgets.loading import take_uploads
from ...widgets.text import CONTROLS, download, literal, message_of, show_error
from .encoders import choose_encoder
from .roles import choose_roles
from .stored import who_sees

_ENCODINGS = ("utf-8", "cp1250", "cp1251", "cp1252", "shift_jis", "gb18030", "big5", "euc_kr")
_LONG_TEXTS = {"start": "Read the start", "mean": "Take the mean over their pieces"}


def show(session: Session) -> None:
    """Draw the tab for one's own data."""
    st.markdown(
        "Upload **samples** and **attributes** as tables (CSV, JSON, xlsx, Parquet) or arrays "
        "(`.npz`, `.npy`, `.mat`), a zip of **photos** with one folder a class, or a table of "
        f"**texts** with `class` and `text` columns. {who_sees(session)}"
    )
    take_uploads(
        "Data files",
        "data",
        lambda files, _: session.draft.add_files(files, session.link),
        accept_multiple_files=True,
        label_visibility="collapsed",
    )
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
        st.selectbox(
            CONTROLS["encoding"],
            list(dict.fromkeys(filter(None, [*_ENCODINGS, draft.options.get("encoding")]))),
            index=None,
            placeholder="UTF-8, UTF-16 or Windows-1252",
            accept_new_options=True,
            width=290,
            **_bound(draft, "encoding"),
        )
        if preview.examples:
            choose = partial(draft.set_option, "encoder")
            choose_encoder(session, [preview.examples], draft.options.get("encoder"), choose)
        st.checkbox(CONTROLS["fill_gaps"], **_bound(draft, "fill_gaps"))
    if preview.examples:
        with st.expander("How the encoder reads words"), st.container(horizontal=True):
            st.text_input("Prefix", max_chars=200, **_bound(draft, "prefix"))
            st.text_input("Caption", max_chars=200, **_bound(draft, "caption"))
            words, binding = _LONG_TEXTS.__getitem__, _bound(draft, "long_texts")
            st.selectbox("Long texts", list(_LONG_TEXTS), format_func=words, **binding)
    if draft.origin and (label := session.data_sets().get(draft.origin)):
        st.checkbox(
            f"Replace {literal(label)}, and keep its unseen classes, settings and labels",
            **controls.bound("draft-replaces", bool(draft.replaces), draft.set_replacing),
        )
    with st.container(horizontal=True):
        is_pressed = st.button("Open the files", type="primary")
        if preview.lacks_labels and draft.files:
            _offer_start_from_names(session)
        st.button("Discard", on_click=controls.guarded(draft.discard))
    choose_roles(preview, draft.roles, draft.set_roles, "role")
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
    draft, hint = session.draft, "Take this file out"
    if not draft.files:
        paths = session.sources.request({"data": str(draft.name)}).paths
        st.markdown(f"**{literal(', '.join(map(session.sources.shown_path, paths)))}**")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for path in draft.files:
            remove = controls.guarded(partial(draft.remove_file, path.name))
            st.button(literal(path.name), icon=":material/close:", help=hint, on_click=remove)
        st.caption("A file of the same name replaces the one here.", width="content")


def _bound(draft: PendingData, key: str) -> dict[str, Any]:
    """The arguments that tie a widget to one of the draft's options."""
    option, text = DATA_OPTIONS[key], draft.options.get(key)

    def change(value: Any) -> None:
        draft.set_option(key, None if value == option.default else option.as_text(value))

    value = option.default if text is None else option.parse(text)
    return controls.bound(f"draft-{key}", value, change) | {"help": option.help}


def _offer_start_from_names(session: Session) -> None:
    """Hand unlabelled files, and any list of classes among them, to the Classify page."""
    draft, chosen = session.draft, None
    names = [path.name for path in draft.files]
    is_pressed = st.button("Start from class names")
    if len(names) > 1:
        found = session.remembered("names file", draft.files, lambda: names_among(draft.files))
        likely = names.index(found.name) if found else None
        label = "The file of class names"
        style: dict[str, Any] = {"placeholder": label, "label_visibility": "collapsed"}
        chosen = st.selectbox(label, names, likely, width=240, **style)
    if is_pressed:
        files = {path.name: path.read_bytes() for path in draft.files}
        start_from_names(session, {chosen: files.pop(chosen)} if chosen else {}, files)
        draft.discard()
        controls.go_to("classify")
