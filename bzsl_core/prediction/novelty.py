"""The answer "none of these": telling a row of an unlisted class from one of a listed class.

A row's fit to class c is a cosine about μ0, the mean of the seen classes' means, in a space where a
typical class is round:

    fit = cos(x − μ0, μ_c − μ0) · √(|x − μ0| / |μ_c − μ0|)

The root, which was chosen on validation, makes up for a class near μ0: as one with a guessed mean
is, it has low cosines even with its own rows. A row is none of these if its best fit is below a
threshold. On validation a row of an unseen class counts twice: as a known row, and with its class
withheld, as an unlisted one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..families.family import Densities
from ..families.registry import effective, family_of
from ..families.scoring import scorer_of
from ..model.space import transformed
from ..model.statistics import ClassStatistics
from ..params import Params
from ..support.types import Bools, Floats, Ints
from .confidence import class_balance, group_weights
from .edits import UNLISTED, Shots

COSINE = "cosine"
#: The share of known rows that the threshold gives up on validation.
LOST = 0.1
#: A row is none of these if this share of its cosine with a row so labelled beats every class.
_TAUGHT_WEIGHT = 0.9
_SHORTEST_LENGTH = 0.25  # of a seen class's, since a class at μ0 must not fit every row
_STANDARD_ERRORS = 2.0
_FEWEST_CLASSES = 3


@dataclass(frozen=True)
class NoveltyRule:
    """The rule for one group of answers, and how it did on validation."""

    measure: str  # COSINE, or in a model of format 2 a key of `_score_measures`
    below: float  # a row whose measure is lower is none of these
    auc: float  # the chance that an unlisted row measures lower than a known one
    caught: float  # the share of unlisted rows that it flags
    beats_chance: bool  # a rule that does not is never applied
    lost: float = 0.1  # the share of known rows that it flags


#: For seen answers, then for unseen answers. None where validation could not set one.
NoveltyRules = tuple[NoveltyRule | None, NoveltyRule | None]


def rounding_scale(statistics: ClassStatistics, params: Params) -> Floats:
    """(D,) Factors that give a typical class unit deviations, where the family knows them."""
    precision = family_of(params).precision
    if precision is None:
        return np.ones(statistics.dimension)
    return np.sqrt(precision(statistics, effective(params)))


@dataclass(frozen=True, eq=False)
class Directions:
    """Rows and classes as directions from μ0, in a space where a typical class is round."""

    statistics: ClassStatistics
    params: Params

    def of(self, features: Floats) -> Floats:
        """(N, F) rows → (N, D) unit vectors."""
        return transformed(self._offsets(self.statistics.space.transform(features)), "l2")

    def fits(self, features: Floats) -> Floats:
        """(N, F) rows → (N, C) fits, by the module's formula."""
        rows = self._offsets(self.statistics.space.transform(features))
        lengths = np.linalg.norm(self._classes, axis=1)
        shortest = _SHORTEST_LENGTH * lengths[self.statistics.neighbors.seen].mean() or 1.0
        ratios = np.linalg.norm(rows, axis=1, keepdims=True) / np.maximum(lengths, shortest)
        return self.class_cosines(transformed(rows, "l2")) * np.sqrt(ratios)

    def class_cosines(self, directions: Floats) -> Floats:
        """(N, D) unit vectors → (N, C) cosines with the classes' means."""
        return directions @ transformed(self._classes, "l2").T

    @cached_property
    def _classes(self) -> Floats:
        """(C, D) The classes' means, from μ0 and rounded."""
        return self._offsets(self.statistics.means if self.means is None else self.means)

    @cached_property
    def means(self) -> Floats | None:
        """(C, D) The classes' means, or None for a baseline, which guesses none."""
        scorer = scorer_of(self.statistics, self.params)
        return scorer.means if isinstance(scorer, Densities) else None

    def _offsets(self, points: Floats) -> Floats:
        """(N, D) points of the model's space, from μ0 and rounded."""
        return (points - self.statistics.global_mean) * rounding_scale(self.statistics, self.params)


def is_novel(rules: NoveltyRules, scores: Floats, fits: Floats, seen: Bools) -> Bools:
    """(N,): whether the rules call each row none of these, from its (N, C) scores and fits."""
    answered_unseen = ~seen[scores.argmax(axis=1)]
    novel = np.zeros(len(scores), dtype=bool)
    for unseen, rule in zip((False, True), rules, strict=True):
        if rule and rule.beats_chance:
            is_cosine = rule.measure == COSINE
            measure = fits.max(axis=1) if is_cosine else _score_measures(scores)[rule.measure]
            novel |= (measure < rule.below) & (answered_unseen == unseen)
    return novel


