"""A model's answers for a pile: one row an example, and the counts by class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.names import listed, suggestion, unused
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints
from .confidence import top_log_odds
from .edits import Adaptation
from .novelty import is_novel
from .pile import Pile
from .predictor import Predictor

_MOSTLY_WRONG = 0.5
_RATIO = 1.5
_FEW_ROWS = 30
_OTHER_MIX = 0.15
_MOST_LISTED = 6
NONE_OF_THESE = "none of these"


@dataclass(frozen=True, eq=False, repr=False)
class ClassCounts:
    """Sums over a pile, so those of its batches add up with `+`."""

    predictor: Predictor
    answers: Ints  # (C,) the examples whose best class it is
    expected: Floats  # (C,) its probability, summed over all examples
    expected_right: Floats  # (C,) the same over its own answers

    def __add__(self, other: Self) -> Self:
        """The counts of two batches together."""
        return replace(
            self,
            answers=self.answers + other.answers,
            expected=self.expected + other.expected,
            expected_right=self.expected_right + other.expected_right,
        )

    def to_frame(self) -> pd.DataFrame:
        """One row a class. `confidence` is its answers' mean probability.

        `warning` says why its count should not be trusted, and is "" if nothing speaks against it.
        """
        unknown = np.full(len(self.answers), np.nan)
        confidence = np.divide(self.expected_right, self.answers, unknown, where=self.answers > 0)
        # A gap within two standard deviations of a Poisson count may be chance.
        gap = self.answers - self.expected
        is_large = np.abs(gap) > 2 * np.sqrt(np.maximum(self.expected, 1))
        reasons = {
            "probably too high": is_large & (self.answers > _RATIO * self.expected),
            "probably too low": is_large & (self.expected > _RATIO * self.answers),
            "most answers probably wrong": confidence < _MOSTLY_WRONG,
        }
        return pd.DataFrame(
            {
                "class": self.predictor.classes,
                "group": np.where(self.predictor.seen, "seen", "unseen"),
                "answers": self.answers,
                "expected": self.expected,
                "confidence": confidence,
                "warning": np.select(list(reasons.values()), list(reasons), ""),
            }
        )

    @property
    def unseen_share(self) -> float | None:
        """The estimated share of the pile that is from unseen classes, if it can be estimated."""
        trust, total = self.predictor.trust, self.answers.sum()
        if trust is None or total < _FEW_ROWS or self.predictor.seen.all():
            return None
        return trust.estimated_unseen_share(self.answers[~self.predictor.seen].sum() / total)

    @property
    def notices(self) -> list[str]:
        """What to know before counting the answers, or relying on their probabilities."""
        notices, table, trust = [], self.to_frame(), self.predictor.trust
        doubtful = table["class"][table["warning"] != ""].map(str).tolist()
        if doubtful and self.answers.sum() >= _FEW_ROWS:
            notices.append(f"Do not trust the counts of: {listed(doubtful, _MOST_LISTED)}.")
        share = self.unseen_share
        if trust and share is not None and abs(share - trust.unseen_share) > _OTHER_MIX:
            notices.append(
                f"About {share:.0%} of these examples seem to be from unseen classes, and the "
                f"probabilities and error rates assume {trust.unseen_share:.0%}. Set the unseen "
                f"share to {share:.2f} to calibrate for them."
            )
        return notices


def count_answers(predictor: Predictor, best: Ints, probabilities: Floats) -> ClassCounts:
    """From each row's (N,) best class and its (N, C) probabilities."""
    n_classes, top = probabilities.shape[1], probabilities[np.arange(len(best)), best]
    return ClassCounts(
        predictor,
        np.bincount(best, minlength=n_classes),
        probabilities.sum(axis=0),
        np.bincount(best, top, n_classes).astype(np.float64),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Answers:
    """One row an example, in the pile's order and indexed by its ids."""

    top: pd.DataFrame  # class_k, probability_k and group_k for each rank k, then far_from_all
    details: pd.DataFrame  # doubt, none_of_these, labelled, decision (at an error rate), answer
    extra: pd.DataFrame  # the user's own columns
    counts: ClassCounts
    provenance: str

    def to_frame(self, keep: bool | Sequence[str] = False, details: bool = True) -> pd.DataFrame:
        """The top classes and the details, after all the user's columns or those named in `keep`.

        A column of the user's whose name is taken gets a number, as in "answer (2)".
        """
        ours = [self.top, self.details] if details else [self.top]
        names = [keep] if isinstance(keep, str) else keep
        if isinstance(names, bool):
            names = list(self.extra) if names else []
        taken = {"id", "provenance", *self.top, *self.details}
        columns: dict[str, Any] = {}
        for name in names:
            if name not in self.extra:
                close = suggestion(name, list(map(str, self.extra)))
                raise InputError(
                    f"There is no column {name!r} to keep, beside the features.{close}"
                )
            columns[unused(name, taken | set(columns))] = self.extra[name].array
        for table in ours:
            columns |= {name: table[name].array for name in table}
        return pd.DataFrame(columns, index=self.top.index)

    @property
    def notices(self) -> list[str]:
        """What to know before counting the answers, or relying on their probabilities."""
        return self.counts.notices

    @property
    def unseen_share(self) -> float | None:
        """The estimated share of the pile that is from unseen classes, if it can be estimated."""
        return self.counts.unseen_share


def answers_of(
    predictor: Predictor, pile: Pile, top_k: int, error_rate: float | None = None
) -> Answers:
    """Classify a pile. With an error rate, each answer is accepted, shortlisted or rejected."""
    if not isinstance(top_k, int | np.integer) or top_k < 1:
        raise InputError(f"top-k is {top_k}. Use at least 1.")
    scores = predictor.scores(pile.features)
    logits = predictor.logits(scores)
    probabilities = predictor.probabilities(logits)
    ranked = np.argsort(-logits, axis=1, kind="stable")

    top: dict[str, Any] = {}
    labels, groups = predictor.classes.to_numpy(), np.where(predictor.seen, "seen", "unseen")
    for rank, classes in enumerate(ranked.T[:top_k], 1):
        top[f"class_{rank}"] = labels[classes]
        top[f"probability_{rank}"] = probabilities[np.arange(len(pile)), classes]
        top[f"group_{rank}"] = groups[classes]
    bar = -np.inf if predictor.far_below is None else predictor.far_below
    top["far_from_all"] = scores.max(axis=1) < bar

    given = predictor.labels_of(pile.features)
    is_none = (top["far_from_all"] | _is_novel(predictor, pile, scores)) & (given < 0)
    lengths = _list_lengths(predictor, logits, error_rate)
    lengths[is_none], lengths[given >= 0] = 0, 1
    details = {"doubt": 1 - top["probability_1"], "none_of_these": is_none, "labelled": given >= 0}
    if error_rate is not None:
        details["decision"] = np.select(
            [lengths == 1, lengths > 1], ["accept", "shortlist"], "reject"
        )
    details["answer"] = _in_words(predictor.class_names, ranked, lengths, given, is_none)
    return Answers(
        pd.DataFrame(top, index=pile.ids),
        pd.DataFrame(details, index=pile.ids),
        pile.extra,
        count_answers(predictor, ranked[:, 0], probabilities),
        predictor.provenance,
    )


def _is_novel(predictor: Predictor, pile: Pile, scores: Floats) -> Bools:
    """(N,). Adapting draws unseen classes toward unlisted rows too, so it is left out here."""
    if predictor.is_adapted and any(predictor.novelty):
        others = tuple(edit for edit in predictor.edits if not isinstance(edit, Adaptation))
        scores = replace(predictor, edits=others).scores(pile.features)
    return is_novel(predictor.novelty, scores, predictor.seen)


def _list_lengths(predictor: Predictor, logits: Floats, error_rate: float | None) -> Ints:
    """(N,): how many classes each answer names. Without an error rate it is always one."""
    if error_rate is None:
        return np.ones(len(logits), dtype=np.intp)
    if predictor.trust is None:
        raise InputError(
            "This model holds no validation figures, so it cannot keep to an error rate. Fit and "
            "save it again, calibrated on data with at least three seen classes."
        )
    answered_unseen = ~predictor.seen[logits.argmax(axis=1)]
    lengths = predictor.trust.list_lengths(top_log_odds(logits), answered_unseen, error_rate)
    # A list of every class says nothing.
    return np.where(lengths < logits.shape[1], lengths, 0)


def _in_words(
    names: Sequence[str], ranked: Ints, lengths: Ints, given: Ints, is_none: Bools
) -> np.ndarray:
    """(N,) texts: the label given, or the classes on the list, or NONE_OF_THESE, or ""."""
    labels = np.array(names, dtype=object)
    words = np.where(lengths > 0, labels[ranked[:, 0]], "")
    for rank in range(1, lengths.max(initial=0)):
        longer = lengths > rank
        words[longer] += " | " + labels[ranked[longer, rank]]
    words[is_none] = NONE_OF_THESE
    return np.where(given >= 0, labels[given], words)
