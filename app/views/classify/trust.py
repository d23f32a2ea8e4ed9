"""What the validation task says about the model's answers."""

import streamlit as st

from ...figures.trust import coverage_chart, reliability_chart
from ...widgets.chart import show_chart
from ...widgets.text import show_notes, show_table
from .batch import Batch


def show(batch: Batch) -> None:
    """Accuracy against the share answered, calibration, and how well "none of these" works."""
    trust, note = batch.model.trust, f"{batch.model.provenance} Measured on validation."
    if trust is None:
        st.info(
            "This model holds no validation figures. They need three seen classes, and a model "
            "that was saved by this version of bzsl."
        )
        return
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart("coverage", coverage_chart(trust, batch.error_rate), note)
        if batch.error_rate is None:
            st.caption("Choose an error rate above, to accept, shortlist or reject each example.")
        else:
            st.caption("On validation, at this error rate, in percent:")
            show_table(trust.at(batch.error_rate))
    with right:
        show_chart("reliability", reliability_chart(trust), note)
        errors = [f"{points:.1f} ({group})" for group, points in trust.calibration_error.items()]
        st.caption(f"Claimed and real accuracy differ, in points, by {' and '.join(errors)}.")
    st.markdown("**“None of these”**, with some classes withheld from the list")
    headings = {
        "group": "Best class is",
        "measure": "Measure",
        "auc": "Area under the curve (0.5 is chance)",
        "caught": "Unlisted examples caught (%)",
        "lost": "Listed examples lost (%)",
        "beats_chance": "Beats chance",
    }
    show_table(trust.none_of_these().rename(columns=headings), decimals=2)
    show_notes([*trust.notices, *(batch.answers.notices if batch.answers else ())])
