"""Choosing the models, and running their comparison in the queue."""

from collections.abc import Hashable, Sequence
from typing import Any

import streamlit as st

from bzsl_core.params import DEFAULTS
from bzsl_core.selection import Comparison, chosen, contenders
from bzsl_core.support import Progress

from ...hosting.jobs import Job
from ...state.view import View
from ...widgets import controls
from ...widgets.export_menu import mention
from ...widgets.progress import is_running
from ...widgets.text import literal
from .results import show_rows_so_far
from .run import KEPT_RUN, Run

_ABLATION = "Adds the extended search with each of our additions left out in turn."
_TRANSDUCTIVE = "Adds the extended search, adapted to the rows that it classifies, unlabelled."
_SEPARATOR = "/"  # No model's name holds it, not even one that is made of a file's.


def choose_models(view: View, key: str, usual: Sequence[str] | None = None) -> list[str]:
    """Draw a pill for each model, and return the short names of those that are on.

    The link holds them under `key`. At first they are `usual`, or else all.
    """
    labels = {model.name: model.label for model in chosen(contenders(view.data))}
    linked = view.session.link.get(key)
    wanted = (usual or labels) if linked is None else linked.split(_SEPARATOR)
    names = [name for name in labels if name in wanted]

    def keep(names: list[str]) -> None:
        """Put a choice in the link."""
        view.session.put(key, _SEPARATOR.join(names) or _SEPARATOR)

    st.pills(
        "Models",
        list(labels),
        selection_mode="multi",
        format_func=lambda name: literal(labels[name]),
        label_visibility="collapsed",
        **controls.bound(f"link-{key}", names, keep),
    )
    return names


def choose_extras() -> dict[str, bool]:
    """Draw the switches for the slow rows, and return the keywords that they turn on."""
    switches = {
        "ablation": controls.toggle("Ablation", "with_ablation", help=_ABLATION),
        "transductive": controls.toggle("Transductive", "with_transductive", help=_TRANSDUCTIVE),
    }
    return {name: True for name, is_on in switches.items() if is_on}


def start_button(view: View, label: str, kind: str, keywords: dict[str, Any]) -> None:
    """A button that queues `Explorer.compare` with these keywords, as the job of this kind."""
    session, subject = view.session, _subject(view, keywords)
    if view.params.ties != DEFAULTS.ties:
        keywords = keywords | {"ties": view.params.ties}

    def begin() -> None:
        """Queue the comparison."""
        explorer, run = view.background_explorer(), Run(view.setting.n_components, keywords)

        def work(progress: Progress) -> None:
            """Run it."""
            explorer.compare(**keywords, progress=progress, into=run.comparison)

        session.start(kind, Job("The comparison", subject, run), work, KEPT_RUN)

    job = session.job(kind, subject)
    is_busy = job is not None and not job.ended.is_set()
    st.button(label, type="primary", disabled=is_busy, on_click=controls.guarded(begin))


def last_comparison(view: View, kind: str, keywords: dict[str, Any]) -> Comparison | None:
    """The visitor's last comparison of this kind on the open data, if it has ended with any rows.

    While it runs, this draws its progress and its rows. It stays when other models are chosen.
    """
    job = view.session.job(kind, _subject(view, keywords), KEPT_RUN)
    if job is None:
        return None
    run: Run = job.output
    if is_running(job):
        show_rows_so_far(view, run.comparison)
        return None
    if run.comparison.finished and run.n_components == view.setting.n_components:
        mention(view, "compare", figure="comparison", **run.keywords)
    return run.comparison if run.comparison.rows else None


def _subject(view: View, keywords: dict[str, Any]) -> Hashable:
    """What a comparison is about: the rows that it may read."""
    return (view.data.digest, keywords.get("seen_only", False))
