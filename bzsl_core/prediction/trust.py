"""How far to trust a model's answers, as measured on the validation task."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from ..support.records import Record
from ..support.types import Bools, Floats
from .confidence import Evidence, fit_shift
from .novelty import FEWEST_ROWS, LOST, NoveltyRule

GROUPS = ("seen", "unseen")
_BINS = 10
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
    novelty: NoveltyRule | None
    unseen_share: float
    rescales: bool  # whether the groups' shifts apply; a given T or a correction is left as it is

    def confidence(self, log_odds: Floats, answered_unseen: Bools) -> Floats:
        """(N,): the probability that each answer is right."""
        return expit(self.shifted(log_odds, answered_unseen))

    def shifted(self, log_odds: Floats, answered_unseen: Bools) -> Floats:
        """(N,): the calibrated log-odds that each answer is right."""
        return log_odds + self._shifts[answered_unseen.astype(np.intp)]

    def reliability(self) -> pd.DataFrame:
        """What answers claimed against how often they were right, in up to ten bins a group."""
        evidence, tables = self.evidence, []
        claimed = self.confidence(evidence.log_odds, evidence.answered_unseen)
        for group, rows in self._groups.items():
            table = reliability_of(claimed[rows], evidence.right[rows], self._weights[rows])
            tables.append(table.assign(group=group))
        return pd.concat(tables, ignore_index=True)[["group", "claimed", "right", "share"]]

    to_frame = reliability

    @property
    def calibration_error(self) -> dict[str, float]:
        """Each group's mean gap between claimed and right, in points. NaN if it has no answers."""
        table = self.reliability()
        return {group: calibration_error(table[table["group"] == group]) for group in GROUPS}

    def none_of_these(self) -> pd.DataFrame:
        """The rule's area under the curve, and the unlisted rows caught for the known rows lost."""
        rule, columns = self.novelty, ["auc", "caught", "lost", "beats_chance"]
        rows = [(rule.auc, 100 * rule.caught, 100 * LOST, rule.below > -np.inf)] if rule else []
        return pd.DataFrame(rows, columns=columns)

    @property
    def notices(self) -> list[str]:
        """Where validation gives little to go on."""
        notices = [
            f"Validation gave only {rows.sum()} answers of {group} classes, so their probabilities "
            "are rough."
            for group, rows in self._groups.items()
            if rows.sum() < _FEW_ANSWERS
        ]
        if self.novelty is None:
            notices.append(
                'This model answers "none of these" only after labels that say so. A rule for it '
                f"takes {FEWEST_ROWS} validation rows, and a model that is no baseline."
            )
        elif self.novelty.below == -np.inf:
            notices.append(
                'On validation, "none of these" told unlisted classes apart no better than chance. '
                "Only gross outliers get that answer."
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
        return (
            f"estimated on {len(self.evidence.right):,} validation rows; calibration error {gaps}"
        )

    @cached_property
    def _weights(self) -> Floats:
        """(N,) for the validation rows."""
        return self.evidence.weights(self.unseen_share)

    @cached_property
    def _groups(self) -> dict[str, Bools]:
        """The validation rows that count, by the group of their answer."""
        counts, unseen = self._weights > 0, self.evidence.answered_unseen
        return dict(zip(GROUPS, (counts & ~unseen, counts & unseen), strict=True))

    @cached_property
    def _shifts(self) -> Floats:
        """(2,): what is added to the log-odds of seen answers, and of unseen ones."""
        if not self.rescales:
            return np.zeros(2)
        odds, right, groups = self.evidence.log_odds, self.evidence.right, self._groups.values()
        return np.array([fit_shift(odds[g], right[g], self._weights[g]) for g in groups])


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
