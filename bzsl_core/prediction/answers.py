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
from .guarantee import CONFIDENCE, Guarantee, rate_text
from .novelty import is_like_unlisted, is_novel
from .predictor import Predictor
from .trust import check_error_rate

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
        # A model that started from names has no calibrated probabilities to judge counts by.
        if doubtful and self.answers.sum() >= _FEW_ROWS and self.predictor.pile is None:
            notices.append(f"Do not trust the counts of: {listed(doubtful, _MOST_LISTED)}.")
        share = self.unseen_share
        if trust and share is not None and abs(share - trust.unseen_share) > _OTHER_MIX:
            notices.append(
                f"About {share:.0%} of these examples seem to be from unseen classes, and the "
                f"probabilities and error rates assume {trust.unseen_share:.0%}. Set the unseen "
                f"share to {share:.2f} to calibrate for them."
            )
        return notices

    def _headline(self) -> str:
        return f"{self.answers.sum():,} answers, in {np.count_nonzero(self.answers)} classes"


def count_answers(predictor: Predictor, best: Ints, probabilities: Floats) -> ClassCounts:
    """The counts from each row's (N,) best class and its (N, C) probabilities."""
    n_classes, top = probabilities.shape[1], probabilities[np.arange(len(best)), best]
    return ClassCounts(
        predictor,
        np.bincount(best, minlength=n_classes),
        probabilities.sum(axis=0),
        np.bincount(best, top, n_classes).astype(np.float64),
    )


@dataclass(frozen=True, eq=False)
class Acceptance:
    """The answers accepted at an error rate, and what stands behind that rate.

    Those of a pile's batches add up with `+`.
    """

    error_rate: float
    guarantee: Guarantee | None  # None if the rate is only estimated, on validation
    accepted: Ints  # (2,) answers of seen classes, and of unseen ones
    doubt: Floats  # (2,) their summed probabilities of being wrong

    def __add__(self, other: Self) -> Self:
        """Two batches together."""
        return replace(
            self, accepted=self.accepted + other.accepted, doubt=self.doubt + other.doubt
        )

    @property
    def basis(self) -> str:
        """How the rate is known: "guaranteed" or "estimated"."""
        return "guaranteed" if self.guarantee else "estimated"

    @property
    def notices(self) -> list[str]:
        """The rate and its basis, with the error of unseen answers beside the overall one."""
        rate, guarantee = rate_text(self.error_rate), self.guarantee
        wrong: Floats | Ints
        if guarantee:
            step = guarantee.step_for(self.error_rate)
            basis = (
                f"guaranteed with {CONFIDENCE:.0%} confidence, over all accepted answers, for "
                f"examples like the {guarantee.n_labels:,} that were labelled"
            )
            source, accepted, wrong = (
                "In that sample",
                guarantee.accepted[step],
                guarantee.wrong[step],
            )
        else:
            basis = "estimated on validation, and not guaranteed"
            source, accepted, wrong = "By their probabilities", self.accepted, self.doubt
        text = f"The error rate of {rate} is {basis}."
        if not accepted.any():
            return [text]
        text += f" {source}, {wrong.sum() / accepted.sum():.1%} of the accepted answers are wrong"
        if not accepted.all():
            return [f"{text}."]
        notices = [f"{text}, and {wrong[1] / accepted[1]:.1%} of those of unseen classes."]
        if wrong[1] > self.error_rate * accepted[1]:
            notices.append(f"Expect more than {rate} errors among the answers of unseen classes.")
        return notices


