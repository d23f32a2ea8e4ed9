"""The search on validation, after which the test rows are looked at once."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core import Params
from bzsl_core.families import family_of
from bzsl_core.metrics import LEVEL, by_letter
from bzsl_core.params import DEFAULTS, PARAMETERS, is_corrected
from bzsl_core.selection import Plan, Search
from bzsl_core.support import Progress

from ...export.tables import csv_text, interval_columns, score_text
from ...hosting.jobs import Job
from ...state.link import Setting, read_setting, setting_link
from ...state.view import View
from ...widgets import controls
from ...widgets.export_menu import mention
from ...widgets.progress import is_running
from ...widgets.reading_table import show_reading_table
from ...widgets.scores import has_rows
from ...widgets.text import download, literal, show_notes, show_table
from ..gains import gain_text, paper_defaults, setting_text

_EXTENDED = (
    "Our additions to the paper's full model: prototypes, the tied family, the unseen bias, the "
    "feature transform and, where the data has one, the shared space."
)
_ADAPTS = "Also learn from the rows that are about to be classified, without their labels."
_UNSEEN_ONLY = "Search for the accuracy on unseen classes when seen ones do not compete, not H."
_APPLIED = "search applied"
#: What a choice can be compared with: its column's title, and its name in a sentence.
_STARTS = {"Sliders": "the sliders", "Start": "your start", "Defaults": "the defaults"}
_COLUMNS_THAT_FIT = 12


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
        explorer, search = view.background_explorer().with_components(n_components), Search()

        def work(progress: Progress) -> None:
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
        mention(view, "tune", *given, prints="params", **turned_on)
    return search


def _switches(params: Params) -> tuple[Params, dict[str, bool]]:
    """Draw the switches. Returns the model to start from, and the keywords of `Explorer.tune`."""
    extended = controls.toggle("Extended (ours)", "extended", help=_EXTENDED)
    # It chooses the family itself, so it must not depend on the one that its choice applies.
    base = Params(ties=params.ties) if extended else Plan(params).start
    family = family_of(base)
    switches = {"extended": extended, "prototypes": False, "transductive": False}
    if "prototype_weight" in family.parameters and not extended:
        switches["prototypes"] = controls.toggle("Prototypes (ours)", "prototypes")
    if "adapt_steps" in family.parameters:
        switches["transductive"] = controls.toggle("Transductive", "transductive", help=_ADAPTS)
    switches["search_pca"] = controls.toggle("PCA dimension too", "search_pca")
    switches["unseen_only"] = controls.toggle("Unseen only", "unseen_only", help=_UNSEEN_ONLY)
    return base, switches


def _what_is_tried(plan: Plan) -> str:
    """The settings that a plan searches, in a phrase."""
    if plan.extended:
        tried = "the paper's full model and the tied family, with all our additions,"
    else:
        tried = ", ".join(PARAMETERS[name].symbol for name in plan.searched) or "its one setting"
    return f"{tried} and then how to adapt to unlabelled rows," if plan.transductive else tried


def show_choice(view: View) -> None:
    """Draw the tab of the search's choice, and its scores on the rows that the page is showing."""
    if not (search := _ask_for_search(view)):
        return
    chosen = view.at(Setting(search.params, search.n_components, search.origin))
    marks = chosen.explorer.provenance(search.params).marks
    marks = marks if search.finished else ("Stopped early", *marks)
    st.markdown(
        "".join(f":orange-badge[{mark}] " for mark in marks)
        + f"Chosen from {len(search.trials)} settings, with {search.best.goal} "
        f"{score_text(search.best.objective)} on validation: "
        f"**{literal(setting_text(chosen.setting))}**"
    )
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
        table = _gains_table(title, start, chosen, search.best.unseen_only is not None)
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
    rows = f"On {view.rows} rows, with {LEVEL}% intervals over the rows."
    show_notes([f"{rows} {search.steadiness} {caveat}", compared])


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


def _gains_table(title: str, start: View, chosen: View, unseen_only: bool) -> pd.DataFrame:
    """One row a score: the start's, the choice's, and the paired gain, all on the same rows."""
    before, after = (each.explorer.predictions(each.params, each.rows) for each in (start, chosen))
    gain = f"Gain over {_STARTS[title]}"
    old, new = by_letter(before.result), by_letter(after.result)
    intervals, gains = after.intervals(), after.change_from(before)
    if unseen_only:
        for scores, each in ((old, start), (new, chosen)):
            scores["Unseen only"] = each.explorer.unseen_only(each.params, each.rows)
    unknown = (float("nan"), float("nan"))
    return pd.DataFrame(
        {"Score": letter, title: old[letter], "Choice": new[letter]}
        | interval_columns("Choice", intervals.get(letter, unknown))
        | {gain: new[letter] - old[letter]}
        | interval_columns(gain, gains.get(letter, unknown))
        for letter in new
    )


def show_trials(view: View) -> None:
    """Draw the tab that lists every trial, in the order in which the search ranks them."""
    if not (search := _ask_for_search(view)):
        return
    choice = view.explorer.provenance(search.params, origin=search.origin)
    note = f"Trials of a search, scored on validation rows. Its choice: {choice}"
    table = search.to_frame()
    symbols = {name: PARAMETERS[name].symbol for name in PARAMETERS if name in table}
    exact = st.column_config.NumberColumn(format="%g")  # "plain" shows 500 as 499.999…
    formats = {symbol: exact for name, symbol in symbols.items() if PARAMETERS[name].stops}
    table = table.fillna({name: "none" for name in symbols if PARAMETERS[name].choices})
    table = table.rename(columns=symbols | {"pca": "PCA", "unseen_only": "Unseen only"})
    # An extended search has more settings than fit, and H must stay in sight.
    if len(table.columns) > _COLUMNS_THAT_FIT:
        formats["H"] = st.column_config.NumberColumn(format="%.1f", pinned=True)
    show_table(table, "trials", note, formats=formats, height=340)
