"""Guided lessons, each with one figure and only the controls that it needs."""

from typing import Any

import streamlit as st

from bzsl_core.io import BUILT_IN
from bzsl_core.params import as_text, is_corrected

from ..export.files import xlsa17_zip
from ..export.provenance import provenance
from ..lessons import LESSONS
from ..lessons.lesson import Choice, Lesson, Picks, Scene, Slider, built_in, read_markdown
from ..state.link import Setting
from ..state.session import Session
from ..widgets import controls
from ..widgets.chart import show_chart


def show(session: Session) -> None:
    titles = {name: lesson.prose()["title"] for name, lesson in LESSONS.items()}
    titles = {name: f"{n} · {title}" for n, (name, title) in enumerate(titles.items(), 1)}
    name, area = controls.tabs("lesson", titles | {"glossary": "Glossary"})
    with area:
        if name == "glossary":
            st.markdown(read_markdown("glossary"))
        else:
            _lesson(session, LESSONS[name])


def _lesson(session: Session, lesson: Lesson) -> None:
    words, figure = st.columns([9, 11], gap="large")
    intro, knobs = words.container(), words.container(gap="xsmall")
    state: dict[str, Any] = {}
    with knobs:
        while waiting := [c for c in lesson.controls(state) if c.key not in state]:
            state[waiting[0].key] = _control(session, f"{lesson.name}.{waiting[0].key}", waiting[0])
    with figure:
        with st.spinner("Computing…"):
            scene = lesson.stage(state)
        show_chart(
            lesson.name,
            scene.chart,
            provenance(scene.data, 0, scene.params, "lesson", scene.unseen_labels),
            on_scrub=lambda value: session.put(f"{lesson.name}.{scene.scrubbed}", as_text(value)),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(_marks(scene), width="stretch")
            if st.button("Open in the dashboard"):
                _open(session, scene)
    prose = lesson.prose(scene.variant)
    intro.markdown(f"#### {prose['title']}\n{prose['intro']}", anchors=False)
    words.info(f"**Try this.** {prose['Try this']}")
    with figure:
        with st.expander(prose["Question"]):
            st.markdown(prose["Answer"].format(**scene.facts))
        with st.expander("The formula"):
            st.markdown(prose["Formula"])


def _control(session: Session, key: str, control: Slider | Choice | Picks) -> Any:
    if isinstance(control, Slider):
        return controls.slider(control.label, key, control.stops, control.default)
    if isinstance(control, Choice):
        return controls.segments(control.label, key, control.options, control.default)
    named = session.link[key].split(",") if key in session.link else control.default
    picked = [option for option in named if option in control.options]
    binding = controls.bound(key, picked, lambda picks: session.put(key, ",".join(picks)))
    st.pills(control.label, control.options, selection_mode="multi", **binding)
    return picked


def _marks(scene: Scene) -> str:
    data = scene.data
    marks = ":violet-badge[Simulated data]" if data.simulated else f":gray-badge[Real {data.name}]"
    if scene.unseen_labels or is_corrected(scene.params):
        marks += " :red-badge[Not strictly zero-shot]"
    return marks


def _open(session: Session, scene: Scene) -> None:
    """Data that the lesson drew or edited goes over as if the visitor had uploaded it."""
    name = scene.data.name
    if name not in BUILT_IN or scene.data is not built_in(name):
        name = session.upload({f"{name} (lesson).zip": xlsa17_zip(scene.data)})
    in_lessons = {
        key: value for key, value in session.link.items() if "." in key or key == "lesson"
    }
    session.open_data(name, **in_lessons, **scene.link)
    session.apply(Setting(scene.params, "auto", "lesson"))
    controls.go_to(scene.page)
