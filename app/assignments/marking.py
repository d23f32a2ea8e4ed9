"""Marking a folder of hand-ins: a gradebook, and a page of the written answers."""

import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from html import escape
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, Self

import pandas as pd

from bzsl_core import Explorer, InputError
from bzsl_core.families import describe

from ..viewer.course import as_html
from ..viewer.grid import static_page
from .assignment import Assignment
from .hand_in import HandIn
from .questions import Goal, Question

_MOST_BYTES = 2**21  # of a hand-in; a longer file is cut there, and so reads as damaged


@dataclass(frozen=True)
class Marking:
    """The hand-ins that count, and why each other file does not. Both are by the file's name."""

    assignment: Assignment
    counted: dict[str, HandIn]
    left_out: dict[str, str]

    @classmethod
    def of(cls, assignment: Assignment, source: Path) -> Self:
        """Read a folder or a zip. Of one student's files, the last to be downloaded counts."""
        found, left_out = {}, {}
        for name, file in _files(source, source.name):
            try:
                with file.open("rb") as stream:
                    found[name] = HandIn.read(stream.read(_MOST_BYTES), assignment)
            except InputError as error:
                left_out[name] = str(error)
            except Exception as error:  # An entry of a zip can fail in many ways.
                left_out[name] = f"It cannot be read: {error}"
        latest: dict[tuple[str, str], str] = {}
        for name in sorted(found, key=lambda name: found[name].time, reverse=True):
            student = (" ".join(found[name].name.casefold().split()), found[name].number)
            if latest.setdefault(student, name) != name:
                left_out[name] = f"It repeats the name in {latest[student]}, which counts."
        return cls(assignment, {name: found[name] for _, name in sorted(latest.items())}, left_out)

    def gradebook(self) -> pd.DataFrame:
        """One row a student: the points, then what they rest on. Written answers' are blank."""
        explorer, rows = self.assignment.explorer, []
        for file, hand_in in self.counted.items():
            points: dict[str, float | None] = {}
            details: dict[str, Any] = {}
            for n, question in enumerate(self.assignment.questions, 1):
                answer = hand_in.answers.get(question.heading)
                column = f"Q{n} (of {question.points:g})"
                points[column] = 0.0 if answer is None else question.score(answer, explorer)
                details |= {f"Q{n} {k}": v for k, v in self._details(question, answer).items()}
            student = {"name": hand_in.name, "number": hand_in.number}
            total = {"total": sum(filter(None, points.values()), 0.0)}
            rows.append(student | points | total | details | {"time": hand_in.time, "file": file})
        return pd.DataFrame(rows)

    def _details(self, question: Question, answer: Any) -> dict[str, Any]:
        """What a mark rests on. A goal's test H stands beside it, and earns nothing."""
        if not isinstance(question, Goal):
            return {} if type(question) is Question else {"answer": answer}
        columns = ("setting", "validation U", "validation S", "validation H", "test H (no points)")
        if answer is None:
            return dict.fromkeys(columns)
        params = question.start.replace(**answer)
        found, tested = self.assignment.explorer.validate(params), self._tester.evaluate(params)
        scores = (found.unseen, found.seen, found.harmonic, tested.harmonic)
        setting = ". ".join([describe(params), *self._tester.provenance(params).marks])
        return dict(zip(columns, (setting, *(round(score, 1) for score in scores)), strict=True))

    @cached_property
    def _tester(self) -> Explorer:
        """The only explorer of an assignment that has test rows."""
        return Explorer(self.assignment.with_test_rows)

    def page(self) -> bytes:
        """Each question with its key or its written answers, and the files that were left out."""
        title = f"Answers to {self.assignment.title}"
        parts = [f"<h1>{escape(title)}</h1>"]
        for n, question in enumerate(self.assignment.questions, 1):
            parts += [f"<h2>Q{n}. {escape(question.heading)}</h2>", as_html(question.text)]
            if type(question) is not Question:
                parts.append(f"<aside>Marked by bzsl: {escape(question.key)}</aside>")
                continue
            written = [
                (f"{each.name} {each.number}", each.answers.get(question.heading, "(no answer)"))
                for each in self.counted.values()
            ]
            parts.append(_definitions(written))
        if self.left_out:
            parts += ["<h2>Files that were not marked</h2>", _definitions(self.left_out.items())]
        return static_page(title, f"<main>{''.join(parts)}</main>", None)


def _definitions(pairs: Iterable[tuple[str, str]]) -> str:
    """Students' texts under their names, as HTML."""
    items = (f'<dt>{escape(name)}</dt><dd dir="auto">{escape(text)}</dd>' for name, text in pairs)
    return f"<dl>{''.join(items)}</dl>"


def _files(place: Traversable, name: str) -> Iterator[tuple[str, Traversable]]:
    """Each file in a folder or a zip, with its path. Those that a system hides are passed over."""
    if isinstance(place, Path) and place.suffix.lower() == ".zip":
        with suppress(zipfile.BadZipFile, OSError):  # Then it is listed as a damaged file.
            place = zipfile.Path(place)
    if not place.is_dir():
        yield name, place
        return
    for child in sorted(place.iterdir(), key=lambda child: child.name):
        if not child.name.startswith((".", "__MACOSX")):
            yield from _files(child, f"{name}/{child.name}")
