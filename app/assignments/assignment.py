"""An assignment, and the reader of its Markdown file. docs/teaching.md gives the format."""

import hashlib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from markdown_it import MarkdownIt

from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.data import positions
from bzsl_core.evaluation import DEFAULT_BUDGET
from bzsl_core.inspection import sliders_of
from bzsl_core.io import DATA_OPTIONS, Request
from bzsl_core.params import DEFAULTS, PARAMETERS, parse_setting
from bzsl_core.support import Progress, no_progress, reading

from ..lessons.controls import parameter_slider
from ..viewer.handout import setting_named, slider_names
from ..viewer.overview import class_named
from . import questions as kinds
from .questions import Question

_KINDS = ("goal", "class", "number")
_QUESTION_KEYS = (*_KINDS, "at", "within", "points", "sliders", "start")
_FIRST_KEYS = ("data", "validation", "sliders", "start", *DATA_OPTIONS)


@dataclass(frozen=True)
class Assignment:
    """What a lecturer has set. `explorer` holds no test row, so it is all that a server needs."""

    title: str
    intro: str  # Markdown
    questions: list[Question]
    request: Request
    explorer: Explorer
    with_test_rows: Dataset  # for marking

    @cached_property
    def identity(self) -> str:
        """A digest of the title and the validation task. Rewording a question leaves it alone."""
        folds = [fold.data for fold in self.explorer.task("validation").folds]
        splits = [(fold.class_names, fold.seen.tolist(), fold.test_rows.tolist()) for fold in folds]
        return hashlib.sha256(repr((self.title, splits)).encode()).hexdigest()[:16]


class _Section(NamedTuple):
    """A heading, the prose under it, and the lines of its `bzsl` blocks."""

    heading: str
    blocks: list[str]
    lines: list[str]

    @property
    def text(self) -> str:
        """The prose, as Markdown."""
        return "\n\n".join(self.blocks)


def read_assignment(
    path: Path, progress: Progress = no_progress, budget: int = DEFAULT_BUDGET
) -> Assignment:
    """Read a lecturer's file, load its data, and work out the right answers in `budget` bytes."""
    with reading(path, "an assignment, in UTF-8"):
        # With a non-breaking space after its ##, a question would merge into the one before.
        sections = _sections(path.read_text("utf-8-sig").replace("\xa0", " "))
    headings = [section.heading for section in sections[1:]]
    if not headings or len(set(headings)) < len(headings):
        raise InputError(
            f"{path.name} needs a `# Title`, and then a different `## Heading` for each question."
        )
    with _under(path, sections[0]):
        shared = _values(sections[0], _FIRST_KEYS)
        request = _request(shared, path.parent)
        data = _with_validation(request.load(progress), shared.get("validation"))
        explorer = Explorer(replace(data, test_rows=data.test_rows[:0]), memory_budget=budget)
        start = read_setting(shared.get("start", ""), DEFAULTS)
    questions = []
    for section in sections[1:]:
        with _under(path, section):
            questions.append(_question(section, explorer, start, shared.get("sliders", "")))
    return Assignment(sections[0].heading, sections[0].text, questions, request, explorer, data)


@contextmanager
def _under(path: Path, section: _Section) -> Iterator[None]:
    """Add the place in the file to an error's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}, under “{section.heading}”: {error}") from None


def _sections(markdown: str) -> list[_Section]:
    """The title's section and then each question's; none if the file begins in another way."""
    lines, tokens = markdown.split("\n"), MarkdownIt().parse(markdown)
    if not tokens or tokens[0].tag != "h1":
        return []
    sections: list[_Section] = []
    for at, token in enumerate(tokens):
        if token.level or token.map is None:  # part of a larger block
            continue
        if at == 0 or token.tag == "h2":
            sections.append(_Section(tokens[at + 1].content, [], []))
        elif token.info.strip().lower() == "bzsl":
            sections[-1].lines.extend(token.content.splitlines())
        else:
            sections[-1].blocks.append("\n".join(lines[slice(*token.map)]))
    return sections


def _values(section: _Section, keys: Collection[str]) -> dict[str, str]:
    """A section's `key: value` lines."""
    if stray := re.search(rf"^({'|'.join(_KINDS)}):.*", section.text, re.MULTILINE):
        raise InputError(f"The line {stray[0]!r} stands outside a ```bzsl block. Put it in one.")
    values: dict[str, str] = {}
    for line in filter(str.strip, section.lines):
        key, _, value = (" ".join(part.split()) for part in line.partition(":"))
        if key.lower() not in keys or key.lower() in values or not value:
            raise InputError(
                f"Cannot read the line {line.strip()!r}. Write `key: value`, with each key once. "
                f"The keys here are: {', '.join(keys)}."
            )
        values[key.lower()] = value
    return values


