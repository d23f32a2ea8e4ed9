"""One example opened up: its top classes, the parts of their scores, and what would flip it."""

import numpy as np
import streamlit as st

from bzsl_core import Params
from bzsl_core.evaluation import Evaluator
from bzsl_core.inspection import Explanation, explain
from bzsl_core.support import Ints

from ..figures.explanation import explanation_chart, picture
from . import controls
from .chart import show_chart
from .text import literal, show_table

_MOST_LISTED = 200


def choose_example(rows: Ints, labels: Ints, names: tuple[str, ...], optional: bool) -> int | None:
    """A list that does by keyboard what a click on the chart does."""
    options = {"": "Choose an example, or click a point"} if optional else {}
    listed = rows if optional else rows[:_MOST_LISTED]
    options |= {str(row): f"{names[labels[row]]}, example {row + 1}" for row in listed.tolist()}
    chosen = controls.select("Explain one prediction", "example", options)
    return int(chosen) if chosen else None


def show_explanation(evaluator: Evaluator, params: Params, row: int, provenance: str) -> None:
    data, explanation = evaluator.data, explain(evaluator, params, row)
    chart = explanation_chart(explanation, data.class_names)
    with st.container(horizontal=True, vertical_alignment="center"):
        if data.image_shape:
            st.image(picture(data.features[row].reshape(data.image_shape)), "The example", 96)
        st.markdown(_verdict(explanation, data.class_names), width="stretch")
    if np.isin(row, data.train_rows):
        st.caption("This is a training row, so the model has already seen it.")
    show_chart("explanation", chart, provenance)
    show_table(chart.table, decimals=2)
    st.caption(
        "In nats. Volume is the log-density at the class's centre, so a tight class starts "
        "higher. Distance is what the example loses by lying away from it. Correction is what α "
        "and β add. The three add up to the score."
    )


def _verdict(explanation: Explanation, names: tuple[str, ...]) -> str:
    winner, true, rival = (
        f"**{literal(names[c])}**"
        for c in (explanation.classes[0], explanation.true_class, explanation.rival)
    )
    is_right = explanation.classes[0] == explanation.true_class
    verdict = f"Right: {winner} wins." if is_right else f"Wrong: {true} was taken for {winner}."
    flip = f"For {rival} to overtake, it needs {explanation.margin:.2f} more nats"
    if explanation.way_to_rival is not None:
        flip += (
            f", or the example must move {explanation.way_to_rival:.0%} of the way to its centre"
        )
    return f"{verdict} {flip}."
