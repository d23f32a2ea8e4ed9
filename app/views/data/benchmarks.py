"""The field's benchmarks, and their downloads."""

import streamlit as st

from bzsl_core.io import DOWNLOADS, fetch, installed

from ...hosting.jobs import Job
from ...state.session import Session
from ...widgets import controls
from ...widgets.progress import is_running


def show(session: Session) -> None:
    """Open a benchmark, or download it on one's own machine."""
    ready = installed()
    st.markdown(
        "The six benchmarks of Xian et al. come as ResNet-101 features from their makers' server. "
        "Five are in one archive of about 2 GB, which is downloaded once. `banking77` is a set of "
        "customers' questions, of 1 MB, which needs `bzsl[encode]`."
    )
    titles = {name: f"{name} (installed)" if name in ready else name for name in DOWNLOADS}
    name = controls.select("Benchmark", "benchmark", titles, "awa2", width=240)
    if is_running(session.job("fetch", name)):
        return
    if name in ready:
        st.button("Open", type="primary", on_click=controls.guarded(_open), args=(session, name))
    elif not session.host.is_local:
        st.info(f"Ask whoever runs this server to run `bzsl fetch {name}`.")
    else:
        mirror = st.text_input("Mirror address (optional)", width=480).strip() or None

        def begin() -> None:
            session.host.require_local("start downloads")
            job = Job("The download", name)
            session.start("fetch", job, lambda progress: fetch(name, mirror, progress))

        st.button("Download", type="primary", on_click=controls.guarded(begin))


def _open(session: Session, name: str) -> None:
    """Open a downloaded set as a job, since one of texts has yet to be encoded."""
    session.load_in_background(name, data_tab="overview")
