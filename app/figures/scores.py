"""The strip of U, S, H and A, with the marks that qualify them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from bzsl_core import Explorer, Params
from bzsl_core.families import effective, family_of
from bzsl_core.metrics import Result, by_letter

from ..export.tables import score_text
from .chart import HARMONIC, NEUTRAL, SEEN, UNSEEN

#: What the paper does not have, by the setting that turns it on.
_EXTENSIONS = {
    "prototype_weight": "prototypes",
    "shared_weight": "shared space",
    "unseen_bias": "unseen bias",
    "feature_transform": "transform",
    "adapt_steps": "unlabelled rows",
}
#: The paper's names of its models, in the field's words.
_MODEL_NAMES = {
    "UBZSL": "Full covariance",
    "CBZSL": "Diagonal covariance",
    "Tied": "Tied covariance",
}
#: Marks that make a result unfit to compare with a paper's. The others only describe it.
_WARNINGS = ("Not strictly zero-shot", "Transductive", "What-if")


class Mark(NamedTuple):
    """A badge beside the scores."""

    words: str
    tone: str  # "plain", "note" or "warning"


@dataclass(frozen=True)
class Scores:
    """A result and its marks."""

    result: Result
    marks: Sequence[Mark]

    def parts(self) -> list[str]:
        """As JSON: the numbers, as they are and as they are to be written, and the marks."""
        values = list(map(float, by_letter(self.result).values()))
        texts = list(map(score_text, values))
        fields = {"values": values, "texts": texts, "marks": list(map(tuple, self.marks))}
        return [orjson.dumps(fields).decode()]


def score_legend(n_folds: int = 1) -> list[dict[str, str]]:
    """What each score is. On validation, each is a mean over the folds."""
    competing = "The mean over classes, with all competing"
    harmonic = ("high only if both are", "The harmonic mean of U and S")
    if n_folds > 1:
        harmonic = (
            f"mean of {n_folds} folds' H",
            f"The mean over {n_folds} folds of each fold's harmonic mean of U and S, so it can be "
            "lower than that of the U and S shown",
        )
    scores = (
        ("U", UNSEEN, "% right on unseen classes", competing),
        ("S", SEEN, "% right on seen classes", competing),
        ("H", HARMONIC, *harmonic),
        ("A", NEUTRAL, "% of all rows", "The share of all rows that are right"),
    )
    fields = ("letter", "color", "meaning", "detail")
    return [dict(zip(fields, score, strict=True)) for score in scores]


def without_acronym(label: str) -> str:
    """A model's label, with words in place of the paper's acronym at its start."""
    return re.sub(r"^\w+", lambda word: _MODEL_NAMES.get(word[0], word[0]), label)


def as_marks(marks: Sequence[str]) -> list[Mark]:
    """A provenance's `marks`, each with its tone."""
    return [Mark(words, "warning" if words in _WARNINGS else "note") for words in marks]


def marks_of(explorer: Explorer, params: Params, rows: str) -> list[Mark]:
    """The model and the rows, and all that sets this result apart from one of the paper's."""
    marks = [Mark(f"{without_acronym(family_of(params).label)}, {rows} rows", "plain")]
    marks += as_marks(explorer.provenance(params).marks)
    ours = ["tied covariance"] if params.covariance_type == "tied" else []
    ours += [words for name, words in _EXTENSIONS.items() if getattr(effective(params), name)]
    if ours:
        marks.append(Mark(f"Our extension: {', '.join(ours)}", "note"))
    return marks
