"""The tab that sets the correction's temperature and target prior."""

from functools import partial

import pandas as pd
import streamlit as st

from ...widgets import controls
from .source import ScoreSource


def choose_terms(source: ScoreSource) -> None:
    """T on the left, and Pᵗ on the right."""
    left, right = st.columns(2, gap="large")
    with left:
        move = partial(source.move, "temperature")
        binding = controls.bound("temperature", source.params.temperature, move)
        st.number_input("Temperature T", value=None, format="%g", placeholder="Fitted", **binding)
        used = ", ".join(f"{temperature:.3g}" for temperature in source.study.temperatures)
        st.caption(
            f"The halves use T = {used}. Leave it empty to fit it by log loss. T is our addition: "
            "at T = 1 a model in many dimensions is so sure of itself that α and β change little."
        )
    with right:
        _choose_target(source)


def _choose_target(source: ScoreSource) -> None:
    """The kind of target prior, and a table of weights for one that is given."""
    target, names = source.params.target_prior, source.class_names

    def choose(kind: str) -> None:
        source.move("target_prior", (1.0,) * len(names) if kind == "given" else kind)

    st.radio(
        "Target prior Pᵗ",
        ["observed", "uniform", "given"],
        format_func=str.capitalize,
        horizontal=True,
        **controls.bound("target_prior", target if isinstance(target, str) else "given", choose),
    )
    if isinstance(target, str):
        return
    with st.form("weights", border=False):
        table = pd.DataFrame({"class": names, "weight": target})
        edited = st.data_editor(table, hide_index=True, disabled=["class"], height=240)
        if st.form_submit_button("Use these weights"):
            source.move("target_prior", tuple(edited["weight"]))
            st.rerun()
