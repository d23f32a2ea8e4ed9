"""The lessons as static pages, from the same classes and Markdown as the Learn page."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from plotly.offline import get_plotlyjs

from bzsl_core.support import Progress, no_progress

from ..lessons import LESSONS, Lesson
from ..lessons.controls import Choice, Picks, Slider
from ..lessons.lesson import State, read_markdown
from .frames import Content, PartList, Prose, Values
from .grid import grid_size, slider_data, static_page, tabulate

_PLOTLY = "plotly.min.js"
_TITLE = "Generalized zero-shot learning"
_LESSON = """<main class="bzsl-panel bzsl-columns">
<div><div data-slot="words"></div>
<div data-slot="choices"></div><div data-slot="sliders"></div></div>
<div><div data-slot="figure"></div>
<details class="bzsl-fold"><summary>What happened, and why?</summary>
<div data-slot="answer"></div></details>
<details class="bzsl-fold"><summary>The formula</summary>
<div data-slot="formula"></div></details>
<div data-slot="marks"></div><div data-slot="provenance"></div></div>
</main>"""


def _mathml(latex: str, options: Mapping[str, Any]) -> str:
    """A formula as MathML, which browsers set with no script and no download."""
    return convert(latex, display="block" if options["display_mode"] else "inline")


_MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin, renderer=_mathml)


def course_files(
    progress: Progress = no_progress, lessons: Mapping[str, type[Lesson]] = LESSONS
) -> dict[str, bytes]:
    """By name, the files of the course: a page a lesson, an index, the glossary and Plotly."""
    titles = {name: f"{n} · {kind.tab}" for n, (name, kind) in enumerate(lessons.items(), 1)}
    titles = {"index": "Contents", **titles, "glossary": "Glossary"}
    total = sum(grid_size(_sliders(scene)) for kind in lessons.values() for scene in scenes(kind))
    done = itertools.count(1)

    def page(name: str, body: str, data: dict[str, Any] | None = None) -> bytes:
        """One page, under the links to all."""
        links = (
            f'<a href="{to}.html" aria-current="{str(to == name).lower()}">{escape(title)}</a>'
            for to, title in titles.items()
        )
        body = f"<nav>{''.join(links)}</nav>{body}"
        return static_page(f"{titles[name]} · {_TITLE}", body, data, _PLOTLY)

    files = {
        f"{name}.html": page(
            name, _LESSON, _lesson_data(kind, lambda _: progress(next(done) / total))
        )
        for name, kind in lessons.items()
    }
    files["index.html"] = page("index", f"<main>{as_html(_contents(lessons))}</main>")
    files["glossary.html"] = page("glossary", f"<main>{as_html(read_markdown('glossary'))}</main>")
    return files | {_PLOTLY: get_plotlyjs().encode()}


def scenes(kind: type[Lesson], state: State | None = None) -> Iterator[Lesson]:
    """The lesson at every combination of its choices, defaults first, with its sliders at rest."""
    state = state or {}
    control = next((each for each in kind.controls(state) if each.key not in state), None)
    if control is None:
        yield kind(state)
        return
    values = [] if isinstance(control, Slider) else _options(control)
    for value in dict.fromkeys([control.default, *values]):
        yield from scenes(kind, {**state, control.key: value})


def _options(control: Choice | Picks) -> dict[Any, str]:
    """The label of each value that a static page offers."""
    if isinstance(control, Choice):
        return dict(control.options)
    return {picks: f"{label}: {', '.join(picks)}" for label, picks in control.prepared.items()}


def _sliders(scene: Lesson) -> list[Slider]:
    """The sliders among a scene's controls."""
    return [control for control in scene.controls(scene.state) if isinstance(control, Slider)]


def _lesson_data(kind: type[Lesson], progress: Progress) -> dict[str, Any]:
    """A lesson as page.js takes it."""
    held = PartList()
    tabulated = [_tabulated(scene, held, progress) for scene in scenes(kind)]
    return {"parts": held.parts, "scenes": tabulated, "tooltips": {}}


def _tabulated(scene: Lesson, held: PartList, progress: Progress) -> dict[str, Any]:
    """One scene's controls, and its frames at every combination of its sliders' stops."""

    def contents_at(values: Values) -> Mapping[str, Sequence[Content]]:
        """Each slot of the page, at these values."""
        lesson = type(scene)({**scene.state, **values})
        prose = lesson.prose
        words = f"# {prose['title']}\n{prose['intro']}"
        task = f"**Predict.** {prose['Predict']}\n\n**Then try.** {prose['Try']}"
        badges = (f'<span class="bzsl-{tone}">{escape(mark)}</span>' for mark, tone in lesson.marks)
        return {
            "words": [Prose(f"{as_html(words)}<aside>{as_html(task)}</aside>")],
            "figure": [lesson.chart()],
            "answer": [Prose(as_html(lesson.answer()))],
            "formula": [Prose(as_html(prose["Formula"]))],
            "marks": [Prose(f'<div class="bzsl-marks">{"".join(badges)}</div>')],
            "provenance": [Prose(escape(str(lesson.provenance)))],
        }

    choices = [
        {
            "key": control.key,
            "label": control.label,
            "options": [(control.write(one), label) for one, label in _options(control).items()],
            "value": control.write(scene.state[control.key]),
        }
        for control in scene.controls(scene.state)
        if not isinstance(control, Slider)
    ]
    sliders = _sliders(scene)
    displays = tabulate(sliders, contents_at, held, progress)
    return {"choices": choices, "sliders": list(map(slider_data, sliders)), "displays": displays}


@lru_cache(maxsize=16)
def as_html(markdown: str) -> str:
    """Markdown with formulas, as HTML. Most of a lesson's prose is the same at every stop."""
    return _MARKDOWN.render(markdown)


def _contents(lessons: Mapping[str, type[Lesson]]) -> str:
    """The index, as Markdown: each lesson's title, and the question that it asks."""
    lines = [
        f"# {_TITLE}\n",
        "How a model recognises classes that it has no examples of. In each lesson, predict what "
        "will happen, try it, and then open the answer. bzsl has computed every figure ahead.\n",
    ]
    for name, kind in lessons.items():
        prose = kind.scene().prose
        lines.append(f"1. [**{prose['title']}**]({name}.html). {prose['Predict']}")
    return "\n".join(lines)
