"""A model's answers for a pile: one row an example, and the counts by class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..data.names import listed, mask_of, suggestion, unused
from ..data.pile import Pile
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Ints
from .confidence import top_log_odds
from .edits import NONE_OF_THESE, UNLABELLED, UNLISTED
from .guarantee import Guarantee, check_error_rate, rate_text
from .novelty import is_below_floors, is_like_unlisted
from .predictor import Predictor

_MOSTLY_WRONG = 0.5
_RATIO = 1.5
_FEW_ROWS = 30
_OTHER_MIX = 0.15
_MOST_LISTED = 6
_NEGLIGIBLE = 1e-200


@dataclass(frozen=True, eq=False, repr=False)
class ClassCounts(Record):
    """How many examples of a pile went to each class. Those of its batches add up with `+`."""

    predictor: Predictor
    answers: Ints  # (C,) the examples whose best class it is
    expected: Floats  # (C,) its probability, summed over all examples
    expected_right: Floats  # (C,) the same over its own answers
    n_none: int = 0  # the examples that are "none of these"
    n_accepted: int = 0  # at a guaranteed error rate

    def __add__(self, other: Self) -> Self:
        names = vars(self).keys() - {"predictor"}
        return replace(self, **{name: vars(self)[name] + vars(other)[name] for name in names})

    def to_frame(self) -> pd.DataFrame:
        """One row a class. `confidence` is its answers' mean probability.

        `warning` says why its count should not be trusted, and is "" if nothing speaks against it.
        A model without probabilities gives the numbers of answers alone.
        """
        if not self.predictor.is_calibrated:
            return self.predictor.class_table(answers=self.answers)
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
        warning = np.select(list(reasons.values()), list(reasons), "")
        judged = {"expected": self.expected, "confidence": confidence, "warning": warning}
        return self.predictor.class_table(answers=self.answers, **judged)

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
        doubtful = table["class"][table["warning"] != ""] if "warning" in table else []
        if len(doubtful) and self.answers.sum() >= _FEW_ROWS:
            notices.append(
                f"Do not trust the counts of: {listed([*map(str, doubtful)], _MOST_LISTED)}."
            )
        share = self.unseen_share
        if trust and share is not None and abs(share - trust.unseen_share) > _OTHER_MIX:
            notices.append(
                f"About {share:.0%} of these examples seem to be from unseen classes, and the "
                f"probabilities assume {trust.unseen_share:.0%}. Set the unseen share "
                f"to {share:.2f} to calibrate for them."
            )
        return notices

    def _headline(self) -> str:
        return f"{self.answers.sum():,} answers, in {np.count_nonzero(self.answers)} classes"


@dataclass(frozen=True, eq=False, repr=False)
class Answers(Record):
    """A model's answers: one row an example, in the pile's order and indexed by its ids."""

    top: pd.DataFrame  # class_k, probability_k and group_k for each rank k, then none_of_these
    details: pd.DataFrame  # doubt, none_of_these, labelled, decision (at an error rate), answer
    extra: pd.DataFrame  # the user's own columns
    counts: ClassCounts
    provenance: str
    guarantee: Guarantee | None = None  # at the error rate that was asked for, if any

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
        return [*(self.guarantee.scope if self.guarantee else ()), *self.counts.notices]

    @property
    def unseen_share(self) -> float | None:
        """The estimated share of the pile that is from unseen classes, if it can be estimated."""
        return self.counts.unseen_share

    @property
    def summary(self) -> str:
        """How many examples there are, in all and of each kind."""
        total, accepted = self.counts.answers.sum(), self.counts.n_accepted
        decided = (
            f", {accepted:,} accepted, {total - accepted:,} rejected" if self.guarantee else ""
        )
        return f'{total:,} examples, {self.counts.n_none:,} "{NONE_OF_THESE}"{decided}'

    def _headline(self) -> str:
        return self.summary


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """What a model makes of N rows. A class that is ruled out has logits of −∞."""

    logits: Floats  # (N, C)
    probabilities: Floats  # (N, C)
    best: Ints  # (N,)
    log_odds: Floats  # (N,) that the best class is right; −∞ for "none of these"
    given: Ints  # (N,) the row's own label, or UNLISTED or UNLABELLED
    is_none: Bools


def answers_of(
    predictor: Predictor,
    pile: Pile,
    top_k: int,
    error_rate: float | None = None,
    only: Iterable[Any] | None = None,
) -> Answers:
    """Classify a pile. At an error rate that is guaranteed, each answer is accepted or rejected."""
    if not isinstance(top_k, int | np.integer) or top_k < 1:
        raise InputError(f"top-k is {top_k}. Use at least 1.")
    allowed = allowed_classes(predictor, only)
    guarantee = guarantee_at(predictor, error_rate, bool(allowed.all()))
    rows, each = scored_rows(predictor, pile, allowed), np.arange(len(pile))

    top: dict[str, Any] = {}
    labels, groups = predictor.classes.to_numpy(), np.where(predictor.seen, "seen", "unseen")
    for rank, classes in enumerate(predictor.ranked(rows.logits).T[: min(top_k, allowed.sum())], 1):
        top[f"class_{rank}"] = labels[classes]
        if predictor.is_calibrated:
            top[f"probability_{rank}"] = rows.probabilities[each, classes]
        top[f"group_{rank}"] = groups[classes]
    top["none_of_these"] = rows.is_none

    claimed, names = rows.probabilities[each, rows.best], np.array(predictor.class_names, object)
    details = {"doubt": 1 - claimed, "none_of_these": rows.is_none}
    details["labelled"], words = rows.given != UNLABELLED, names[rows.best]
    if guarantee:
        is_accepted = accepted(predictor, pile, rows, guarantee) | (rows.given >= 0)
        details["decision"], words[~is_accepted] = np.where(is_accepted, "accept", "reject"), ""
    words[rows.is_none] = NONE_OF_THESE
    words[rows.given >= 0] = names[rows.given[rows.given >= 0]]
    counts = ClassCounts(
        predictor,
        np.bincount(rows.best, minlength=len(names)),
        rows.probabilities.sum(axis=0),
        np.bincount(rows.best, claimed, len(names)).astype(np.float64),
        int(rows.is_none.sum()),
        int(is_accepted.sum()) if guarantee else 0,
    )
    return Answers(
        pd.DataFrame(top, index=pile.ids),
        pd.DataFrame(details | {"answer": words}, index=pile.ids),
        pile.extra,
        counts,
        f"{predictor.provenance} {guarantee.verdict}" if guarantee else predictor.provenance,
        guarantee,
    )


def allowed_classes(predictor: Predictor, only: Iterable[Any] | None) -> Bools:
    """(C,): the classes that `only` names, or all if it is None."""
    if only is None:
        return np.ones(len(predictor.classes), dtype=bool)
    names = [only] if isinstance(only, str) else list(map(str, only))
    if not (allowed := mask_of(names, predictor.class_names)).any():
        raise InputError("The list of possible classes is empty. Name at least one.")
    return allowed


def scored_rows(predictor: Predictor, pile: Pile, allowed: Bools | None = None) -> ScoredRows:
    """Score a pile against all classes, or against the (C,) allowed ones."""
    allowed = allowed_classes(predictor, None) if allowed is None else allowed
    logits, shots = predictor.logits(predictor.scores(pile.features)), predictor.shots
    probabilities = predictor.probabilities(logits)
    if not allowed.all():
        logits = np.where(allowed, logits, -np.inf)
        totals = probabilities[:, allowed].sum(axis=1, keepdims=True)
        # Where the whole list is too unlikely for a float, the logits still have the proportions.
        probabilities = np.divide(
            probabilities * allowed, totals, softmax(logits, axis=1), where=totals > _NEGLIGIBLE
        )
    best, given = predictor.best(logits), predictor.labels_of(pile)
    is_none = np.zeros(len(pile), dtype=bool)
    if predictor.novelty:
        is_none |= predictor.novelty.flags(predictor.directions, pile.features, allowed)
    if shots and UNLISTED in shots.classes:
        is_none |= is_like_unlisted(predictor.directions, shots, pile.features)
    is_none = np.where(given == UNLABELLED, is_none, given == UNLISTED)
    log_odds = top_log_odds(logits, most=np.inf)
    if predictor.trust is not None:
        log_odds = predictor.trust.shifted(log_odds, ~predictor.seen[best])
    log_odds[is_none] = -np.inf
    return ScoredRows(logits, probabilities, best, log_odds, given, is_none)


def accepted(predictor: Predictor, pile: Pile, rows: ScoredRows, guarantee: Guarantee) -> Bools:
    """(N,): the answers that are sure enough for a guarantee that holds."""
    is_sure = rows.log_odds > guarantee.thresholds[guarantee.step_for(guarantee.error_rate)]
    if guarantee.floors:
        own, unadapted = (each.scores(pile.features) for each in (predictor, predictor.unadapted))
        is_sure &= ~is_below_floors(guarantee.floors, own, unadapted, predictor.seen)
    return is_sure


def guarantee_at(
    predictor: Predictor, error_rate: float | None, has_all_classes: bool = True
) -> Guarantee | None:
    """The model's guarantee at a rate, or None for no rate. A rate that has none is refused."""
    if error_rate is None:
        return None
    check_error_rate(error_rate)
    guarantee = predictor.guarantee and replace(predictor.guarantee, error_rate=float(error_rate))
    if guarantee is None:
        has_ended = any(isinstance(edit, Guarantee) for edit in predictor.edits)
        why = "An edit has ended this model's guarantee" if has_ended else "This model has none"
        raise InputError(
            f"An error rate of {rate_text(error_rate)} needs a guarantee. {why}. Label a random "
            "sample from `bzsl guarantee MODEL FILE --draw 300`, and give it to `bzsl guarantee "
            "--error-rate`; in Python, see `draw` and `guarantee`."
        )
    if not has_all_classes:
        raise InputError(
            "The guarantee is for answers among all the classes. Leave out the list of classes, or "
            "the error rate."
        )
    if not guarantee.holds:
        raise InputError(guarantee.verdict)
    return guarantee
