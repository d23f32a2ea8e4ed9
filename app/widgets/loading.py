"""Getting data onto a page: uploads, loading, and the offer of a sample of large data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from bzsl_core import InputError
from bzsl_core.data import unused
from bzsl_core.evaluation import bytes_needed, share_that_fits
from bzsl_core.support import Progress

from ..state.link import DATA_KEYS
from ..state.session import Session
from ..state.sources import upload_name
from ..state.view import View
from .controls import current_session, guarded
from .progress import is_running, working
from .text import message_of, show_error


class _UploadsTaken(Counter[str]):
    """How often each uploader has been emptied. Only a new widget key empties one."""


def take_uploads(
    label: str, key: str, take: Callable[[dict[str, bytes], Progress], object], **style: Any
) -> None:
    """Draw an uploader that hands its files to `take` at once, and is then empty again.

    An InputError from `take` becomes a message on the page. `style` is for `st.file_uploader`.
    """
    session = current_session()
    taken = session.state(_UploadsTaken)
    if given := st.file_uploader(label, key=f"{key}-upload-{taken[key]}", **style):
        taken[key] += 1
        try:
            with working("Reading…") as progress:
                take(_taken(given if isinstance(given, list) else [given]), progress)
        except InputError as error:
            session.problems.append(message_of(error))
        st.rerun()


def _taken(files: Sequence[UploadedFile]) -> dict[str, bytes]:
    """Every file's content, which Streamlit then lets go of. Files of one name get numbers."""
    stems: defaultdict[str, set[str]] = defaultdict(set)  # by suffix
    by_name = {}
    for file in files:
        name = PurePath(file.name)
        stems[name.suffix].add(stem := unused(name.stem, stems[name.suffix]))
        by_name[stem + name.suffix] = file.getvalue()
        # Nothing public does this, so pyproject.toml bounds Streamlit and a browser test tries it.
        context: Any = get_script_run_ctx()
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return by_name


def show_loading(session: Session) -> None:
    """Show how the loading that the visitor started is going, on whichever page they are."""
    try:
        job = session.finish_loading()
    except InputError as error:
        show_error(message_of(error))
        return
    if not is_running(job) and job and job.stopped:
        st.info("Stopped. What has been encoded is kept, so starting again goes on from there.")


def offer_displaced(session: Session) -> None:
    """Say that an example has taken the place of the visitor's own choices, and offer them back."""
    if not session.can_take_back:
        return

    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("This example has replaced your own split and setting.", width="content")
        st.button("Bring mine back", on_click=guarded(session.take_back))
        st.button("Keep the example's", type="tertiary", on_click=guarded(session.keep_example))


def fails_to_load(session: Session) -> bool:
    """Load the link's data. If that fails, say why, and offer it without the link's options."""
    try:
        if not session.is_loaded():
            with st.spinner("Loading the data…"), working("Encoding…") as progress:
                session.workspace(progress)
    except InputError as error:
        show_error(message_of(error))
        if session.sources.has(session.link["data"]) and session.link.keys() & DATA_KEYS:
            plain = guarded(lambda: session.change_data(**dict.fromkeys(DATA_KEYS)))
            st.button("Open it without the link's data options", on_click=plain)
        return True
    return False


def asks_for_uploads(session: Session) -> bool:
    """Whether the link needs files that this visitor does not have. If so, ask for them."""
    if not (missing := session.missing_uploads()):
        return False
    is_data = missing[0] == session.link["data"]
    st.info(
        f"This link was made on uploaded {'data' if is_data else 'side information'}, which a "
        "link does not carry. Upload the same files to open it, or choose another data set."
    )
    files = st.file_uploader("The link's files", accept_multiple_files=True, key=missing[0])
    given = upload_name({file.name: file.getvalue() for file in files})
    if name := next((name for name in missing if name.startswith(given)), None):
        session.supply(name, _taken(files))
        st.rerun()
    if files:
        st.warning(
            "These are not all the files that the link was made on, or not only those. To use "
            "them anyway, choose a data set and open them on the Data page."
        )
    return True


def offers_sample(view: View) -> bool:
    """Whether the data is over the memory budget. If so, offer a sample of it."""
    session, budget = view.session, view.workspace.caches.fits.budget
    if "sample" in session.link or (needed := bytes_needed(view.data)) <= budget:
        return False
    share = view.workspace.request.sample * share_that_fits(view.data, budget)
    st.warning(
        f"Live sliders on this data set need about {needed / 2**20:,.0f} MB, and the budget is "
        f"{budget / 2**20:,.0f} MB. A stratified sample keeps every class and stays quick. With "
        "all rows, each move refits the model. `bzsl serve --memory` raises the budget."
    )
    with st.container(horizontal=True):
        st.button(
            f"Use a {share:.0%} stratified sample",
            type="primary",
            on_click=guarded(lambda: session.change_data(sample=f"{share:g}")),
        )
        current = f"{view.workspace.request.sample:g}"
        st.button("Use all rows", on_click=session.put, args=("sample", current))
    return True
