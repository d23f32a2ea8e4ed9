"""The tabs that tune and compare models: on the data's own split, and on redrawn ones."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core.data import Benchmark, benchmark_of
from bzsl_core.families import describe, family_of
from bzsl_core.metrics import LEVEL
from bzsl_core.params import DEFAULTS
from bzsl_core.selection import Comparison, Row, candidates_for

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
_EXTRAS = {
    "ablation": "Adds the extended search with each of our additions left out in turn.",
    "transductive": "Adds the extended search, adapted to the rows that it classifies, unlabelled.",
}
_STOPPED = "Show the later run, which was stopped"
_SEPARATOR = "/"  # No model's name holds it, not even one that is made of a file's.
_POLL_SECONDS = 1.5
_NO_LABEL: dict[str, Any] = {"label_visibility": "collapsed"}
_ON_VALIDATION = ["Model", "Validation H", "Settings"]
_ON_TEST = [
    "Model", "U", "S", "H", "H low", "H high", "H sd", "A", "H gain", "H gain low", "H gain high",
    "Unseen only", "Validation H", "Settings",
]  # fmt: skip


def show_models(view: View) -> None:
    """Draw the tab of all models."""
    ours = _ask_for_comparison(view, "compare", "Tune and compare", _choose_models(view, "models"))
    area, theirs = st.container(), supplied_scores(view)
    if benchmark := benchmark_of(view.data):
        _show_published(view, benchmark, ours.comparison.rows if ours else [])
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


def _show_published(view: View, benchmark: Benchmark, rows: list[Row]) -> None:
    """The paper's figures for a benchmark, beside our test H where we have it."""
    st.markdown(f"**This is {benchmark.name}.** :violet-badge[Published figures]")
    ours = {row.name: row.result.harmonic for row in rows if not view.on_validation}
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
    if run := _ask_for_comparison(view, "splits", "Redraw and compare", models):
        show_footer(*_show_comparison(view, run, "splits"))
    else:
        st.caption(
            "One choice of unseen classes proves little. This draws them afresh several times, "
            "tunes each model inside each draw, and gives its mean, its spread and its paired "
            "gain. Each draw takes about as long as a whole comparison."
        )


def _choose_splits(view: View) -> dict[str, Any]:
    """Draw the number of splits and the switch that keeps test rows out, and return keywords."""
    counts = {str(count): f"{count} splits" for count in _COUNTS}
    count = controls.select("Splits", "splits", counts, "5", width=120, **_NO_LABEL)
    if view.on_validation:
        seen_only = st.toggle("Seen classes only", value=True, disabled=True, help=_SEEN_ONLY)
    else:
        seen_only = controls.toggle("Seen classes only", "seen_only", default=True, help=_SEEN_ONLY)
    return {"splits": int(count), "seen_only": seen_only, "seed": view.data.seed}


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
    # The keywords name a method's file only for exports. Its code is the server's.
    own = {name: methods[name].source for name in names if name in methods}
    return {"models": [name for name in names if name not in own], "methods": own}


def _ask_for_comparison(
    view: View, kind: str, label: str, keywords: dict[str, Any]
) -> KeptComparison | None:
    """Draw the controls of the job of this kind, and return the comparison to show.

    That is the last one finished on these rows, or a stopped one. It stays when other models are
    chosen, and while another runs.
    """
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        keywords |= _choose_splits(view) if kind == "splits" else {}
        for name, text in _EXTRAS.items():
            keywords[name] = controls.toggle(name.title(), f"with_{name}", help=text)
    keywords["ties"] = view.params.ties if view.params.ties != DEFAULTS.ties else None
    keywords = {name: value for name, value in keywords.items() if value or name == "models"}
    jobs, subject = view.session.jobs, (view.data.digest, keywords.get("seen_only", False))

    def begin() -> None:
        run, own = KeptComparison(view.setting.n_components, keywords), view.session.host.methods
        methods = {name: own[name] for name in keywords.get("methods", ())}
        given: dict[str, Any] = keywords | {"methods": methods, "into": run.comparison}
        work = partial(view.background_explorer().compare, **given)
        job = Job("The comparison", subject, run)
        jobs.start(kind, job, lambda progress: work(progress=progress), KEPT_COMPARISON)

    latest, finished = jobs.latest(kind), jobs.last_finished(kind, subject, KEPT_COMPARISON)
    if latest and latest.error and (latest.subject, latest.output.keywords) != (subject, keywords):
        jobs.forget(kind)  # Its error was about another choice.
        latest = None
    running = is_running(latest)
    button.button(label, type="primary", disabled=running, on_click=controls.guarded(begin))
    later = latest.output if latest and latest.subject == subject and not latest.finished else None
    if running:
        if later is None:
            st.caption("That comparison was started on other data, or on other rows.")
        else:
            _show_rows_so_far(view, later.comparison)
        if finished:
            st.markdown("**The last finished comparison**")
    elif later and later.comparison.rows and (not finished or st.toggle(_STOPPED)):
        return later
    return finished.output if finished else None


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
        picked = controls.select("Gain over", "against", options, width=280, **_NO_LABEL)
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
    wanted = _ON_VALIDATION if _hides_scores(view, comparison) else _ON_TEST
    shown = table[[column for column in wanted if column in table]]
    shown = shown.assign(Model=table["Model"].map(without_acronym))
    return shown.drop(columns="Settings") if comparison.redrawn else shown