def _score_measures(scores: Floats) -> dict[str, Floats]:
    """The (N,) measures that models of format 2 chose among. A class left out scores −∞."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    mean = scores.mean(axis=1, where=np.isfinite(scores), dtype=np.float64)
    return {
        "best score": best,
        "lead over the mean": best - mean,
        "lead over the runner-up": best - second,
    }


def is_like_unlisted(directions: Directions, shots: Shots, features: Floats) -> Bools:
    """(N,): whether a row labelled "none of these" is nearer than any class or other label."""
    rows, is_unlisted = directions.of(features), shots.classes == UNLISTED
    cosines = _TAUGHT_WEIGHT * rows @ directions.of(shots.features).T
    listed = np.hstack([directions.class_cosines(rows), cosines[:, ~is_unlisted]])
    return cosines[:, is_unlisted].max(axis=1) > listed.max(axis=1)


@dataclass(frozen=True)
class FoldFits:
    """One validation fold's rows, with their fits in the final model's units."""

    fits: Floats  # (N, C)
    scores: Floats  # (N, C)
    labels: Ints  # (N,)
    seen: Bools  # (C,)

    def rows(self, withheld: bool) -> tuple[Floats, Bools, Bools, Ints, Floats]:
        """Each row's best fit, whether its answer and its class are unseen, label and balance.

        With `withheld`, only the unseen classes' rows, each without its own class.
        """
        is_unseen = ~self.seen[self.labels]
        rows = is_unseen if withheld else np.ones(len(is_unseen), dtype=bool)
        labels = self.labels[rows]
        is_hidden = withheld & (labels[:, None] == np.arange(len(self.seen)))
        best = np.where(is_hidden, -np.inf, self.fits[rows]).max(axis=1)
        answers = np.where(is_hidden, -np.inf, self.scores[rows]).argmax(axis=1)
        return best, ~self.seen[answers], is_unseen[rows], labels, class_balance(labels)


def fit_rules(folds: Sequence[FoldFits], unseen_share: float) -> NoveltyRules:
    """One threshold for all answers, which loses LOST of the known rows.

    Unseen classes hold `unseen_share` of the known rows' weight. Each group's rule has that group's
    own shares caught and lost.
    """
    (known, known_groups, is_unseen, _, balance), (others, other_groups, _, labels, counts) = (
        [np.concatenate(parts) for parts in zip(*(fold.rows(w) for fold in folds), strict=True)]
        for w in (False, True)
    )
    weights = group_weights(balance, is_unseen, unseen_share)
    if not len(others) or not weights.any():
        return None, None
    order = np.argsort(known)
    shares = np.concatenate([[0], weights[order].cumsum() / weights.sum()])
    threshold = float(known[order][np.searchsorted(shares[1:], LOST)])
    # The share of known rows that fit better than each unlisted row, with ties halved.
    ends = [shares[np.searchsorted(known[order], others, side)] for side in ("left", "right")]
    higher = 1 - (ends[0] + ends[1]) / 2
    auc = float(np.average(higher, weights=counts))
    is_sure = auc - _STANDARD_ERRORS * _standard_error(higher - auc, counts, labels) > 0.5
    beats_chance = bool(is_sure and _share(others < threshold, counts) > LOST)
    for_seen, for_unseen = (
        NoveltyRule(
            measure=COSINE,
            below=threshold,
            auc=auc,
            caught=_share(others < threshold, counts * (other_groups == unseen)),
            beats_chance=beats_chance,
            lost=_share(known < threshold, weights * (known_groups == unseen)),
        )
        for unseen in (False, True)
    )
    return for_seen, for_unseen


def _share(flags: Bools, weights: Floats) -> float:
    """The weighted share of flagged rows, or 0 if no row has weight."""
    return float(weights @ flags / (weights.sum() or 1))


def _standard_error(residuals: Floats, weights: Floats, labels: Ints) -> float:
    """The standard error of a weighted mean. Rows of one class err together, so count as one."""
    by_class = np.bincount(labels, weights * residuals)[np.unique(labels)] / weights.sum()
    if len(by_class) < _FEWEST_CLASSES:
        return np.inf
    return float(np.sqrt(np.square(by_class).sum() * len(by_class) / (len(by_class) - 1)))
