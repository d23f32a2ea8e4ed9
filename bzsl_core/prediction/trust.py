"""How far to trust a model's answers, as measured on the validation task."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import expit

from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Ints
from .confidence import Evidence, fit_shift
from .novelty import NoveltyRules

GROUPS = ("seen", "unseen")
LONGEST_SHORTLIST = 5
_BINS = 10
_POINTS = 100
_FEW_ANSWERS = 50
_LEAST_CONTRAST = 0.5  # An estimated share's error grows as 1 / this.


@dataclass(frozen=True, eq=False, repr=False)
class Trust(Record):
    """Estimates from validation of how often a model's answers are right, in percent.

    A group, seen or unseen, is that of the answer, which is what a user sees.
    Rows are weighted so that the classes of a group count alike, and unseen classes hold
    `unseen_share` of the whole.
    """

    evidence: Evidence
    novelty: NoveltyRules
    unseen_share: float
    rescales: bool  # whether the groups' shifts apply; a given T or a correction is left as it is

    def confidence(self, log_odds: Floats, answered_unseen: Bools) -> Floats:
        """(N,): the probability that each answer is right."""
        return expit(self.shifted(log_odds, answered_unseen))

    def shifted(self, log_odds: Floats, answered_unseen: Bools) -> Floats:
        """(N,): the calibrated log-odds that each answer is right."""
        return log_odds + self._shifts[answered_unseen.astype(np.intp)]

    def list_lengths(self, log_odds: Floats, answered_unseen: Bools, error_rate: float) -> Ints:
        """(N,): how many top classes each answer needs. 1 accepts it, and 0 rejects it.

        On validation, among a group's answers of any one length, the list missed the true class
        at no more than `error_rate`.
        """
        check_error_rate(error_rate)
        bars = np.array([self._bars(self._by_confidence(group), error_rate) for group in GROUPS])
        passes = log_odds[:, None] >= bars[answered_unseen.astype(np.intp)]
        return np.where(passes.any(axis=1), passes.argmax(axis=1) + 1, 0)

    def to_frame(self) -> pd.DataFrame:
        """Accuracy against the share of examples answered, when the surest are answered first."""
        curves = []
        for group in ("all", *GROUPS):
            rows = self._by_confidence(group)
            answered = self._weights[rows].cumsum()
            right = (self._weights * self._right)[rows].cumsum()
            targets = np.arange(1, _POINTS + 1) / _POINTS * answered[-1:].sum()
            points = np.unique(np.searchsorted(answered, targets * (1 - 1e-12)))[: len(rows)]
            curve = {
                "group": group,
                "answered": 100 * answered[points] / answered[-1:].sum(),
                "accuracy": 100 * right[points] / answered[points],
                "probability": self._claimed[rows[points]],
            }
            curves.append(pd.DataFrame(curve))
        return pd.concat(curves, ignore_index=True)

    def reliability(self) -> pd.DataFrame:
        """What answers claimed against how often they were right, in up to ten bins a group."""
        tables = []
        for group in GROUPS:
            rows = self._by_confidence(group)
            table = reliability_of(self._claimed[rows], self._right[rows], self._weights[rows])
            tables.append(table.assign(group=group))
        return pd.concat(tables, ignore_index=True)[["group", "claimed", "right", "share"]]

    @property
    def calibration_error(self) -> dict[str, float]:
        """Each group's mean gap between claimed and right, in points. NaN if it has no answers."""
        table = self.reliability()
        return {group: calibration_error(table[table["group"] == group]) for group in GROUPS}

    def at(self, error_rate: float) -> pd.DataFrame:
        """The shares accepted, shortlisted and rejected, and the error among those accepted."""
        evidence, table = self.evidence, []
        lengths = self.list_lengths(evidence.log_odds, evidence.answered_unseen, error_rate)
        for group in ("all", *GROUPS):
            rows = self._by_confidence(group)
            table.append(
                {
                    "group": group,
                    "accepted": 100 * self._mean(lengths == 1, rows),
                    "shortlisted": 100 * self._mean(lengths > 1, rows),
                    "rejected": 100 * self._mean(lengths == 0, rows),
                    "error": 100 * self._mean(~self._right, rows[lengths[rows] == 1]),
                }
            )
        return pd.DataFrame(table)

    def none_of_these(self) -> pd.DataFrame:
        """Each group's measure, and the unlisted rows that it caught for the known rows lost."""
        table = [
            (group, rule.measure, rule.auc, 100 * rule.caught, 100 * rule.lost, rule.beats_chance)
            for group, rule in zip(GROUPS, self.novelty, strict=True)
            if rule
        ]
        columns = ["group", "measure", "auc", "caught", "lost", "beats_chance"]
        return pd.DataFrame(table, columns=columns)

    @property
    def notices(self) -> list[str]:
        """Where validation gives little to go on."""
        notices = []
        for group, rule in zip(GROUPS, self.novelty, strict=True):
            if (count := len(self._by_confidence(group))) < _FEW_ANSWERS:
                notices.append(
                    f"Validation gave only {count} answers of {group} classes, so their "
                    "probabilities and error rates are rough."
                )
            if rule and not rule.beats_chance:
                notices.append(
                    f'For answers of {group} classes, "none of these" was no better than chance '
                    "on validation. It is given only to rows that are far from every class."
                )
        if not all(self.novelty):
            notices.append(
                'Validation could not set "none of these" for all answers. Those get it only if '
                "they are far from every class."
            )
        return notices

    def estimated_unseen_share(self, answered_unseen: float) -> float | None:
        """The share s of a pile that is from unseen classes, given the share answered so.

        It solves answered = s·P(unseen answer | unseen) + (1 − s)·P(unseen answer | seen). It is
        None where validation shows the two chances too close to tell.
        """
        evidence = self.evidence
        if evidence.is_unseen.all() or not evidence.is_unseen.any():
            return None
        if_seen, if_unseen = (
            np.average(evidence.answered_unseen, weights=evidence.weights(s)) for s in (0, 1)
        )
        if if_unseen - if_seen < _LEAST_CONTRAST:
            return None
        return float(np.clip((answered_unseen - if_seen) / (if_unseen - if_seen), 0, 1))

    def _headline(self) -> str:
        gaps = ", ".join(f"{gap:.1f} ({group})" for group, gap in self.calibration_error.items())
        return f"estimated on {len(self.evidence.rank):,} validation rows; calibration error {gaps}"

    @cached_property
    def _weights(self) -> Floats:
        """(N,) for the validation rows."""
        return self.evidence.weights(self.unseen_share)

    @property
    def _right(self) -> Bools:
        """(N,): whether each validation answer was right."""
        return self.evidence.rank == 0

    @cached_property
    def _shifts(self) -> Floats:
        """(2,): what is added to the log-odds of seen answers, and of unseen ones."""
        shifts = np.zeros(2)
        if self.rescales:
            for unseen in (0, 1):
                rows = self.evidence.answered_unseen == unseen
                log_odds = self.evidence.log_odds[rows]
                shifts[unseen] = fit_shift(log_odds, self._right[rows], self._weights[rows])
        return shifts

    @cached_property
    def _claimed(self) -> Floats:
        """(N,): each validation answer's probability."""
        return self.confidence(self.evidence.log_odds, self.evidence.answered_unseen)

    def _by_confidence(self, group: str) -> Ints:
        """The validation rows that count and have an answer of this group, surest first."""
        order = np.lexsort((-self.evidence.log_odds, -self._claimed))
        order = order[self._weights[order] > 0]
        if group == "all":
            return order
        return order[self.evidence.answered_unseen[order] == (group == "unseen")]

    def _mean(self, values: Bools, rows: Ints) -> float:
        """The weighted share of some rows for which `values` holds. NaN if there are none."""
        return float(np.average(values[rows], weights=self._weights[rows])) if len(rows) else np.nan

    def _bars(self, rows: Ints, error_rate: float) -> list[float]:
        """The least log-odds for a list of 1, 2… classes, from rows that come surest first."""
        bars = []
        for length in range(1, LONGEST_SHORTLIST + 1):
            weights, log_odds = self._weights[rows], self.evidence.log_odds[rows]
            misses = (weights * (self.evidence.rank[rows] >= length)).cumsum()
            # Counting one more miss keeps a short run of luck from passing.
            holds = (misses + 1) / (weights.cumsum() + 1) <= error_rate
            # A bar cannot part rows with equal log-odds.
            holds &= np.diff(log_odds, append=-np.inf) < 0
            taken = int(np.flatnonzero(holds).max(initial=-1)) + 1
            bars.append(float(log_odds[taken - 1]) if taken else np.inf)
            rows = rows[taken:]
        return bars


def check_error_rate(error_rate: object) -> None:
    """Refuse an error rate that is not a fraction."""
    if not isinstance(error_rate, float | int | Real) or not 0 < float(error_rate) < 1:
        raise InputError(
            f"The error rate is {error_rate!r}. Use a fraction between 0 and 1, such as 0.05."
        )


def reliability_of(claimed: Floats, right: Bools, weights: Floats) -> pd.DataFrame:
    """Bins of about equal weight, least sure first: claimed, right and share, in percent."""
    order = np.argsort(claimed, kind="stable")
    shares = weights[order] / weights.sum()
    bins = ((shares.cumsum() - shares / 2) * _BINS).astype(np.intp)
    share, claims, hits = (
        np.bincount(bins, shares * values)[np.unique(bins)]
        for values in (1, claimed[order], right[order])
    )
    return 100 * pd.DataFrame({"claimed": claims / share, "right": hits / share, "share": share})


def calibration_error(reliability: pd.DataFrame) -> float:
    """The expected calibration error of a table from `reliability_of`, in points."""
    gaps = (reliability["claimed"] - reliability["right"]).abs()
    return float(np.average(gaps, weights=reliability["share"])) if len(gaps) else np.nan
