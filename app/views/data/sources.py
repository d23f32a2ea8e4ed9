"""Uploads, paths on this machine, and the benchmarks' downloads."""

import streamlit as st

from bzsl_core import InputError
from bzsl_core.io import (
    DOWNLOADS,
    MAX_CLASSES,
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_UNPACKED_BYTES,
    MAX_UPLOAD_MB,
    fetch,
    installed,
)

from ...export.files import template_files
from ...hosting.jobs import Job
from ...state.view import View
from ...widgets import controls
from ...widgets.gates import store
from ...widgets.progress import is_running
from ...widgets.text import download, show_error


def show_own(view: View) -> None:
    session = view.session
    st.markdown(
        "Upload **samples** and **attributes** tables (CSV, TSV, xlsx or Parquet), one `.npz`, "
        "`res101.mat` with `att_splits.mat`, or a zip of any of these. Only you can see them."
    )
    files = st.file_uploader("Data files", accept_multiple_files=True, label_visibility="collapsed")
    fill_gaps = st.checkbox("Fill gaps with means")
    name = None
    try:
        if st.button("Open the files", type="primary", disabled=not files):
            name = store(session, files)
        if session.host.is_local:
            with st.form("path", border=False), st.container(horizontal=True):
                path = st.text_input(
                    "Path", placeholder="Or a path on this machine", label_visibility="collapsed"
                )
                if st.form_submit_button("Open the path"):
                    with st.spinner("Reading…"):
                        name = session.sources.add_path(path.strip().strip("\"'"))
        if name:
            with st.spinner("Reading…"):
                session.open_data(name, **({"fill_gaps": "1"} if fill_gaps else {}))
            st.rerun()
    except InputError as error:
        show_error(str(error))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Templates, with simulated values:", width="content")
        for file, content in template_files().items():
            download(file, content, file)
    st.caption(
        f"Limits: {MAX_UPLOAD_MB:,} MB a file, {MAX_UNPACKED_BYTES // 2**30} GB "
        f"unpacked, {MAX_ROWS:,} rows, {MAX_COLUMNS:,} features and "
        f"{MAX_CLASSES:,} classes."
    )


def show_benchmarks(view: View) -> None:
    session, ready = view.session, installed()
    st.markdown(
        "The six benchmarks of Xian et al., as ResNet-101 features from their makers' server. "
        "Five come in one archive of about 2 GB, which is downloaded once."
    )
    titles = {name: name + " (installed)" * (name in ready) for name in DOWNLOADS}
    name = controls.select("Benchmark", "benchmark", titles, "awa2", width=240)
    if is_running(session.job("fetch", name)):
        return
    if name in ready:
        st.button(
            "Open", type="primary", on_click=controls.guarded(session.open_data), args=(name,)
        )
    elif not session.host.is_local:
        st.info(f"Ask whoever runs this server to run `bzsl fetch {name}`.")
    else:
        mirror = st.text_input("Mirror address (optional)", width=480).strip() or None

        def begin() -> None:
            session.host.require_local("start downloads")
            job = Job("The download", name)
            session.start("fetch", job, lambda progress: fetch(name, mirror, progress))

        st.button("Download", type="primary", on_click=controls.guarded(begin))
