"""The answer "none of these": telling a row of an unlisted class from one of a listed class.

An unseen class already lies far from every mean, so no one measure serves all data. Each is tried
on validation, for seen and for unseen answers apart. There a row of an unseen class is scored
twice: as a known row, and with its own class withheld, as an unlisted one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..calibration import LabelledScores
from ..support.types import Bools, Floats, Ints
from .confidence import class_balance, group_weights

#: How well a row fits: its best score, and that less its mean score, and less its second best.
MEASURES = ("best score", "lead over the mean", "lead over the runner-up")
#: The share of known rows that a rule gives up.
LOST = 0.1
_STANDARD_ERRORS = 2.0
_FEWEST_CLASSES = 3


@dataclass(frozen=True)
class NoveltyRule:
    """The rule for one group of answers, and how it did on validation."""

    measure: str  # one of MEASURES
    below: float  # a row whose measure is lower is none of these
    auc: float  # the chance that an unlisted row measures lower than a known one
    caught: float  # the share of unlisted rows that it flags, for the loss of LOST
    beats_chance: bool  # a rule that does not is never applied


#: For seen answers, then for unseen answers. None where validation gave no such answers.
NoveltyRules = tuple[NoveltyRule | None, NoveltyRule | None]


@dataclass(frozen=True)
class _Rows:
    """Validation rows, with their measures in units that folds and the final model share."""

    measures: Floats  # (N, 3)
    answered_unseen: Bools
    is_unseen: Bools
    labels: Ints
    balance: Floats


def measures_of(scores: Floats) -> Floats:
    """(N, C) scores, with −∞ for a withheld class → (N, 3) values of MEASURES."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    mean = scores.mean(axis=1, where=np.isfinite(scores), dtype=np.float64)
    return np.column_stack([best, best - mean, best - second])


def is_novel(rules: NoveltyRules, scores: Floats, seen: Bools) -> Bools:
    """(N,): whether the rule for each row's group of answers calls it none of these."""
    measures, answered_unseen = measures_of(scores), ~seen[scores.argmax(axis=1)]
    novel = np.zeros(len(scores), dtype=bool)
    for unseen, rule in zip((False, True), rules, strict=True):
        if rule and rule.beats_chance:
            is_low = measures[:, MEASURES.index(rule.measure)] < rule.below
            novel |= is_low & (answered_unseen == unseen)
    return novel


def fit_rules(
    folds: Sequence[LabelledScores], references: Sequence[Floats], reference: Floats
) -> NoveltyRules:
    """Choose the rules on the validation folds' scores.

    Scores have other units in each fold and in the final model. So each model also gives scores
    of some of its own training rows, the folds' `references` and the final `reference`.
    """
    known, unlisted = [], []
    for fold, own in zip(folds, references, strict=True):
        known.append(_measured(fold.scores, fold.labels, fold.seen, own))
        rows = ~fold.seen[fold.labels]
        withheld = fold.scores[rows]
        withheld[np.arange(len(withheld)), fold.labels[rows]] = -np.inf
        unlisted.append(_measured(withheld, fold.labels[rows], fold.seen, own))
    rows_of_both, units = (_joined(known), _joined(unlisted)), _units(reference)
    return _rule(*rows_of_both, False, units), _rule(*rows_of_both, True, units)


def _units(reference: Floats) -> tuple[Floats, Floats]:
    """Each measure's (3,) mean and deviation over a model's own training rows."""
    measures = measures_of(reference)
    deviation = measures.std(axis=0)
    return measures.mean(axis=0), np.where(deviation > 0, deviation, 1.0)


def _measured(scores: Floats, labels: Ints, seen: Bools, reference: Floats) -> _Rows:
    """One fold's rows."""
    center, unit = _units(reference)
    measures = (measures_of(scores) - center) / unit
    answered_unseen = ~seen[scores.argmax(axis=1)]
    return _Rows(measures, answered_unseen, ~seen[labels], labels, class_balance(labels))


def _joined(folds: Sequence[_Rows]) -> _Rows:
    """The rows of all folds."""
    fields = zip(*(vars(fold).values() for fold in folds), strict=True)
    return _Rows(*map(np.concatenate, fields))


def _rule(
    known: _Rows, unlisted: _Rows, unseen: bool, units: tuple[Floats, Floats]
) -> NoveltyRule | None:
    """The measure with the highest area under the curve, among one group's answers."""
    ours, theirs = known.answered_unseen == unseen, unlisted.answered_unseen == unseen
    if not ours.any() or not theirs.any():
        return None
    weights = group_weights(known.balance, known.is_unseen, 0.5)[ours]
    balance, labels = unlisted.balance[theirs], unlisted.labels[theirs]
    rules = []
    for column, measure in enumerate(MEASURES):
        order = np.argsort(known.measures[ours, column])
        values, others = known.measures[ours, column][order], unlisted.measures[theirs, column]
        shares = np.concatenate([[0], weights[order].cumsum() / weights.sum()])
        # The share of known rows that measure higher than each unlisted row, with ties halved.
        ends = [shares[np.searchsorted(values, others, side)] for side in ("left", "right")]
        higher = 1 - (ends[0] + ends[1]) / 2
        threshold = values[np.searchsorted(shares[1:], LOST)]
        auc = float(np.average(higher, weights=balance))
        caught = float(np.average(others < threshold, weights=balance))
        is_sure = auc - _STANDARD_ERRORS * _standard_error(higher - auc, balance, labels) > 0.5
        below = float(units[0][column] + units[1][column] * threshold)
        rules.append(NoveltyRule(measure, below, auc, caught, is_sure and caught > LOST))
    return max(rules, key=lambda rule: (rule.beats_chance, rule.auc))


def _standard_error(residuals: Floats, weights: Floats, labels: Ints) -> float:
    """Of a weighted mean. Rows of one class err together, so the classes are the samples."""
    by_class = np.bincount(labels, weights * residuals)[np.unique(labels)] / weights.sum()
    if len(by_class) < _FEWEST_CLASSES:
        return np.inf
    return float(np.sqrt(np.square(by_class).sum() * len(by_class) / (len(by_class) - 1)))
