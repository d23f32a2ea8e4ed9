"""Every model tuned on validation, and the paper's figures where the data is a benchmark."""

import pandas as pd
import streamlit as st

from bzsl_core.data import Benchmark, benchmark_of
from bzsl_core.families import family_of
from bzsl_core.selection import Row, describe
from bzsl_core.support import Progress

from ...export.provenance import comparison_provenance
from ...export.tables import comparison_table, latex_text
from ...hosting.jobs import Job
from ...state.link import Setting
from ...state.view import View
from ...widgets import controls
from ...widgets.progress import is_running
from ...widgets.text import download, literal, show_table


def show(view: View) -> None:
    session, data = view.session, view.data
    n_components, ties = view.setting.n_components, view.params.ties
    subject = (view.workspace.request, n_components, ties)

    def begin() -> None:
        rows: list[Row] = []

        def work(progress: Progress) -> None:
            view.background_explorer().compare(ties=ties, progress=progress, on_row=rows.append)

        session.start("compare", Job("The comparison", subject, rows), work)

    job = session.job("compare", subject)
    running = is_running(job)
    rows: list[Row] = job.output if job and not running else []
    if not running and (not job or job.stopped or job.error):
        st.button("Tune and compare all", type="primary", on_click=controls.guarded(begin))
        st.caption("Tunes each model and baseline on validation. Finished searches are reused.")
    if rows:
        _show_rows(view, rows)
    if benchmark := benchmark_of(data):
        _show_published(view, benchmark, rows)


def _show_rows(view: View, rows: list[Row]) -> None:
    table = comparison_table(rows)
    note = comparison_provenance(view.data, view.workspace.request.seed)
    show_table(table, "models", note)
    download("LaTeX", lambda: latex_text(table.drop(columns="Settings"), note), "models.tex")
    st.caption(
        "U, S, H and A are on the test rows. Unseen only is classic zero-shot accuracy, where "
        "seen classes do not compete. Prototypes are tuned on folds of classes, so their "
        "validation H may come from other rows than the rest."
    )
    settings = {
        row.label: row.params
        for row in rows
        if row.params and not family_of(row.params).is_baseline
    }
    with st.container(horizontal=True):
        label = st.selectbox("Model", list(settings), label_visibility="collapsed", width=280)
        pca = view.setting.n_components if settings[label].covariance_type == "full" else "auto"
        setting = Setting(settings[label], pca, "search")
        st.button("Apply to the sliders", on_click=view.session.apply, args=(setting,))


def _show_published(view: View, benchmark: Benchmark, rows: list[Row]) -> None:
    st.markdown(f"**This is {benchmark.name}.** :violet-badge[Published figures]")
    ours = {row.label: row.result for row in rows}
    published = {"UBZSL": benchmark.ubzsl, "CBZSL": benchmark.cbzsl, "ESZSL": benchmark.eszsl}
    table = pd.DataFrame(
        {"Model": label}
        | {f"Published {letter}": score for letter, score in zip("USH", scores, strict=True)}
        | {"Our H, tuned": ours[label].harmonic if label in ours else float("nan")}
        for label, scores in published.items()
    )
    show_table(table)
    st.caption(
        "From Table 3 of Badirli, Akata and Dundar, on ResNet-101 features; other features are "
        f"not comparable. The authors' settings: {literal(describe(benchmark.params))}, D = 500."
    )
    preset = Setting(benchmark.params, 500, "published")
    st.button("Use the authors' settings", on_click=view.session.apply, args=(preset,))
