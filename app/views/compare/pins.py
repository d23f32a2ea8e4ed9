"""Pinned settings beside the sliders', and the classes that gain and lose."""

import pandas as pd
import streamlit as st

from bzsl_core.families import family_of
from bzsl_core.inspection import class_table
from bzsl_core.metrics import LEVEL, by_letter, difference_intervals, unseen_only_accuracy
from bzsl_core.params import is_corrected
from bzsl_core.selection import describe

from ...export.provenance import ORIGINS, data_note
from ...export.tables import interval_text, latex_text
from ...figures.confusion import class_bars_chart
from ...state.link import Setting, pins_text, read_pins
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.scores import has_rows
from ...widgets.text import download, show_table

_MOST_PINS = 6


def show(view: View) -> None:
    if not has_rows(view):
        return
    session = view.session
    pins = read_pins(session.link, session.opening())[:_MOST_PINS]

    def keep(pins: list[Setting]) -> None:
        session.put("pins", pins_text(pins))

    named = {f"Pin {number}": pin for number, pin in enumerate(pins, 1)}
    with st.container(horizontal=True, vertical_alignment="center"):
        is_full = len(pins) == _MOST_PINS or view.setting in pins
        more = [*pins, view.setting]
        st.button("Pin this setting", type="primary", disabled=is_full, on_click=keep, args=(more,))
        if not pins:
            st.caption("Pin a setting, then move the sliders to see what changes.")
            return
        options = {name: name for name in named}
        name = controls.select("Pin", "pin", options, label_visibility="collapsed", width=110)
        others = [pin for other, pin in named.items() if other != name]
        st.button("Apply to the sliders", on_click=session.apply, args=(named[name],))
        st.button("Remove", on_click=keep, args=(others,))
    with st.spinner("Scoring the pins…"):
        settings = named | {"Sliders": view.setting}
        table = pd.DataFrame(_row(label, view.at(setting)) for label, setting in settings.items())
    note = f"{data_note(view.data, view.workspace.request.seed)} Scored on {view.rows} rows."
    show_table(table, "pins", note)
    _gains(view, name, view.at(named[name]))
    download("LaTeX", lambda: latex_text(table, note), "pins.tex")


def _row(label: str, view: View) -> dict[str, object]:
    params, fold = view.params, view.evaluators[0]
    scores = fold.scores(view.adapted(params))
    pca = view.setting.n_components
    return {
        "Name": label,
        **by_letter(view.evaluate(params)),
        "Unseen only": unseen_only_accuracy(scores, fold.data.test_labels, fold.data.seen),
        "Zero-shot": "not strictly" if is_corrected(params) else "strictly",
        "Setting": f"{family_of(params).label}: {describe(params)}"
        + ("" if pca == "auto" else f", PCA = {pca or 'none'}"),
        "Origin": ORIGINS[view.setting.origin],
    }


def _gains(view: View, name: str, pinned: View) -> None:
    data = view.evaluators[0].data
    before, after = (v.evaluators[0].predict(v.adapted(v.params)) for v in (pinned, view))
    old, new = (
        class_table(data.test_labels, p, data.seen, data.class_names) for p in (before, after)
    )
    table = new.assign(change=new["accuracy"] - old["accuracy"])
    change = difference_intervals(data.test_labels, before, after, data.seen)["H"]
    st.caption(
        f"From {name} to the sliders, {(table['change'] > 0).sum()} classes gain and "
        f"{(table['change'] < 0).sum()} lose. H changes by {interval_text(change)} "
        f"({LEVEL}% paired interval)."
    )
    table = table.sort_values("change", ascending=False)
    chart = class_bars_chart(table, "change", "Gain in accuracy (points)")
    note = view.provenance(is_corrected(pinned.params))
    show_chart("gains", chart, f"{note} Against: {describe(pinned.params)}.")
