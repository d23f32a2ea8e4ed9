"""The Tune page: search on validation, and then look at the test rows once."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core import Params
from bzsl_core.families import family_of
from bzsl_core.inspection import controls_of
from bzsl_core.metrics import LEVEL, by_letter
from bzsl_core.params import DEFAULTS, PARAMETERS, is_corrected
from bzsl_core.selection import Plan, Search
from bzsl_core.support import Progress

from ..export.tables import csv_text, interval_columns, score_text
from ..figures.heat_map import heat_map_chart
from ..figures.search import search_chart
from ..hosting.jobs import Job
from ..state.link import Setting, read_setting, setting_link
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.export_menu import ask, mention
from ..widgets.progress import is_running, working
from ..widgets.reading_table import show_reading_table
from ..widgets.scores import has_rows, show_scores
from ..widgets.text import download, literal, show_notes, show_table
from .gains import gain_text, paper_defaults, setting_text

_TABS = {"search": "Search", "map": "Heat map", "trials": "All trials"}
_EXTENDED = (
    "Our additions to the paper's full model: prototypes, the tied family, the unseen bias, the "
    "feature transform and, where the data has one, the shared space."
)
_TRANSDUCTIVE = "Also learn from the rows that are about to be classified, without their labels."
_APPLIED = "search applied"
#: What a choice can be compared with: its column's title, and its name in a sentence.
_STARTS = {"Sliders": "the sliders", "Start": "your start", "Defaults": "the defaults"}
_COLUMNS_THAT_FIT = 12


def show(view: View) -> None:
    """Draw the Tune page."""
    show_scores(view)
    tab, area = controls.tabs("tune", _TABS)
    with area:
        if tab == "map":
            is_running(view.session.jobs.latest("tune"))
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

        session.jobs.start("tune", Job("The search", subject, search), work)

    job = session.jobs.latest("tune")
    is_own = job is not None and job.subject == subject
    if (running := is_running(job)) and not is_own:
        st.caption("That search was started with other switches or data. Its choice shows there.")
    search = view.explorer.with_components(n_components).stored_search(base, **switches)
    if search is None and job and is_own and not running and job.output.trials:
        search = job.output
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

    def apply() -> None:
        """Set the sliders to the choice, and remember where they were."""
        view.session.apply(chosen.setting)
        if not _same_model(view, chosen):
            view.session.saved.put(_APPLIED, [setting_link(v.setting) for v in (view, chosen)])

    st.button("Apply to the sliders", on_click=controls.guarded(apply))
    if not has_rows(view):
        return
    title, start = _start(view, chosen)
    with st.spinner(f"Scoring the choice on the {view.rows} rows…"):
        table = _gains_table(title, start, chosen)
        warnings = chosen.explorer.summary(chosen.params, view.rows).warnings
    for warning in warnings:
        st.warning(literal(warning))
    show_reading_table("tuned", table)
    compared = f"{_STARTS[title].capitalize()}: {setting_text(start.setting)}."
    note = f"{chosen.provenance(unseen_labels=is_corrected(start.params))} {compared}"
    download("CSV", lambda: csv_text(table, note), "tuned.csv")
    caveat = "The search chose on these rows, so they flatter it."
    if not view.on_validation:
        gain, low, high = table.set_index("Score").loc["H"].iloc[-3:]
        caveat = gain_text(gain, (low, high))
    show_notes([f"On {view.rows} rows, with {LEVEL}% intervals. {caveat}", compared])


def _same_model(first: View, second: View) -> bool:
    """Whether two views have the same setting, wherever it came from."""
    return replace(first.setting, origin=second.setting.origin) == second.setting


def _start(view: View, chosen: View) -> tuple[str, View]:
    """What to compare the choice with, and its key in `_STARTS`.

    That is the sliders, until they hold the choice. Then it is where they were before it was
    applied, or the paper's defaults if they came to it in another way.
    """
    if not _same_model(view, chosen):
        return "Sliders", view
    if applied := view.session.saved.get(_APPLIED):
        before, after = (view.at(read_setting(link, Setting(DEFAULTS))[0]) for link in applied)
        if _same_model(after, chosen):
            return "Start", before
    return "Defaults", view.at(paper_defaults(view))


def _show_heading(chosen: View, search: Search) -> None:
    """The setting in a line, with the marks that it needs."""
    provenance = chosen.explorer.provenance(chosen.params)
    marks = list(provenance.marks) if search.finished else ["Stopped early", *provenance.marks]
    badges = " ".join(f":orange-badge[{mark}]" for mark in marks)
    st.markdown(
        f"{badges} The best of {len(search.trials)} settings, with "
        f"H {score_text(search.best.result.harmonic)} on validation: "
        f"**{literal(setting_text(chosen.setting))}**"
    )


def _gains_table(title: str, start: View, chosen: View) -> pd.DataFrame:
    """One row a score: the start's, the choice's, and the paired gain, all on the same rows."""
    before, after = (each.explorer.predictions(each.params, each.rows) for each in (start, chosen))
    gain = f"Gain over {_STARTS[title]}"
    old, new = by_letter(before.result), by_letter(after.result)
    intervals, gains = after.intervals(), after.change_from(before)
    table = []
    for letter in new:
        unknown = (float("nan"), float("nan"))
        table.append(
            {"Score": letter, title: old[letter], "Choice": new[letter]}
            | interval_columns("Choice", intervals.get(letter, unknown))
            | {gain: new[letter] - old[letter]}
            | interval_columns(gain, gains.get(letter, unknown))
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
    table = table.fillna({name: "none" for name in symbols if PARAMETERS[name].choices})
    table = table.rename(columns=symbols | {"pca": "PCA"})
    # An extended search has more settings than fit, and H must stay in sight.
    if len(table.columns) > _COLUMNS_THAT_FIT:
        formats["H"] = st.column_config.NumberColumn(format="%.1f", pinned=True)
    show_table(table, "trials", note, formats=formats, height=340)


def _show_heat_map(view: View) -> None:
    """Draw the choice of axes, and the map. A click on a cell moves both sliders."""
    symbols = {
        each.name: each.symbol
        for group in controls_of(view.params, view.data.shares_space).values()
        for each in group
        if each.stops and (not each.needs or getattr(view.params, each.needs))
    }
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
