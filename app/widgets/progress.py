"""Progress for work in the foreground, and for jobs in the queue."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import streamlit as st

from bzsl_core.support import Progress

from ..hosting.jobs import Job
from .controls import current_session
from .text import literal, message_of, show_error

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.2
_POLL_SECONDS = 0.7


def spinner_unless(is_quick: bool, text: str) -> AbstractContextManager[object]:
    """A spinner, for slow work only: even one that never shows costs the browser two redraws."""
    return nullcontext() if is_quick else st.spinner(text)


@contextmanager
def working(text: str) -> Iterator[Progress]:
    """Shows a bar once the work has taken half a second. Each update lets a new move cut in."""
    slot, due = st.empty(), time.monotonic() + _QUIET_SECONDS
    is_shown = False

    def progress(share: float) -> None:
        nonlocal due, is_shown
        if time.monotonic() > due:
            slot.progress(min(share, 1.0), text)
            due, is_shown = time.monotonic() + _SECONDS_BETWEEN_UPDATES, True

    yield progress
    if is_shown:
        slot.empty()


def is_running(job: Job | None) -> bool:
    """Whether a job is waiting or running. Shows its progress, or the error that ended it."""
    if job is None:
        return False
    if not job.ended.is_set():
        _watch(job)
        return True
    if job.error:
        show_error(message_of(job.refusal) if job.refusal else job.error)
    if job.warning:
        st.warning(literal(job.warning))
    return False


def _duration(seconds: float) -> str:
    """A span of time in words, no more exactly than an estimate deserves."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@st.fragment(run_every=_POLL_SECONDS)
def _watch(job: Job) -> None:
    """A job's bar and Stop button. It redraws itself, and the whole page when the job ends."""
    session = current_session()
    if job.ended.is_set():
        session.hold()
        st.rerun()
    queue = session.host.jobs
    text = f"{job.label}: {job.share:.0%}"
    if (seconds := job.seconds_left) is not None:
        text += f", about {_duration(seconds)} left"
    if ahead := queue.ahead_of(job):
        text = f"{job.label} is waiting, in place {ahead} of the queue"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.share, 1.0), "Stopping…" if job.stopped else text)
        st.button("Stop", key=f"stop-{job.label}", on_click=queue.stop, args=(job,))