@dataclass(frozen=True, eq=False, repr=False)
class Answers(Record):
    """A model's answers: one row an example, in the pile's order and indexed by its ids."""

    top: pd.DataFrame  # class_k, probability_k and group_k for each rank k, then far_from_all
    details: pd.DataFrame  # doubt, none_of_these, labelled, decision (at an error rate), answer
    extra: pd.DataFrame  # the user's own columns
    counts: ClassCounts
    provenance: str
    acceptance: Acceptance | None = None  # at an error rate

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
        return [*(self.acceptance.notices if self.acceptance else ()), *self.counts.notices]

    @property
    def unseen_share(self) -> float | None:
        """The estimated share of the pile that is from unseen classes, if it can be estimated."""
        return self.counts.unseen_share

    def _headline(self) -> str:
        text = (
            f'{len(self.top):,} examples, {self.details["none_of_these"].sum():,} "none of these"'
        )
        if self.acceptance is None:
            return text
        rate, basis = rate_text(self.acceptance.error_rate), self.acceptance.basis
        accepted = (self.details["decision"] == "accept").sum()
        return f"{text}, {accepted:,} accepted at {rate} errors ({basis})"


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """What a model makes of N rows. A class that is ruled out has logits of −∞."""

    logits: Floats  # (N, C)
    probabilities: Floats  # (N, C)
    best: Ints  # (N,)
    log_odds: Floats  # (N,) that the best class is right; −∞ for "none of these"
    given: Ints  # (N,) the row's own label, or UNLISTED or UNLABELLED
    is_far: Bools
    is_none: Bools
    n_classes: int  # those that are not ruled out


def answers_of(
    predictor: Predictor,
    pile: Pile,
    top_k: int,
    error_rate: float | None = None,
    only: Iterable[Any] | None = None,
) -> Answers:
    """Classify a pile. With an error rate, each answer is accepted, shortlisted or rejected."""
    if not isinstance(top_k, int | np.integer) or top_k < 1:
        raise InputError(f"top-k is {top_k}. Use at least 1.")
    rows = scored_rows(predictor, pile.features, only)
    ranked = np.argsort(-rows.logits, axis=1, kind="stable")[:, : rows.n_classes]

    top: dict[str, Any] = {}
    labels, groups = predictor.classes.to_numpy(), np.where(predictor.seen, "seen", "unseen")
    for rank, classes in enumerate(ranked.T[:top_k], 1):
        top[f"class_{rank}"] = labels[classes]
        top[f"probability_{rank}"] = rows.probabilities[np.arange(len(pile)), classes]
        top[f"group_{rank}"] = groups[classes]
    top["far_from_all"] = rows.is_far

    details = {
        "doubt": 1 - top["probability_1"],
        "none_of_these": rows.is_none,
        "labelled": rows.given != UNLABELLED,
    }
    lengths: Ints = np.ones(len(pile), dtype=np.intp)
    acceptance = None
    if error_rate is not None:
        lengths, acceptance = decisions(predictor, rows, error_rate)
        details["decision"] = np.select(
            [lengths == 1, lengths > 1], ["accept", "shortlist"], "reject"
        )
    details["answer"] = _in_words(predictor.class_names, ranked, lengths, rows)
    return Answers(
        pd.DataFrame(top, index=pile.ids),
        pd.DataFrame(details, index=pile.ids),
        pile.extra,
        count_answers(predictor, rows.best, rows.probabilities),
        predictor.provenance,
        acceptance,
    )


def allowed_classes(predictor: Predictor, only: Iterable[Any] | None) -> Bools:
    """(C,): the classes that `only` names, or all if it is None."""
    if only is None:
        return np.ones(len(predictor.classes), dtype=bool)
    names = [only] if isinstance(only, str) else list(map(str, only))
    if not (allowed := mask_of(names, predictor.class_names)).any():
        raise InputError("The list of possible classes is empty. Name at least one.")
    return allowed


def scored_rows(
    predictor: Predictor, features: Floats, only: Iterable[Any] | None = None
) -> ScoredRows:
    """Score (N, F) rows against all classes, or against those that `only` names."""
    allowed, scores = allowed_classes(predictor, only), predictor.scores(features)
    logits = predictor.logits(scores)
    probabilities = predictor.probabilities(logits)
    if not allowed.all():
        scores, logits = np.where(allowed, scores, -np.inf), np.where(allowed, logits, -np.inf)
        totals = probabilities[:, allowed].sum(axis=1, keepdims=True)
        # Where the whole list is too unlikely for a float, the logits still have the proportions.
        probabilities = np.divide(
            probabilities * allowed, totals, softmax(logits, axis=1), where=totals > _NEGLIGIBLE
        )
    best, given = logits.argmax(axis=1), predictor.labels_of(features)
    is_far = scores.max(axis=1) < (-np.inf if predictor.far_below is None else predictor.far_below)
    is_none = is_far | _is_unlisted(predictor, features, scores, allowed)
    is_none = np.where(given == UNLABELLED, is_none, given == UNLISTED)
    log_odds = top_log_odds(logits, most=np.inf)
    if predictor.trust is not None:
        log_odds = predictor.trust.shifted(log_odds, ~predictor.seen[best])
    log_odds[is_none] = -np.inf
    return ScoredRows(
        logits, probabilities, best, log_odds, given, is_far, is_none, int(allowed.sum())
    )


