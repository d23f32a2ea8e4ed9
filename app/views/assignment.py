"""The only page of a server that is started with an assignment.

It reads nothing from the address, and its explorer has no test row, so it needs no locks.
"""

import re
from datetime import UTC, datetime
from functools import partial
from typing import Any

import streamlit as st

from bzsl_core import Params
from bzsl_core.families import family_of

from ..assignments import Assignment, ClassQuestion, Goal, HandIn, NumberQuestion, Question
from ..figures.chart import Chart
from ..figures.confusion import unseen_outcomes_chart
from ..figures.meta_class import leads_chart
from ..hosting.store import Facts
from ..state.session import Session
from ..viewer.frames import following
from ..viewer.overview import Overview, acting_unseen
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.scores import show_strip
from ..widgets.slider import slider
from ..widgets.text import literal, show_error

_LONGEST_ANSWER, _LONGEST_NAME = 5000, 100
_FIGURES = {"all": "All unseen classes", "one": "One class", "leads": "Its leads"}


def show(session: Session, assignment: Assignment) -> None:
    """Draw one question beside its figures, or the introduction, or the way to hand in."""
    kept = session.sources.browser_facts(f"assignment {assignment.identity}")
    st.markdown(f"#### {literal(assignment.title)}", anchors=False)
    with st.container():  # It keeps its place when empty, so that no chart is remounted.
        while session.problems:
            show_error(session.problems.pop(0))
    questions = {f"Q{n}": question for n, question in enumerate(assignment.questions, 1)}
    titles = {"start": "Start", **{name: name for name in questions}, "end": "Hand in"}
    name, area = controls.tabs("question", titles)
    with area:
        if name == "start":
            st.markdown(assignment.intro, anchors=False)
            st.caption("Your answers are kept for this browser. Every score is on validation rows.")
        elif name == "end":
            _offer_hand_in(assignment, kept)
        else:
            _show_question(assignment, questions[name], kept)


def _answer(question: Question, kept: Facts) -> Any:
    """A question's answer, or None. That to a goal is where its sliders stand."""
    answer = _moves(question, kept) if isinstance(question, Goal) else kept.get(_key(question))
    # The lecturer may have changed the question since.
    return answer if answer not in ("", {}) and question.accepts(answer) else None


def _moves(question: Question, kept: Facts) -> dict[str, float]:
    """The value of each of a question's sliders that has been moved."""
    values = ((each, kept.get(_key(question, each.key))) for each in question.sliders)
    return {each.key: value for each, value in values if value in each.stops}


def _reset(question: Question, kept: Facts) -> None:
    for each in question.sliders:
        kept.remove(_key(question, each.key))


def _key(question: Question, part: str = "answer") -> str:
    """What a question's answer, or one of its sliders, is kept under."""
    return f"{part} of {question.heading}"


def _show_question(assignment: Assignment, question: Question, kept: Facts) -> None:
    """The words, the answer and the sliders; and beside them the scores and a figure."""
    words, figures = st.columns([9, 11], gap="medium")
    params = question.start.replace(**_moves(question, kept))
    with words.container(gap="xsmall"):
        st.markdown(f"##### {literal(question.heading)}\n{question.text}", anchors=False)
        _ask(assignment, question, params, kept)
        for each in question.sliders:
            key, value = _key(question, each.key), getattr(params, each.key)
            style = {"play": False, "snaps": True, "bare": True}
            slider(
                each.key, each.key, each.label, each.stops, value, partial(kept.put, key), **style
            )
        reset = controls.guarded(partial(_reset, question, kept))
        st.button("Reset the sliders", type="tertiary", icon=":material/undo:", on_click=reset)
    with figures.container(gap="xsmall"):
        _show_figures(assignment, question, params)


def _ask(assignment: Assignment, question: Question, params: Params, kept: Facts) -> None:
    """The control for the answer. Only a goal says whether it is right."""
    key, explorer = _key(question), assignment.explorer
    label = f"Your answer ({question.points:g} point{'s' * (question.points != 1)})"
    if isinstance(question, Goal):
        is_met = question.is_met(explorer.validate(params))
        verdict = ":green-badge[✓ Met]" if is_met else ":gray-badge[Not met yet]"
        st.markdown(f"{label} is where you leave the sliders. **{question.key}** {verdict}")
        return
    binding = controls.bound(key, _answer(question, kept), partial(kept.put, key))
    if isinstance(question, ClassQuestion):
        names = explorer.task("validation").folds[0].data.class_names
        st.selectbox(label, sorted(names), index=None, **binding)
    elif isinstance(question, NumberQuestion):
        st.number_input(label, value=None, step=0.1, format="%.1f", **binding)
    else:
        st.text_area(label, value=None, max_chars=_LONGEST_ANSWER, **binding)


def _show_figures(assignment: Assignment, question: Question, params: Params) -> None:
    """The scores and the chosen figure, which follow the sliders."""
    explorer, strip = assignment.explorer, st.container()
    unseen = sorted(acting_unseen(explorer, "validation"))
    figures = {"all": _FIGURES["all"]} if family_of(params).is_baseline else _FIGURES
    with st.container(horizontal=True):
        figure = controls.segments("Figure", "figure", figures, label_visibility="collapsed")
        style: dict[str, Any] = {"label_visibility": "collapsed", "disabled": figure == "all"}
        name = controls.select("Class", "class", {each: each for each in unseen}, **style)
    overview = Overview(explorer, question.start, "validation", name)
    task = (explorer, params, "validation")
    with strip:
        scores = following(*task, lambda at, _: overview.scores(at), question.heading)
        show_strip(scores, len(explorer.task("validation").folds))

    def chart_at(params: Params, along: str) -> Chart:
        """The chosen figure at any setting."""
        if figure == "all":
            return unseen_outcomes_chart(explorer.confusion(params, "validation"), with_legend=True)
        if figure == "leads":
            return leads_chart(explorer.meta_class(params, name, rows="validation"), height=400)
        return overview.meta_class(params)

    provenance = explorer.provenance(params, "validation", origin="validation")
    show_chart(figure, following(*task, chart_at, (question.heading, name)), str(provenance))


def _offer_hand_in(assignment: Assignment, kept: Facts) -> None:
    """What is still open, the student's name, and the file."""

    def answers() -> dict[str, Any]:
        """The kept answers, by heading."""
        given = {question.heading: _answer(question, kept) for question in assignment.questions}
        return {heading: answer for heading, answer in given.items() if answer is not None}

    def content() -> bytes:
        """The file is made at the click, so it holds what another tab has kept since."""
        student = (kept.get("name", ""), kept.get("number", ""), datetime.now(UTC).isoformat())
        return HandIn(assignment.title, assignment.identity, *student, answers()).to_bytes()

    given = answers()
    left = [f"Q{n}" for n, q in enumerate(assignment.questions, 1) if q.heading not in given]
    st.write(f"Not answered yet: {', '.join(left)}." if left else "Every question has an answer.")
    for key, label in (("name", "Your name"), ("number", "Student number, if you have one")):
        binding = controls.bound(key, kept.get(key, ""), partial(kept.put, key))
        st.text_input(label, max_chars=_LONGEST_NAME, width=400, live=True, **binding)
    name = kept.get("name", "").strip()
    file = "-".join(re.findall(r"\w+", f"{name} {assignment.title}"))[:80] + ".json"
    st.download_button(
        "Download my answers", content, file, type="primary", on_click="ignore", disabled=not name
    )
    st.caption("Upload the file to your course's site. If you upload several, the last counts.")
