"""The four kinds of question, and how bzsl checks an answer to each on validation."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Explorer, InputError, Params
from bzsl_core.metrics import Result, by_letter
from bzsl_core.params import PARAMETERS

from ..lessons.controls import Slider
from ..viewer.handout import setting_named
from ..viewer.overview import class_named

_COMPARISONS = {
    **dict.fromkeys(("above", ">"), operator.gt),
    **dict.fromkeys(("below", "<"), operator.lt),
    **dict.fromkeys(("at least", ">=", "≥"), operator.ge),
    **dict.fromkeys(("at most", "<=", "≤"), operator.le),
}
_BOUND = re.compile(rf"([usha]) ?({'|'.join(_COMPARISONS)}) ?(\d+(?:\.\d+)?) ?%?")


@dataclass(frozen=True)
class Question:
    """A question with a written answer, which the lecturer marks. Other kinds extend it."""

    heading: str
    text: str  # Markdown
    points: float
    start: Params  # where its sliders start, and where the other settings stay
    sliders: Sequence[Slider]

    def accepts(self, answer: Any) -> bool:
        """Whether the page could have given this answer."""
        return isinstance(answer, str)

    def score(self, answer: Any, explorer: Explorer) -> float | None:
        """The points that an answer earns, or None if a person must say."""
        return None

    @property
    def key(self) -> str:
        """The right answer in words, for the lecturer."""
        return "A written answer"


@dataclass(frozen=True)
class Goal(Question):
    """Asks for a setting whose validation scores meet some bounds. An answer maps the sliders."""

    bounds: Sequence[tuple[str, str, float]]  # such as ("U", "above", 40)

    def accepts(self, answer: Any) -> bool:
        """Only the question's own sliders, each at one of its stops."""
        stops = {slider.key: slider.stops for slider in self.sliders}
        return isinstance(answer, dict) and all(v in stops.get(k, ()) for k, v in answer.items())

    def score(self, answer: Mapping[str, float], explorer: Explorer) -> float:
        return self.points * self.is_met(explorer.validate(self.start.replace(**answer)))

    def is_met(self, result: Result) -> bool:
        """Scores are compared as the student saw them, to one decimal."""
        scores = by_letter(result)
        return all(
            _COMPARISONS[word](round(scores[letter], 1), bound)
            for letter, word, bound in self.bounds
        )

    @property
    def key(self) -> str:
        return " and ".join(f"{letter} {word} {bound:g}" for letter, word, bound in self.bounds)


@dataclass(frozen=True)
class ClassQuestion(Question):
    """Asks for the name of a class."""

    right: Sequence[str]  # several, if they tie

    def score(self, answer: str, explorer: Explorer) -> float:
        return self.points * (answer in self.right)

    @property
    def key(self) -> str:
        return " or ".join(self.right)


@dataclass(frozen=True)
class NumberQuestion(Question):
    """Asks for a number, in percent."""

    right: float
    within: float

    def accepts(self, answer: Any) -> bool:
        return isinstance(answer, int | float)

    def score(self, answer: float, explorer: Explorer) -> float:
        return self.points * (round(abs(answer - round(self.right, 1)), 6) <= self.within)

    @property
    def key(self) -> str:
        return f"{self.right:.1f} ± {self.within:g}"


def read_bounds(text: str) -> list[tuple[str, str, float]]:
    """The bounds in a goal such as "U above 40 with S above 60"."""
    parts = re.split(r",? (?:and|with) |, ?", text.lower())
    found = [match for part in parts if (match := _BOUND.fullmatch(part))]
    if len(found) < len(parts):
        raise InputError(f"Cannot read the goal {text!r}. Write it as: U above 40, S at least 60.")
    return [(match[1].upper(), match[2], float(match[3])) for match in found]


def right_classes(asked: str, explorer: Explorer, params: Params) -> list[str]:
    """The classes that "worst" or "rival of NAME" comes to."""
    shares = _answer_shares(explorer, params)
    if asked.lower() == "worst":
        accuracy = pd.Series({name: shares.loc[name, name] for name in shares.index})
        return accuracy.index[accuracy == accuracy.min()].tolist()
    if match := re.fullmatch("rival of (.+)", asked, re.IGNORECASE):
        name = _acting_unseen(match[1], explorer, shares)
        wrong = shares.loc[name].drop(name)
        if not wrong.any():
            raise InputError(f"Every row of {name} is right at this setting, so it has no rival.")
        return wrong.index[wrong == wrong.max()].tolist()
    raise InputError(f"Cannot check the class {asked!r}. Use: worst, or rival of NAME.")


def right_number(asked: str, explorer: Explorer, params: Params) -> float:
    """The number that a score's letter, "accuracy of NAME" or "range of H along s" comes to."""
    if asked.upper() in ("U", "S", "H", "A"):
        return by_letter(explorer.validate(params))[asked.upper()]
    if match := re.fullmatch("range of ([USH]) along (.+)", asked, re.IGNORECASE):
        curve = explorer.sweep(params, setting_named(match[2], PARAMETERS), rows="validation")
        return float(np.ptp([by_letter(result)[match[1].upper()] for result in curve.results]))
    if match := re.fullmatch("accuracy of (.+)", asked, re.IGNORECASE):
        shares = _answer_shares(explorer, params)
        name = _acting_unseen(match[1], explorer, shares)
        return float(shares.loc[name, name])
    raise InputError(
        f"Cannot check the number {asked!r}. Use: U, S, H, A, accuracy of NAME, or range of H "
        "along SLIDER."
    )


def _answer_shares(explorer: Explorer, params: Params) -> pd.DataFrame:
    """For each class that acts as unseen, the percentage of its rows that each class takes."""
    names, shares = explorer.task("validation").folds[0].data.class_names, {}
    for fold in explorer.predictions(params, "validation").folds:
        for c in np.flatnonzero(~fold.seen):
            answers = fold.predicted[fold.labels == c]
            shares[names[c]] = 100 * np.bincount(answers, minlength=len(names)) / len(answers)
    return pd.DataFrame.from_dict(shares, "index", columns=names)


def _acting_unseen(given: str, explorer: Explorer, shares: pd.DataFrame) -> str:
    """A class's name as the data spells it. Students must be able to see its rows."""
    name = class_named(explorer.data, given)
    if name not in shares.index:
        raise InputError(
            f"{name} does not act as unseen on validation, as {', '.join(shares.index)} do. Ask "
            "about one of those, or name it under `validation:` in the first block."
        )
    return name
