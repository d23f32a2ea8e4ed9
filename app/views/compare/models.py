"""The tabs that tune and compare models: on the data's own split, and on redrawn ones."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core.data import Benchmark, benchmark_of
from bzsl_core.families import describe, family_of
from bzsl_core.metrics import LEVEL
from bzsl_core.params import DEFAULTS
from bzsl_core.selection import Comparison, candidates_for
from bzsl_core.support import Progress

from ...export.comparison import gains_note, interval_kind
from ...figures.comparison import comparison_chart
from ...figures.scores import without_acronym
from ...hosting.jobs import Job
from ...state.link import Setting
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.progress import is_running
from ...widgets.reading_table import show_reading_table
from ...widgets.text import literal, show_error, show_footer
from .export import offer_comparison
from .kept import KEPT_COMPARISON, KeptComparison
from .supplied import supplied_scores

_COUNTS = (2, 3, 5, 10, 20)
_USUAL_MODELS = ("full", "extended", "eszsl-stacking")
_SEEN_ONLY = (
    "Draws the unseen classes from among the seen ones, and uses their training rows alone. No "
    "test row is read, so a design can be chosen this way. It is always on for Validation."
)
_ABLATION = "Adds the extended search with each of our additions left out in turn."
_TRANSDUCTIVE = "Adds the extended search, adapted to the rows that it classifies, unlabelled."
_SEPARATOR = "/"  # No model's name holds it, not even one that is made of a file's.
_POLL_SECONDS = 1.5
_ON_VALIDATION = ["Model", "Validation H", "Settings"]
_ON_TEST = [
    "Model", "U", "S", "H", "H low", "H high", "H sd", "A", "H gain", "H gain low", "H gain high",
    "Unseen only", "Validation H", "Settings",
]  # fmt: skip


def show_models(view: View) -> None:
    """Draw the tab of all models."""
    models = _choose_models(view, "models")
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        keywords = models | _choose_extras()
    with button:
        _start_button(view, "Tune and compare", "compare", keywords)
    ours = _last_comparison(view, "compare", keywords)
    area = st.container()
    theirs = supplied_scores(view)
    if benchmark := benchmark_of(view.data):
        _show_published(
            view, benchmark, ours.comparison if ours and not view.on_validation else None
        )
    both = ours.joined(theirs) if ours and theirs else ours or theirs
    with area:
        if ours is None:
            st.caption(
                "Tunes each model that is on, on validation, and then scores it once on the test "
                "rows, with an interval and a paired difference. Finished searches are reused."
            )
        if both is None:
            return
        footer = _show_comparison(view, both, "models")
        _offer_settings(view, both.comparison)
    show_footer(*footer)


def _offer_settings(view: View, comparison: Comparison) -> None:
    """Let the visitor put any row that the sliders can hold on them."""
    settings = {
        without_acronym(row.label): Setting(row.params, row.n_components, "search")
        for row in comparison.rows
        if row.params and not family_of(row.params).is_baseline
    }
    if not settings:
        return
    with st.container(horizontal=True):
        label = st.selectbox("Model", list(settings), label_visibility="collapsed", width=280)
        st.button("Apply to the sliders", on_click=_apply, args=(view, settings[label]))


def _apply(view: View, setting: Setting) -> None:
    """Set the sliders, and go to the tab that shows them."""
    view.session.apply(setting)
    view.session.put("compare", "pins")


def _show_published(view: View, benchmark: Benchmark, comparison: Comparison | None) -> None:
    """The paper's figures for a benchmark, beside our test H where we have it."""
    st.markdown(f"**This is {benchmark.name}.** :violet-badge[Published figures]")
    ours = {row.name: row.result.harmonic for row in comparison.rows} if comparison else {}
    published = {"full": benchmark.ubzsl, "diag": benchmark.cbzsl, "eszsl": benchmark.eszsl}
    labels = {"full": "UBZSL", "diag": "CBZSL", "eszsl": "ESZSL"}  # as the paper has them
    table = pd.DataFrame(
        {"Model": labels[name]}
        | {f"Published {letter}": score for letter, score in zip("USH", scores, strict=True)}
        | {"Our H, tuned": ours.get(name, float("nan"))}
        for name, scores in published.items()
    )
    show_reading_table("published", table)
    st.caption(
        "From Table 3 of Badirli, Akata and Dundar, on ResNet-101 features; other features are "
        f"not comparable. The authors' settings: {literal(describe(benchmark.params))}, D = 500."
    )
    preset = Setting(benchmark.params, 500, "published")
    st.button("Use the authors' settings", on_click=_apply, args=(view, preset))


