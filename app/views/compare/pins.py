"""Pinned settings beside the sliders', and the classes that gain and lose between any two."""

import pandas as pd
import streamlit as st

from bzsl_core.evaluation import ORIGINS, describe_data
from bzsl_core.metrics import by_letter

from ...export.tables import csv_text, interval_columns, latex_text
from ...figures.confusion import class_bars_chart
from ...state.link import Setting
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.export_menu import provenance_of
from ...widgets.reading_table import show_reading_table
from ...widgets.scores import has_rows, show_model_notes, show_scores
from ...widgets.text import download
from ..gains import gain_text, paper_defaults, setting_text

_MOST_PINS = 6
_SLIDERS, _DEFAULTS = "Sliders", "Defaults"
_LUCK = (
    "The interval covers the luck of the rows, not the choice of unseen classes, nor that a "
    "setting was picked for its score on them."
)


def show(view: View) -> None:
    """Draw the tab of pins. Until there is one, the paper's defaults stand in for it."""
    show_scores(view, export=False)
    if not has_rows(view):
        return
    pins = view.session.pins()[:_MOST_PINS]
    named = {f"Pin {number}": pin for number, pin in enumerate(pins, 1)}
    with (bar := st.container(horizontal=True, vertical_alignment="bottom")):
        first, second = _choose_pair(view, named)
    settings = (named or {_DEFAULTS: paper_defaults(view)}) | {_SLIDERS: view.setting}
    views = {name: view.at(setting) for name, setting in settings.items()}
    with st.spinner("Scoring the pins…"):
        table = pd.DataFrame(_row(name, each) for name, each in views.items())
        before, after = (
            views[name].explorer.predictions(settings[name].params, view.rows)
            for name in (first, second)
        )
        change = after.change_from(before)["H"]
    gain = after.result.harmonic - before.result.harmonic
    hidden = ["Marks"] if (table["Marks"] == "").all() else []
    with st.container(key="reading-pins"):  # It is dimmed while a slider is away from its value.
        show_reading_table("settings", table.drop(columns=hidden))
        st.markdown(f"**From {first} to {second}:** {gain_text(gain, change)}")
    _show_classes(views[first], views[second])

    for column, value in {"H gain": gain, **interval_columns("H gain", change)}.items():
        table.loc[table["Name"] == second, column] = value
    note = (
        f"{describe_data(view.data)} Scored on {view.rows} rows. "
        f"H gain is the paired difference from {first}."
    )
    with bar, st.popover("Export", icon=":material/ios_share:"):
        download("CSV", lambda: csv_text(table, note), "pins.csv")
        download("LaTeX", lambda: latex_text(table.drop(columns=hidden), note), "pins.tex")
    show_model_notes(view, [_LUCK])


def _choose_pair(view: View, named: dict[str, Setting]) -> tuple[str, str]:
    """Draw the controls, and return the names of the two settings to compare."""
    session, pins = view.session, list(named.values())
    st.button(
        "Pin this setting",
        type="primary",
        disabled=len(pins) == _MOST_PINS or view.setting in pins,
        on_click=controls.guarded(session.pin),
        args=(view.setting,),
    )
    if (removed := session.removed_pins()) and len(pins) < _MOST_PINS:
        restore = controls.guarded(session.pin)
        st.button("Undo the removal", type="tertiary", on_click=restore, args=(removed[-1],))
    if not pins:
        st.caption("Until you pin one, the sliders are compared with the paper's defaults.")
        return _DEFAULTS, _SLIDERS
    first = controls.select("From", "pin", {name: name for name in named}, width=110)
    options = {name: name for name in (_SLIDERS, *named) if name != first}
    second = controls.select("To", "pin_to", options, width=110)
    st.button(f"Apply {first} to the sliders", on_click=session.apply, args=(named[first],))
    # Keyed by its setting, so that a second click cannot reach the pin that takes its number.
    key, remove = f"unpin-{hash(named[first])}", controls.guarded(session.unpin)
    st.button(f"Remove {first}", key=key, on_click=remove, args=(named[first],))
    return first, second


def _row(name: str, view: View) -> dict[str, object]:
    """One setting's scores on the page's rows, and how it came about."""
    explorer, params = view.explorer, view.params
    return {
        "Name": name,
        **by_letter(explorer.evaluate(params, view.rows)),
        "Unseen only": explorer.unseen_only(params, view.rows),
        "Setting": setting_text(view.setting),
        "Origin": ORIGINS[view.setting.origin],
        "Marks": ", ".join(explorer.provenance(params).marks),
    }


def _show_classes(before: View, after: View) -> None:
    """Each class's gain from one setting to another, or its accuracy if none gains or loses."""
    old, new = (v.explorer.confusion(v.params, v.rows).classes() for v in (before, after))
    table = new.assign(change=new["accuracy"] - old["accuracy"])
    st.caption(
        f"{(table['change'] > 0).sum()} classes gain and {(table['change'] < 0).sum()} lose."
    )
    column, title = "change", "Gain in accuracy (points)"
    if not table["change"].any():
        column, title = "accuracy", "Accuracy (%), the same in both"
    chart = class_bars_chart(table.sort_values(column, ascending=False), column, title)
    note = provenance_of(after, before.explorer.confusion(before.params, before.rows))
    show_chart("gains", chart, f"{note} Against: {setting_text(before.setting)}.")
