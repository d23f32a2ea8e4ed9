"""The Tune page: search on validation, and then look at the test rows once."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core import Params
from bzsl_core.families import describe, family_of
from bzsl_core.inspection import sliders_of
from bzsl_core.metrics import LEVEL, by_letter
from bzsl_core.params import DEFAULTS, PARAMETERS, is_corrected
from bzsl_core.selection import Plan, Search
from bzsl_core.support import Progress

from ..export.tables import csv_text, interval_columns, score_text
from ..figures.heat_map import heat_map_chart
from ..figures.search import search_chart
from ..hosting.jobs import Job
from ..state.link import Setting
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.export_menu import ask, mention
from ..widgets.progress import is_running, working
from ..widgets.reading_table import show_reading_table
from ..widgets.scores import has_rows, show_scores
from ..widgets.text import download, literal, show_notes, show_table

_TABS = {"search": "Search", "map": "Heat map", "trials": "All trials"}
_EXTENDED = (
    "Our additions to the paper's full model: prototypes, the tied family, the unseen bias, the "
    "feature transform and, where the data has one, the shared space."
)
_TRANSDUCTIVE = "Also learn from the rows that are about to be classified, without their labels."
_GAIN = "Gain over the sliders"
_COLUMNS_THAT_FIT = 12
_OURS = ("prototype_weight", "unseen_bias")


def show(view: View) -> None:
    """Draw the Tune page."""
    show_scores(view)
    tab, area = controls.tabs("tune", _TABS)
    with area:
        if tab == "map":
            _show_heat_map(view)
        elif search := _ask_for_search(view):
            (_show_choice if tab == "search" else _show_trials)(view, search)
    show_notes([_validation_note(view), *view.data.notices])


def _validation_note(view: View) -> str:
    """What the validation task is made of."""
    summary = view.explorer.summary(view.params, "validation")
    source = f" in each of {summary.n_folds} seeded folds" if summary.n_folds > 1 else ""
    return (
        f"Validation uses training rows only: {summary.n_unseen} seen classes act as "
        f"unseen{source}, and 20% of every other class is held out."
    )


def _ask_for_search(view: View) -> Search | None:
    """Draw the controls, and return the finished or stopped search for them if there is one."""
    session = view.session
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        base, switches = _switches(view.params)
    # Applying the dimension that a search chose must not make it another search.
    n_components = "auto" if switches["search_pca"] else view.setting.n_components
    plan = Plan(base, n_components, without=(), **switches)
    subject = (view.data.digest, plan)

    def begin() -> None:
        """Queue the search."""
        explorer, search = view.background_explorer().with_components(n_components), Search()

        def work(progress: Progress) -> None:
            """Run it."""
            explorer.tune(base, **switches, scheduler=None, progress=progress, into=search)

        session.start("tune", Job("The search", subject, search), work)

    job, search = session.job("tune", subject), None
    if not (running := is_running(job)):
        stored = view.explorer.with_components(n_components).stored_search(base, **switches)
        search = stored or (job.output if job and job.output.trials else None)
    button.button(
        "Search on validation",
        type="primary",
        on_click=controls.guarded(begin),
        disabled=running or bool(search and search.finished),
    )
    if search is None and not running:
        st.caption(f"Tries {_what_is_tried(plan)} without reading a test row.")
    if search and search.finished and n_components == view.setting.n_components:
        given = [] if base == DEFAULTS else [base]
        turned_on: dict[str, Any] = {name: True for name, is_on in switches.items() if is_on}
        mention(view, "tune", *given, figure="search", **turned_on)
    if search and search.finished and not plan.extended:
        st.caption("Extended also searches our additions to the paper's model.")
    if search and plan.uses_folds and len(view.data.validation_classes):
        st.caption("This search scores on folds of classes, not on the file's validation split.")
    return search


def _switches(params: Params) -> tuple[Params, dict[str, bool]]:
    """Draw the switches. Returns the model to start from, and the keywords of `Explorer.tune`."""
    extended = controls.toggle("Extended (ours)", "extended", help=_EXTENDED)
    # It chooses the family itself, so it must not depend on the one that its choice applies.
    base = Params(ties=params.ties) if extended else Plan(params).start
    family = family_of(base)
    switches = {"extended": extended, "prototypes": False, "transductive": False}
    if "prototype_weight" in family.parameters and not extended:
        switches["prototypes"] = controls.toggle("Prototypes (our extension)", "prototypes")
    if "adapt_steps" in family.parameters:
        switches["transductive"] = controls.toggle(
            "Transductive", "transductive", help=_TRANSDUCTIVE
        )
    return base, switches | {"search_pca": controls.toggle("PCA dimension too", "search_pca")}


def _what_is_tried(plan: Plan) -> str:
    """The settings that a plan searches, in a phrase."""
    if plan.extended:
        tried = "the paper's full model and the tied family, with all our additions,"
    else:
        tried = ", ".join(PARAMETERS[name].symbol for name in plan.searched) or "its one setting"
    return f"{tried} and then how to adapt to unlabelled rows," if plan.transductive else tried


def _show_choice(view: View, search: Search) -> None:
    """The choice, and its scores on the rows that the page is showing."""
    chosen = view.at(Setting(search.params, search.n_components, search.origin))
    _show_heading(chosen, search)
    for notice in search.notices:
        st.info(literal(notice))
    st.button("Apply to the sliders", on_click=view.session.apply, args=(chosen.setting,))
    if not has_rows(view):
        return
    with st.spinner(f"Scoring the choice on the {view.rows} rows…"):
        table = _beside_sliders(view, chosen)
        warnings = chosen.explorer.summary(chosen.params, view.rows).warnings
    for warning in warnings:
        st.warning(literal(warning))
    show_reading_table("tuned", table)
    note = chosen.provenance(unseen_labels=is_corrected(view.params))
    note += f" The sliders: {family_of(view.params).label}: {describe(view.params)}."
    download("CSV", lambda: csv_text(table, note), "tuned.csv")
    caveat = "A gain whose interval includes 0 may be the luck of the test rows."
    if view.on_validation:
        caveat = "The search chose on these rows, so they flatter it."
    st.caption(f"On {view.rows} rows, with {LEVEL}% intervals; the gain's is paired. {caveat}")


def _show_heading(chosen: View, search: Search) -> None:
    """The setting in a line, with the marks that it needs."""
    provenance = chosen.explorer.provenance(chosen.params)
    marks = list(provenance.marks) if search.finished else ["Stopped early", *provenance.marks]
    badges = " ".join(f":orange-badge[{mark}]" for mark in marks)
    pca = "" if search.n_components == "auto" else f", PCA = {search.n_components or 'none'}"
    setting = f"{family_of(chosen.params).label}: {describe(chosen.params)}{pca}"
    st.markdown(
        f"{badges} The best of {len(search.trials)} settings, with "
        f"H {score_text(search.best.result.harmonic)} on validation: **{literal(setting)}**"
    )


def _beside_sliders(view: View, chosen: View) -> pd.DataFrame:
    """One row a score: the sliders', the choice's, and the paired gain, all on the same rows."""
    before, after = (each.explorer.predictions(each.params, view.rows) for each in (view, chosen))
    old, new = by_letter(before.result), by_letter(after.result)
    intervals, gains = after.intervals(), after.change_from(before)
    table = []
    for letter in new:
        unknown = (float("nan"), float("nan"))
        table.append(
            {"Score": letter, "Sliders": old[letter], "Choice": new[letter]}
            | interval_columns("Choice", intervals.get(letter, unknown))
            | {_GAIN: new[letter] - old[letter]}
            | interval_columns(_GAIN, gains.get(letter, unknown))
        )
    return pd.DataFrame(table)


def _show_trials(view: View, search: Search) -> None:
    """Every trial, as a chart and as a table."""
    choice = view.explorer.provenance(search.params, origin=search.origin)
    note = f"Trials of a search, scored on validation rows. Its choice: {choice}"
    show_chart("trials", search_chart(search), note, fixed=True)
    table = search.to_frame()
    symbols = {name: PARAMETERS[name].symbol for name in PARAMETERS if name in table}
    exact = st.column_config.NumberColumn(format="%g")  # "plain" shows 500 as 499.999…
    formats = {symbol: exact for name, symbol in symbols.items() if PARAMETERS[name].stops}
    table = table.fillna({"feature_transform": "none"}).rename(columns=symbols | {"pca": "PCA"})
    # An extended search has more settings than fit, and H must stay in sight.
    if len(table.columns) > _COLUMNS_THAT_FIT:
        formats["H"] = st.column_config.NumberColumn(format="%.1f", pinned=True)
    show_table(table, "trials", note, formats=formats, height=340)


def _show_heat_map(view: View) -> None:
    """Draw the choice of axes, and the map. A click on a cell moves both sliders."""
    reads = family_of(view.params).parameters
    sliders = [*sliders_of(view.params), *(name for name in _OURS if name in reads)]
    symbols = {name: PARAMETERS[name].symbol for name in sliders}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        across = _axis("Across", "across", symbols, "kappa1")
        del symbols[across]
        up = _axis("Up", "up", symbols, "s" if "s" in symbols else "shrinkage")
        st.caption("Always on validation. Click a cell to set the sliders.", width="stretch")
    with working("Scoring the grid…") as progress:
        record = ask(
            view, "heat_map", across, up, figure="heat_map", rows="validation", progress=progress
        )

    def move(column: int, row: int) -> None:
        """Set the two sliders to a cell's values."""
        view.session.move(across, record.across_values[column], "validation")
        view.session.move(up, record.up_values[row], "validation")

    corrects = bool({across, up} & {"alpha", "beta"})
    note = replace(view, on_validation=True).provenance(unseen_labels=corrects)
    show_chart("heat-map", heat_map_chart(record, "Validation H"), note, on_cell=move)


def _axis(label: str, key: str, symbols: dict[str, str], usual: str) -> str:
    """A select box for one axis, and the name of the setting chosen."""
    return controls.select(label, key, symbols, usual if usual in symbols else None, width=110)
