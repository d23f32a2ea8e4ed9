"""What a search chose, beside the sliders, and everything that it tried."""

import pandas as pd
import streamlit as st

from bzsl_core.families import describe, family_of
from bzsl_core.metrics import LEVEL, by_letter
from bzsl_core.params import PARAMETERS, is_corrected
from bzsl_core.selection import Search

from ...export.tables import csv_text, interval_columns, score_text
from ...figures.search import search_chart
from ...state.link import Setting
from ...state.view import View
from ...widgets.chart import show_chart
from ...widgets.reading_table import show_reading_table
from ...widgets.scores import has_rows
from ...widgets.text import download, literal, show_table

_GAIN = "Gain over the sliders"
_COLUMNS_THAT_FIT = 12


def show_choice(view: View, search: Search) -> None:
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


def show_trials(view: View, search: Search) -> None:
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
