"""Guided lessons, each with one figure and only the controls that it needs."""

from typing import Any

import streamlit as st

from ..figures.chart import Chart
from ..lessons import LESSONS, Lesson
from ..lessons.controls import Choice, Control, Slider
from ..lessons.lesson import read_markdown
from ..state.link import Setting
from ..state.session import Session
from ..state.sources import LESSON_PREFIX
from ..viewer.frames import Values
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.live import live_view
from ..widgets.slider import link_slider

_COLORS = {"plain": "gray", "note": "violet", "warning": "red"}  # by a mark's tone
_BENEATH = 215  # pixels for the folded sections and the button


def show(session: Session) -> None:
    """Draw the open lesson or the glossary."""
    titles = {name: f"{n} · {lesson.tab}" for n, (name, lesson) in enumerate(LESSONS.items(), 1)}
    name, area = controls.tabs("lesson", titles | {"glossary": "Glossary"})
    with area:
        if name in LESSONS:
            _show_lesson(session, LESSONS[name])
        else:
            st.markdown(read_markdown(name), anchors=False)


def _show_lesson(session: Session, kind: type[Lesson]) -> None:
    """The question comes first and the answer last.

    The controls end the first column and the figure begins the second. So where a phone stacks
    the columns, they are in view together.
    """
    words, figure = st.columns([9, 11], gap="medium")
    text = words.container(gap="xsmall")
    with words.container(gap="xsmall", key="lesson-controls"):
        lesson = kind(_draw_controls(session, kind))
    prose = lesson.prose
    text.markdown(f"#### {prose['title']}\n{prose['intro']}", anchors=False)
    text.info(f"**Predict.** {prose['Predict']}\n\n**Then try.** {prose['Try']}")

    def chart_at(values: Values, along: str) -> Chart:
        """The figure at other positions of the sliders."""
        moved = {key.removeprefix(f"{kind.name}."): value for key, value in values.items()}
        return kind({**lesson.state, **moved}).chart()

    with figure:
        place = st.container()
        with st.spinner("Computing…"), place:
            answer = lesson.answer()
            show_chart(kind.name, live_view(chart_at), str(lesson.provenance), fill=_BENEATH)
        with st.expander("What happened, and why?", key=f"answer-{kind.name}"):
            st.markdown(answer)
        with st.expander("The formula", key=f"formula-{kind.name}"):
            st.markdown(prose["Formula"])
        with st.container(horizontal=True, vertical_alignment="center"):
            badges = (f":{_COLORS[tone]}-badge[{mark}]" for mark, tone in lesson.marks)
            st.markdown(" ".join(badges), width="stretch")
            if st.button("Open in the dashboard"):
                _open(session, lesson)
        if lesson.note:
            st.caption(lesson.note)


def _draw_controls(session: Session, kind: type[Lesson]) -> dict[str, Any]:
    """Each control's value. Which controls there are may depend on the values before them."""
    state: dict[str, Any] = {}
    buttons = st.container(horizontal=True)
    while waiting := [control for control in kind.controls(state) if control.key not in state]:
        control = waiting[0]
        with buttons if isinstance(control, Choice) else st.container():
            state[control.key] = _draw_control(session, f"{kind.name}.{control.key}", control)
    return state


def _draw_control(session: Session, key: str, control: Control) -> Any:
    """One control, whose value lives under `key` in the link."""
    if isinstance(control, Slider):
        return link_slider(control.label, key, control.stops, control.default, control.play)
    if isinstance(control, Choice):
        return controls.segments(control.label, key, control.options, control.default)
    named = session.link[key].split(",") if key in session.link else control.default
    picked = [option for option in named if option in control.options]
    binding = controls.bound(key, picked, lambda picks: session.put(key, ",".join(picks)))
    st.pills(control.label, control.options, selection_mode="multi", **binding)
    return picked


def _open(session: Session, lesson: Lesson) -> None:
    """Go to the dashboard, by a link from which anyone can rebuild the lesson's data."""
    page, keys = lesson.destination
    name = lesson.data.name if lesson.spec is None else LESSON_PREFIX + lesson.spec
    session.open_afresh(name, rows=lesson.rows, **keys)
    session.apply(Setting(lesson.params, "auto", lesson.provenance.origin))
    controls.go_to(page)