def _request(values: dict[str, str], folder: Path) -> Request:
    """The data and its options. A path is taken from the assignment's folder."""
    if "data" not in values:
        raise InputError("Name the data in a ```bzsl block, with a line such as `data: letters`.")
    paths = {key: folder / values[key] for key in ("data", "attributes") if key in values}
    words = values | {key: str(path) for key, path in paths.items() if path.exists()}
    options = {
        name: words[name] if option.form == "names" else option.parse(words[name])
        for name, option in DATA_OPTIONS.items()
        if name in words
    }
    return Request.of(words["data"], **options)


def _with_validation(data: Dataset, names: str | None) -> Dataset:
    """The data, with these classes acting as unseen on validation."""
    if names is None:
        return data
    named = [class_named(data, name.strip()) for name in names.split(",")]
    chosen = np.unique(positions(named, data.class_names))
    if not data.seen[chosen].all():
        name = data.class_names[chosen[data.seen[chosen].argmin()]]
        raise InputError(
            f"{name} is unseen, so its rows are test rows, which students are not shown. To "
            "validate on it, name other classes under `unseen:`."
        )
    return replace(data, validation_classes=chosen)


def read_setting(text: str, base: Params) -> Params:
    """`base` with the changes in a text such as "κ1 = 3, s = 7"."""
    changes = {}
    for change in filter(None, re.split(r", ?", text)):
        word, _, value = change.partition("=")
        name = setting_named(word, PARAMETERS)
        changes[name] = parse_setting(name, value.strip())
    return base.replace(**changes)


def _amount(values: dict[str, str], key: str) -> float:
    """The number under `points` or `within`, by default 1."""
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", text := values.get(key, "1")):
        raise InputError(f"`{key}` is {text!r}. Give a number, such as 2 or 0.5.")
    return float(text)


def _question(section: _Section, explorer: Explorer, start: Params, sliders: str) -> Question:
    """One question. Its own `start` and `sliders` override those of the whole assignment."""
    values = _values(section, _QUESTION_KEYS)
    if len(values.keys() & _KINDS) > 1:
        raise InputError("A question has one of `goal`, `class` and `number`. Make it two.")
    for key, suited in (("at", {"class", "number"}), ("within", {"number"})):
        if key in values and not suited & values.keys():
            raise InputError(f"`{key}` has no effect on this kind of question. Leave it out.")
    start = read_setting(values.get("start", ""), start)
    at_start = explorer.validate(start)  # What the model refuses must not wait for a student.
    offered = [
        parameter_slider(name, getattr(start, name), explorer.stops(start, name, "validation"))
        for name in slider_names(start, values.get("sliders", sliders)) or sliders_of(start)
    ]
    common = (section.heading, section.text, _amount(values, "points"), start, offered)
    asked_at = read_setting(values.get("at", ""), start)
    stops = {each.key: each.stops for each in offered}
    for name, value in vars(asked_at).items():
        if value not in stops.get(name, [getattr(start, name)]):
            raise InputError(f"The sliders cannot reach {name} = {value}. Put it under `start`.")
    if "goal" in values:
        goal = kinds.Goal(*common, kinds.read_bounds(values["goal"]))
        if goal.is_met(at_start):
            raise InputError("The goal is met before a slider moves. Change it, or the `start`.")
        return goal
    if "class" in values:
        return kinds.ClassQuestion(
            *common, kinds.right_classes(values["class"], explorer, asked_at)
        )
    if "number" in values:
        right = kinds.right_number(values["number"], explorer, asked_at)
        return kinds.NumberQuestion(*common, right, _amount(values, "within"))
    return Question(*common)
