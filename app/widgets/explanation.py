"""One example opened up: its top classes, the parts of their scores, and what would flip it."""

from collections.abc import Mapping

import streamlit as st

from bzsl_core.inspection import Explanation

from ..figures.explanation import explanation_chart, picture
from ..state.view import View
from . import controls
from .chart import show_chart
from .examples import show_example
from .export_menu import ask
from .text import literal


def choose_example(view: View, classes: Mapping[int, str], optional: bool) -> int | None:
    """A list that does by keyboard what a click does. `classes` names each listed row's class."""
    data = view.data
    options = {"": "Choose an example, or click a point"} if optional else {}
    for row, name in classes.items():
        own_name = row + 1 if data.row_ids is None else data.row_ids[row]
        # A narrow list cuts the ends off, so what tells the examples apart comes first.
        options[str(row)] = f"{str(own_name).rpartition('/')[2]} · {name}"
    chosen = controls.select("Explain one prediction", "example", options)
    return int(chosen) if chosen else None


def show_explanation(view: View, row: int, provenance: str, fold: int | None = None) -> None:
    """Why a row gets its class from the full model, or from one fold of the validation task."""
    data, in_fold = view.data, {} if fold is None else {"fold": fold}
    explanation: Explanation = ask(view, "explain", row, figure="explanation", **in_fold)
    with st.container(horizontal=True, vertical_alignment="center"):
        if data.examples is not None:
            show_example(data.examples, row)
        elif data.image_shape:
            st.image(picture(data.features[row].reshape(data.image_shape)), "The example", 96)
        st.markdown(_verdict(explanation), width="stretch")
    if explanation.is_training_row:
        st.caption("This is a training row, so the model has already seen it.")
    show_chart("explanation", explanation_chart(explanation), provenance)
    st.caption(
        "In nats. Volume is the log-density at the class's centre, so a tight class starts "
        "higher. Distance is what the example loses by lying away from it. Correction is what α, "
        "β and γ add. The three add up to the score."
    )


def _verdict(explanation: Explanation) -> str:
    """Who won, and what it would take for the rival to win, in Markdown."""

    def bold(position: int) -> str:
        return f"**{literal(explanation.class_names[position])}**"

    winner, rival = bold(explanation.classes[0]), bold(explanation.rival)
    if explanation.true_class is None:
        verdict = f"{winner} wins."
    elif explanation.true_class == explanation.classes[0]:
        verdict = f"Right: {winner} wins."
    else:
        verdict = f"Wrong: {bold(explanation.true_class)} was taken for {winner}."
    flip = f"For {rival} to overtake, it needs {explanation.margin:.2f} more nats"
    if explanation.way_to_rival is not None:
        flip += (
            f", or the example must move {explanation.way_to_rival:.0%} of the way to its centre"
        )
    return f"{verdict} {flip}."