def _is_unlisted(predictor: Predictor, features: Floats, scores: Floats, allowed: Bools) -> Bools:
    """(N,): "none of these" by the validation's rules, or by likeness to rows so labelled."""
    is_unlisted, shots = np.zeros(len(features), dtype=bool), predictor.shots
    if any(predictor.novelty):
        if predictor.is_adapted:
            scores = np.where(allowed, predictor.unadapted.scores(features), -np.inf)
        fits = np.where(allowed, predictor.directions.fits(features), -np.inf)
        is_unlisted |= is_novel(predictor.novelty, scores, fits, predictor.seen)
    if shots and UNLISTED in shots.classes:
        is_unlisted |= is_like_unlisted(predictor.directions, shots, features)
    return is_unlisted


def decisions(predictor: Predictor, rows: ScoredRows, error_rate: float) -> tuple[Ints, Acceptance]:
    """(N,) how many classes each answer names, where 1 accepts it and 0 rejects it; and the basis.

    The model's guarantee is used if it covers the rate, and else the estimate from validation.
    """
    check_error_rate(error_rate)
    answered_unseen, guarantee = ~predictor.seen[rows.best], predictor.guarantee
    has_all_classes = rows.n_classes == len(predictor.classes)
    step = guarantee.step_for(error_rate) if guarantee and has_all_classes else None
    if guarantee and step is not None:
        lengths = (rows.log_odds > guarantee.thresholds[step]).astype(np.intp)
    elif predictor.trust is not None:
        guarantee = None
        lengths = predictor.trust.list_lengths(
            top_log_odds(rows.logits), answered_unseen, error_rate
        )
        # A shortlist of every class says nothing.
        lengths[(lengths >= max(rows.n_classes, 2)) | rows.is_none] = 0
    else:
        raise InputError(_why_no_rate(predictor, error_rate, has_all_classes))
    counted = (lengths == 1) & (rows.given == UNLABELLED)
    groups, doubt = answered_unseen[counted], 1 - rows.probabilities[counted].max(axis=1)
    acceptance = Acceptance(
        float(error_rate),
        guarantee,
        np.bincount(groups, minlength=2),
        np.bincount(groups, doubt, 2).astype(np.float64),
    )
    return np.where(rows.given >= 0, 1, lengths), acceptance


def _why_no_rate(predictor: Predictor, error_rate: float, has_all_classes: bool) -> str:
    """The message for an error rate that is neither guaranteed nor can be estimated."""
    if predictor.guarantee:
        rate = rate_text(predictor.guarantee.error_rate)
        return (
            f"This model's guarantee is for {rate} errors over all its classes, and it has no "
            "validation figures to estimate anything else by. "
            + ("Use that rate." if has_all_classes else "Leave out the list of classes.")
        )
    ended = any(isinstance(edit, Guarantee) for edit in predictor.edits)
    refit = " Or fit and save it again, calibrated on data with at least three seen classes."
    return (
        f"This model cannot keep to an error rate of {rate_text(error_rate)}: it holds no "
        f"validation figures, and {'an edit has ended its' if ended else 'no'} guarantee. Label a "
        f"random sample, and guarantee the rate with it.{refit if predictor.pile is None else ''}"
    )


def _in_words(names: Sequence[str], ranked: Ints, lengths: Ints, rows: ScoredRows) -> np.ndarray:
    """(N,) texts: the label given, or the classes on the list, or NONE_OF_THESE, or ""."""
    labels = np.array(names, dtype=object)
    words = np.where(lengths > 0, labels[ranked[:, 0]], "")
    for rank in range(1, lengths.max(initial=0)):
        longer = lengths > rank
        words[longer] += " | " + labels[ranked[longer, rank]]
    words[rows.is_none] = NONE_OF_THESE
    words[rows.given >= 0] = labels[rows.given[rows.given >= 0]]
    return words
