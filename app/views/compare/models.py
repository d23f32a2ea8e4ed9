"""Every model tuned on validation, beside supplied scores and the paper's figures."""

import pandas as pd
import streamlit as st

from bzsl_core.data import Benchmark, benchmark_of
from bzsl_core.families import describe, family_of
from bzsl_core.selection import Comparison

from ...state.link import Setting
from ...state.view import View
from ...widgets.reading_table import show_reading_table
from ...widgets.text import literal
from .launch import choose_extras, choose_models, last_comparison, start_button
from .results import show_comparison
from .supplied import supplied_scores


def show(view: View) -> None:
    """Draw the tab of all models."""
    models = choose_models(view, "models")
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        keywords = {"models": models} | choose_extras()
    with button:
        start_button(view, "Tune and compare", "compare", keywords)
    ours = last_comparison(view, "compare", keywords)
    area = st.container()
    theirs = supplied_scores(view)
    with area:
        if ours is None:
            st.caption(
                "Tunes each model that is on, on validation, and then scores it once on the test "
                "rows, with an interval and a paired difference. Finished searches are reused."
            )
        both = ours.joined(theirs) if ours and theirs else ours or theirs
        if both:
            show_comparison(view, both, "models")
            _offer_settings(view, both)
    if benchmark := benchmark_of(view.data):
        _show_published(view, benchmark, None if view.on_validation else ours)


def _offer_settings(view: View, comparison: Comparison) -> None:
    """Let the visitor put any row that the sliders can hold on them."""
    settings = {
        row.label: Setting(row.params, row.n_components, "search")
        for row in comparison.rows
        if row.params and not family_of(row.params).is_baseline
    }
    if not settings:
        return
    with st.container(horizontal=True):
        label = st.selectbox("Model", list(settings), label_visibility="collapsed", width=280)
        st.button("Apply to the sliders", on_click=view.session.apply, args=(settings[label],))


def _show_published(view: View, benchmark: Benchmark, comparison: Comparison | None) -> None:
    """The paper's figures for a benchmark, beside our test H where we have it."""
    st.markdown(f"**This is {benchmark.name}.** :violet-badge[Published figures]")
    ours = {row.label: row.result.harmonic for row in comparison.rows} if comparison else {}
    published = {"UBZSL": benchmark.ubzsl, "CBZSL": benchmark.cbzsl, "ESZSL": benchmark.eszsl}
    table = pd.DataFrame(
        {"Model": label}
        | {f"Published {letter}": score for letter, score in zip("USH", scores, strict=True)}
        | {"Our H, tuned": ours.get(label, float("nan"))}
        for label, scores in published.items()
    )
    show_reading_table("published", table)
    st.caption(
        "From Table 3 of Badirli, Akata and Dundar, on ResNet-101 features; other features are "
        f"not comparable. The authors' settings: {literal(describe(benchmark.params))}, D = 500."
    )
    preset = Setting(benchmark.params, 500, "published")
    st.button("Use the authors' settings", on_click=view.session.apply, args=(preset,))