def show_splits(view: View) -> None:
    """Draw the tab of repeated splits."""
    models = _choose_models(view, "split_models", _USUAL_MODELS)
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        counts = {str(count): f"{count} splits" for count in _COUNTS}
        count = controls.select(
            "Splits", "splits", counts, "5", label_visibility="collapsed", width=120
        )
        keywords = models | {"splits": int(count), "seen_only": _is_seen_only(view)}
        keywords |= _choose_extras() | ({"seed": view.data.seed} if view.data.seed else {})
    with button:
        _start_button(view, "Redraw and compare", "splits", keywords)
    if run := _last_comparison(view, "splits", keywords):
        show_footer(*_show_comparison(view, run, "splits"))
    else:
        st.caption(
            "One choice of unseen classes proves little. This draws them afresh several times, "
            "tunes each model inside each draw, and gives its mean, its spread and its paired "
            "gain. Each draw takes about as long as a whole comparison."
        )


def _is_seen_only(view: View) -> bool:
    """Draw the switch that keeps the test rows out."""
    if view.on_validation:
        return st.toggle("Seen classes only", value=True, disabled=True, help=_SEEN_ONLY)
    return controls.toggle("Seen classes only", "seen_only", default=True, help=_SEEN_ONLY)


def _choose_models(view: View, key: str, usual: Sequence[str] | None = None) -> dict[str, Any]:
    """Draw a pill for each model, and return the keywords of `compare` for those that are on.

    The link holds them under `key`. At first they are `usual`, or else those that run by default,
    and the server's own methods.
    """
    methods = view.session.host.methods
    offered = candidates_for(view.data, methods=methods)
    labels = {
        model.name: model.label
        for model in offered
        if (model.by_default or model.method) and not (model.is_own and model.stacking)
    }
    linked = view.session.link.get(key)
    first = [*(usual or (model.name for model in offered if model.by_default)), *methods]
    wanted = first if linked is None else linked.split(_SEPARATOR)
    names = [name for name in labels if name in wanted]

    def keep(names: list[str]) -> None:
        view.session.put(key, _SEPARATOR.join(names) or _SEPARATOR)

    st.pills(
        "Models",
        list(labels),
        selection_mode="multi",
        format_func=lambda name: literal(without_acronym(labels[name])),
        label_visibility="collapsed",
        **controls.bound(f"link-{key}", names, keep),
    )
    own = {name: methods[name].source for name in names if name in methods}
    return {"models": [name for name in names if name not in own]} | (
        {"methods": own} if own else {}
    )


def _choose_extras() -> dict[str, bool]:
    """Draw the switches for the slow rows, and return the keywords that they turn on."""
    switches = {
        "ablation": controls.toggle("Ablation", "with_ablation", help=_ABLATION),
        "transductive": controls.toggle("Transductive", "with_transductive", help=_TRANSDUCTIVE),
    }
    return {name: True for name, is_on in switches.items() if is_on}


def _start_button(view: View, label: str, kind: str, keywords: dict[str, Any]) -> None:
    """A button that queues `Explorer.compare` with these keywords, as the job of this kind."""
    session, subject = view.session, _subject(view, keywords)
    if view.params.ties != DEFAULTS.ties:
        keywords = keywords | {"ties": view.params.ties}
    # The keywords name a method's file only for exports. Its code is the server's.
    methods = {name: session.host.methods[name] for name in keywords.get("methods", ())}

    def begin() -> None:
        explorer = view.background_explorer()
        run = KeptComparison(view.setting.n_components, keywords)

        def work(progress: Progress) -> None:
            explorer.compare(
                **keywords | {"methods": methods}, progress=progress, into=run.comparison
            )

        session.jobs.start(kind, Job("The comparison", subject, run), work, KEPT_COMPARISON)

    job = session.jobs.latest(kind)
    if job and job.error and (job.subject, job.output.keywords) != (subject, keywords):
        session.jobs.forget(kind)  # Its error was about another choice.
    is_busy = job is not None and not job.ended.is_set()
    st.button(label, type="primary", disabled=is_busy, on_click=controls.guarded(begin))


