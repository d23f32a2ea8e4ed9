"""Search on validation, and look at the test rows once."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from bzsl_core.families import family_of
from bzsl_core.inspection import coarse, harmonic_map, sliders_of, stops
from bzsl_core.metrics import LEVEL, by_letter, difference_intervals, score_intervals
from bzsl_core.params import PARAMETERS
from bzsl_core.selection import Plan, Search, SearchStore, describe
from bzsl_core.support import Progress

from ..export.provenance import data_note
from ..export.tables import interval_text
from ..figures.heat_map import harmonic_chart
from ..hosting.jobs import Job
from ..state.link import Setting
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.progress import is_running, working
from ..widgets.scores import show_scores
from ..widgets.text import literal, show_notes, show_table

_TABS = {"search": "Search", "map": "Heat map", "trials": "All trials"}


def show(view: View) -> None:
    show_scores(view)
    tab, area = controls.tabs("tune", _TABS)
    with area:
        if tab == "map":
            _heat_map(replace(view, on_validation=True))
        elif search := _search(view):
            (_choice if tab == "search" else _trials)(view, search)
    show_notes([_validation_note(view), *view.data.notices])


def _validation_note(view: View) -> str:
    folds = view.validation.folds
    source = f" in each of {len(folds)} seeded folds" if len(folds) > 1 else ""
    return (
        f"Validation uses training rows only: {(~folds[0].data.seen).sum()} seen classes act as "
        f"unseen{source}, and 20% of every other class is held out."
    )


def _search(view: View) -> Search | None:
    """The controls, and the finished or stopped search for them if there is one."""
    session, data, store = view.session, view.data, SearchStore()
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        has_prototypes = "prototype_weight" in family_of(view.params).parameters
        prototypes = has_prototypes and controls.toggle("Prototypes (our extension)", "prototypes")
        search_pca = controls.toggle("PCA dimension too", "search_pca")
    start = Plan(view.params).start
    plan = Plan(start, "auto" if search_pca else view.setting.n_components, prototypes, search_pca)
    subject = (data.digest, plan)

    def begin() -> None:
        job, caches = Job("The search", subject, Search()), session.host.spare_caches

        def work(progress: Progress) -> None:
            job.output = store.tuned(data, plan, caches, progress, job.output)

        session.start("tune", job, work)

    job = session.job("tune", subject)
    running = is_running(job)
    search = None if running else store.load(data, plan) or (job.output if job else None)
    button.button(
        "Search on validation",
        type="primary",
        on_click=controls.guarded(begin),
        disabled=running or bool(search and search.finished),
    )
    if search and search.trials:
        if prototypes and len(data.validation_classes):
            st.caption(
                "This search scores on folds of classes, not on the file's validation split."
            )
        return search
    if not running:
        symbols = ", ".join(PARAMETERS[name].symbol for name in plan.searched)
        st.caption(f"Tries {symbols} without reading a test row, then scores its choice once.")
    return None


def _choice(view: View, search: Search) -> None:
    best, data = search.best, view.data
    chosen = replace(view, setting=Setting(best.params, best.n_components, "search"))
    pca = "" if best.n_components == "auto" else f", PCA = {best.n_components or 'none'}"
    state = "The best of" if search.finished else "Stopped early. The best of"
    st.markdown(f"{state} {len(search.trials)} settings: **{literal(describe(best.params))}{pca}**")
    with st.spinner("Scoring the choice on the test rows…"):
        test, predictions = chosen.test.evaluate(best.params), chosen.test.predict(best.params)
        now = view.test.predict(view.params)
    table = pd.DataFrame({"Validation": by_letter(best.result), "Test": by_letter(test)})
    if len(labels := data.test_labels):
        intervals = score_intervals(labels, predictions, data.seen)
        changes = difference_intervals(labels, now, predictions, data.seen)
        table[f"Test, {LEVEL}% interval"] = pd.Series(intervals).map(interval_text)
        table["Gain over the sliders, paired"] = pd.Series(changes).map(interval_text)
    note = replace(chosen, on_validation=False).provenance()
    show_table(table.reset_index(names="Score"), "tuned", note)
    st.button("Apply to the sliders", on_click=view.session.apply, args=(chosen.setting,))
    st.caption("A gain whose interval includes 0 may be the luck of the test rows.")


def _trials(view: View, search: Search) -> None:
    names = [
        name for name in PARAMETERS if len({getattr(t.params, name) for t in search.trials}) > 1
    ]
    table = pd.DataFrame(
        {PARAMETERS[name].symbol: getattr(trial.params, name) for name in names}
        | {"PCA": str(trial.n_components or "none"), **by_letter(trial.result)}
        for trial in sorted(search.trials, key=lambda trial: -trial.objective)
    )
    exact = st.column_config.NumberColumn(format="%g")  # "plain" shows 500 as 499.999…
    formats = {PARAMETERS[name].symbol: exact for name in names if PARAMETERS[name].stops}
    note = f"{data_note(view.data, view.workspace.request.seed)} Scored on validation rows."
    show_table(table, "trials", note, formats=formats, height=340)


def _heat_map(view: View) -> None:
    sliders = sliders_of(view.params)
    sliders += [name for name in ["prototype_weight"] if name in family_of(view.params).parameters]
    symbols = {name: PARAMETERS[name].symbol for name in sliders}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        x = controls.select("Across", "across", symbols, "kappa1" if "kappa1" in symbols else None,
                            width=110)  # fmt: skip
        del symbols[x]
        y = controls.select("Up", "up", symbols, "s" if "s" in symbols else None, width=110)
        st.caption("Always on validation. Click a cell to set the sliders.", width="stretch")
    axes = {name: coarse(stops(name, view.n_seen)) for name in (y, x)}
    with working("Scoring the grid…") as progress:
        harmonic = harmonic_map(view.evaluate, view.params, dict(axes), progress)

    def move(cell: list[float]) -> None:
        view.session.move(x, cell[0], "validation")
        view.session.move(y, cell[1], "validation")

    chart = harmonic_chart((x, axes[x]), (y, axes[y]), harmonic, view.params, "Validation H")
    show_chart("heat-map", chart, view.provenance(bool({x, y} & {"alpha", "beta"})), move)
