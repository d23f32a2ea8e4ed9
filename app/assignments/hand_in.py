"""The file that a student hands in. It holds their answers and no score."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import orjson

from bzsl_core import InputError
from bzsl_core.data import clipped

from .assignment import Assignment

_FORMAT, _VERSION = "bzsl hand-in", 1


@dataclass(frozen=True)
class HandIn:
    """One student's answers to one assignment."""

    title: str
    assignment: str  # its identity
    name: str
    number: str  # the student's, if the course has them
    time: str  # ISO 8601 in UTC, so that a later one sorts last
    answers: dict[str, Any]  # by the question's heading

    def to_bytes(self) -> bytes:
        """The file's content."""
        fields = {"format": _FORMAT, "version": _VERSION} | asdict(self)
        return orjson.dumps(fields, option=orjson.OPT_INDENT_2)

    @classmethod
    def read(cls, content: bytes, assignment: Assignment) -> Self:
        """The hand-in in a file. An InputError says why it cannot be marked for this assignment."""
        try:
            fields = orjson.loads(content.decode("utf-8-sig"))
        except ValueError:
            fields = None
        match fields:
            case {"format": kind, "version": int(version)} if (
                kind == _FORMAT and version > _VERSION
            ):
                raise InputError("It is from a later bzsl. Upgrade to mark it.")
            case {
                "title": str(title),
                "assignment": str(identity),
                "name": str(name),
                "number": str(number),
                "time": str(time),
                "answers": dict(answers),
            } if name.strip():
                found = cls(title, identity, name.strip(), number.strip(), time, answers)
            case _:
                raise InputError("It is damaged, or is not a hand-in.")
        whose = f"It is by {clipped(name)}, but"
        if title != assignment.title:
            raise InputError(f"{whose} for another assignment, “{clipped(title)}”.")
        if identity != assignment.identity:
            raise InputError(f"{whose} was made on other data or another split.")
        questions = {question.heading: question for question in assignment.questions}
        for heading, answer in answers.items():
            if heading not in questions or not questions[heading].accepts(answer):
                raise InputError(f"{whose} its answer to “{clipped(heading)}” fits no question.")
        return found