def _last_comparison(view: View, kind: str, keywords: dict[str, Any]) -> KeptComparison | None:
    """The comparison of this kind to show: the last finished on these rows, or a stopped one.

    It stays when other models are chosen, and while another runs, whose progress this draws.
    """
    subject, jobs = _subject(view, keywords), view.session.jobs
    latest, finished = jobs.latest(kind), jobs.last_finished(kind, subject, KEPT_COMPARISON)
    unfinished: KeptComparison | None = None
    if latest and latest.subject == subject and not latest.finished:
        unfinished = latest.output
    if is_running(latest):
        if unfinished is None:
            st.caption("That comparison was started on other data, or on other rows.")
        else:
            _show_rows_so_far(view, unfinished.comparison)
        if finished:
            st.markdown("**The last finished comparison**")
    elif unfinished and (rows := unfinished.comparison.rows):
        label = f"Show the {len(rows)} rows of the later run, which was stopped"
        if finished is None or st.toggle(label):
            return unfinished
    return finished.output if finished else None


def _subject(view: View, keywords: dict[str, Any]) -> Hashable:
    """What a comparison is about: the rows that it may read."""
    return (view.data.digest, keywords.get("seen_only", False))


def _hides_scores(view: View, comparison: Comparison) -> bool:
    """Whether the comparison's scores rest on test rows, which the page is not showing."""
    return view.on_validation and not comparison.seen_only


@st.fragment(run_every=_POLL_SECONDS)
def _show_rows_so_far(view: View, comparison: Comparison) -> None:
    """The table of a comparison that is still running. It redraws itself."""
    if comparison.rows:
        show_reading_table("so-far", _shown(view, comparison, comparison.to_frame()))


def _show_comparison(view: View, run: KeptComparison, name: str) -> tuple[str, list[str]]:
    """Draw a comparison that has ended, and return the page's footer. `name` is its files'."""
    comparison = run.comparison
    for error in comparison.errors:
        show_error(error)
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.markdown(" ".join(f":orange-badge[{mark}]" for mark in comparison.marks), width="stretch")
    if _hides_scores(view, comparison):
        table = _shown(view, comparison, comparison.to_frame())
        stopped = "" if comparison.finished else "Stopped early. "
        note = f"{stopped}{comparison.conditions} Each row tuned and scored on validation rows."
        show_reading_table(name, table)
        with bar:
            if len(view.data.test_rows):
                st.button("Show the test scores", on_click=view.session.put, args=("rows", "test"))
            offer_comparison(view, run, name, note, table=table)
        return "Each model's choice, and its H on validation.", [note]
    labels = {key: without_acronym(rows[0].label) for key, rows in comparison.by_model.items()}
    with bar:
        options = {"first": "Gain over the first model"}
        options |= {key: f"Gain over {label}" for key, label in labels.items()}
        picked = controls.select(
            "Gain over", "against", options, label_visibility="collapsed", width=280
        )
        against = picked if picked in labels else None
        offer_comparison(view, run, name, comparison.provenance, against)
    table = comparison.to_frame(against)
    if table["H"].notna().any():
        chart = comparison_chart(comparison, against, without_acronym)
        show_chart(name, chart, comparison.provenance, fixed=True)
    show_reading_table(name, _shown(view, comparison, table))
    unseen_only = "Unseen only is classic zero-shot accuracy, where seen classes do not compete."
    line = f"Grey ranges are {LEVEL}% {interval_kind(comparison)}."
    return line, [gains_note(table), unseen_only, comparison.provenance]


def _shown(view: View, comparison: Comparison, table: pd.DataFrame) -> pd.DataFrame:
    """The columns that the page shows."""
    wanted = _ON_VALIDATION if _hides_scores(view, comparison) else _ON_TEST
    shown = table[[column for column in wanted if column in table]]
    shown = shown.assign(Model=table["Model"].map(without_acronym))
    return shown.drop(columns="Settings") if comparison.redrawn else shown
