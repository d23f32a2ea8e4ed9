"""Homework: a link that opens untuned on validation, and scores one setting on the test rows."""

from urllib.parse import urlencode, urljoin

import streamlit as st

from bzsl_core.families import describe
from bzsl_core.params import DEFAULTS

from ..export.tables import interval_text, score_text
from ..state.link import Setting, setting_link
from ..state.session import Session
from ..state.view import View
from . import controls
from .text import literal

#: The other pages would search for the answer, or reach the test rows.
HOMEWORK_PAGES = ("explore", "confusion", "meta-classes", "correction")

_LONGEST_NAME = 40


def homework_query(data: str, name: str) -> str:
    """The query of a link that sets a homework of this name on this data set."""
    untuned = setting_link(Setting(DEFAULTS, "auto", "defaults"))
    return urlencode({"data": data, "homework": name, **untuned})


def offer_homework(session: Session) -> None:
    """For the teacher: a link to copy, on a data set that every visitor can open."""
    offered = {name: name for name in session.host.offered}
    with st.container(horizontal=True):
        data = controls.select("Data set", "homework.data", offered, "digits", width=240)
        name = session.link.get("homework.name", "")
        binding = controls.bound("homework-name", name, lambda n: session.put("homework.name", n))
        st.text_input("Name", max_chars=_LONGEST_NAME, placeholder="1", width=240, **binding)
    link = urljoin(st.context.url or "", f"./?{homework_query(data, name.strip() or '1')}")
    st.code(link, None, wrap_lines=True)
    st.caption(
        "A new name sets a new homework. Answers are not sent to you, so ask for a screenshot. The "
        "link is no lock: a student can take the homework out of the address."
    )


def show_homework(view: View) -> None:
    """For the student: the task and its button, and afterwards the one test score."""
    session = view.session
    if "homework" not in session.link:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="homework"):
        if (answer := session.handed_in()) is not None:
            st.markdown(_verdict(view, answer), width="stretch")
            return
        st.markdown(
            "**Homework.** Find the best H that you can on validation. Your setting is scored on "
            "the test rows once, when you hand it in.",
            width="stretch",
        )
        with st.popover("Hand in"):
            st.write("Hand in the sliders as they stand? There is no second try.")
            st.button(
                "Score it on test", type="primary", on_click=controls.guarded(session.hand_in)
            )


def _verdict(view: View, answer: Setting) -> str:
    """The test scores of the setting that was handed in, wherever the sliders now stand."""
    explorer = view.explorer.with_components(answer.n_components)
    answers, validation = explorer.predictions(answer.params), explorer.validate(answer.params)
    result, marks = answers.result, explorer.provenance(answer.params).marks
    return (
        f"**Handed in. On the test rows, H is {score_text(result.harmonic)}** (95% interval "
        f"{interval_text(answers.intervals()['H'])}; U {score_text(result.unseen)}, "
        f"S {score_text(result.seen)}). On validation it was {score_text(validation.harmonic)}. "
        + literal(". ".join([describe(answer.params), *marks]) + ".")
    )
