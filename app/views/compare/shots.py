"""Scores as each unseen class gets labelled examples."""

import math

import streamlit as st

from bzsl_core.data import MAX_SHOTS, shot_numbers
from bzsl_core.evaluation import evaluate_with_shots
from bzsl_core.inspection import Curve
from bzsl_core.metrics import mean_result

from ...figures.curves import curve_chart
from ...state.view import View
from ...widgets.chart import show_chart
from ...widgets.progress import working


def show(view: View) -> None:
    most = min(int(shot_numbers(fold.data).max(initial=0)) for fold in view.evaluators)
    if not most:
        st.info("Any-shot needs an unseen class with at least two rows. Try Validation.")
        return
    params, results = view.adapted(view.params), []
    with working("Adding shots…") as progress:
        for shots in range(most + 1):
            results.append(
                mean_result([evaluate_with_shots(fold, params, shots) for fold in view.evaluators])
            )
            progress(shots / most)
    name = "Labelled examples of each unseen class"
    curve = Curve(name, tuple(range(most + 1)), tuple(results), math.nan)
    show_chart("any-shot", curve_chart(curve, view.rows, 380), view.provenance(unseen_labels=True))
    st.caption(
        ":red-badge[Not zero-shot past 0] :violet-badge[Our extension] Shots come from a seeded "
        f"pool of up to {MAX_SHOTS} rows, at most half the class, which is left out of scoring at "
        "every point. They update only that class's predictive, and it still counts in U."
    )
