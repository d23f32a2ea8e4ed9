"""The answer "none of these": telling a row of an unlisted class from one of a listed class.

A row's fit to class c is a cosine about μ0, the mean of the seen classes' means, in a space where a
typical class is round:

    fit = cos(x − μ0, μ_c − μ0) · √(|x − μ0| / |μ_c − μ0|)

The root, which was chosen on validation, makes up for a class near μ0: as one with a guessed mean
is, it has low cosines even with its own rows. A row beyond twice the reach of any validation row
fits nothing. A row is none of these if its best fit is below a threshold. On validation a row of an
unseen class counts twice: as a known row, and with its class withheld, as an unlisted one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.dataset import Dataset
from ..families.family import Densities
from ..families.scoring import scorer_of, whitening_scale
from ..model.space import transformed
from ..model.statistics import ClassStatistics
from ..params import Params
from ..support.types import Bools, Floats, Ints
from .confidence import class_balance, group_weights
from .edits import UNLISTED, Shots

#: The share of known rows that the threshold gives up on validation.
LOST = 0.1
#: Fewer validation rows would leave under ten below the threshold, to set it by.
FEWEST_ROWS = 100
_SPARE_REACH = 2
#: A row is none of these if this share of its cosine with a row so labelled beats every class.
_TAUGHT_WEIGHT = 0.9
_SHORTEST_LENGTH = 0.25  # of a seen class's, since a class at μ0 must not fit every row
_STANDARD_ERRORS = 2.0
_FEWEST_CLASSES = 3
_MOST_SHARED_ROWS = 1000


@dataclass(frozen=True)
class NoveltyRule:
    """The rule, and how it did on validation."""

    below: float  # the threshold; −∞ if the fit told unlisted rows apart no better than chance
    reach: float  # the distance from μ0 beyond which a row fits nothing
    auc: float  # the chance that an unlisted row fits worse than a known one
    caught: float  # the share of unlisted rows below the threshold

    def flags(self, directions: "Directions", features: Floats, allowed: Bools) -> Bools:
        """(N,): whether each of (N, F) rows fits none of the (C,) allowed classes."""
        best = directions.fits(features)[:, allowed].max(axis=1)
        return (best < self.below) | (directions.lengths(features) > self.reach)


@dataclass(frozen=True, eq=False)
class Directions:
    """Rows and classes as directions from μ0, in a space where a typical class is round."""

    statistics: ClassStatistics
    params: Params

    def of(self, features: Floats) -> Floats:
        """(N, F) rows → (N, D) unit vectors."""
        return transformed(self._offsets(self.statistics.space.transform(features)), "l2")

    def lengths(self, features: Floats) -> Floats:
        """(N, F) rows → (N,) distances from μ0."""
        return np.linalg.norm(self._offsets(self.statistics.space.transform(features)), axis=1)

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
        return (points - self.statistics.global_mean) * whitening_scale(
            self.statistics, self.params
        )


def is_below_floors(
    floors: Sequence[tuple[str, bool, float]], own: Floats, scores: Floats, seen: Bools
) -> Bools:
    """(N,): the rows that formats 2 and 3 called none of these by their scores.

    A floor is a measure, whether it is for unseen answers, and its least value. The (N, C) scores
    are the model's `own`, and those before any adaptation.
    """
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    measures = {
        "own best score": own.max(axis=1),
        "best score": best,
        "lead over the mean": best - scores.mean(axis=1),
        "lead over the runner-up": best - second,
    }
    is_unseen = ~seen[scores.argmax(axis=1)]
    below = [(measures[name] < least) & (is_unseen == unseen) for name, unseen, least in floors]
    return np.any(below, axis=0)


def is_like_unlisted(directions: Directions, shots: Shots, features: Floats) -> Bools:
    """(N,): whether a row labelled "none of these" is nearer than any class or other label."""
    rows, is_unlisted = directions.of(features), shots.classes == UNLISTED
    cosines = _TAUGHT_WEIGHT * rows @ directions.of(shots.features).T
    listed = np.hstack([directions.class_cosines(rows), cosines[:, ~is_unlisted]])
    return cosines[:, is_unlisted].max(axis=1) > listed.max(axis=1)


def fit_rule(final: Directions, folds: Sequence[tuple[Directions, Dataset]]) -> NoveltyRule | None:
    """The threshold that loses LOST of the folds' known rows, or None if they are too few.

    Rows are weighted so that unseen classes hold the share that they have among the final classes.
    """
    parts, reaches = [], []
    for own, data in folds:
        # A fold may have another dimension. Rows that both models were trained on give the ratio.
        shared = data.features[data.train_rows[:: 1 + len(data.train_rows) // _MOST_SHARED_ROWS]]
        ours, theirs = (each.fits(shared).max(axis=1).mean() for each in (final, own))
        fits = own.fits(data.X_test) * (ours / theirs if min(ours, theirs) > 0 else 1)
        labels, best = data.test_labels, fits.max(axis=1)
        fits[np.arange(len(labels)), labels] = -np.inf
        parts.append((best, fits.max(axis=1), labels, ~data.seen[labels], class_balance(labels)))
        stretch = final.lengths(shared).mean() / own.lengths(shared).mean()
        reaches.append(_SPARE_REACH * stretch * own.lengths(data.X_test).max())
    known, withheld, labels, is_unseen, balance = map(np.concatenate, zip(*parts, strict=True))
    weights = group_weights(balance, is_unseen, float(np.mean(~final.statistics.neighbors.seen)))
    if len(known) < FEWEST_ROWS or not weights.any():
        return None
    unlisted = withheld[is_unseen], balance[is_unseen], labels[is_unseen]
    return rule_from(known, weights, *unlisted, float(max(reaches)))


def rule_from(
    known: Floats, weights: Floats, unlisted: Floats, balance: Floats, labels: Ints, reach: float
) -> NoveltyRule:
    """The rule from known rows' best fits and weights, and unlisted rows' with their classes."""
    order = np.argsort(known)
    shares = np.concatenate([[0], weights[order].cumsum() / weights.sum()])
    threshold = float(known[order][np.searchsorted(shares[1:], LOST)])
    # The share of known rows that fit better than each unlisted row, with ties halved.
    ends = [shares[np.searchsorted(known[order], unlisted, side)] for side in ("left", "right")]
    higher = 1 - (ends[0] + ends[1]) / 2
    auc, caught = (float(np.average(of, weights=balance)) for of in (higher, unlisted < threshold))
    is_sure = auc - _STANDARD_ERRORS * _standard_error(higher - auc, balance, labels) > 0.5
    return NoveltyRule(threshold if is_sure and caught > LOST else -np.inf, reach, auc, caught)


def _standard_error(residuals: Floats, weights: Floats, labels: Ints) -> float:
    """The standard error of a weighted mean. Rows of one class err together, so count as one."""
    by_class = np.bincount(labels, weights * residuals)[np.unique(labels)] / weights.sum()
    if len(by_class) < _FEWEST_CLASSES:
        return np.inf
    return float(np.sqrt(np.square(by_class).sum() * len(by_class) / (len(by_class) - 1)))
