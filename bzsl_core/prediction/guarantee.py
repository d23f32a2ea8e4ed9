"""An error rate that holds with 90% confidence, from a labelled random sample.

Five thresholds on the model's confidence are fixed without looking at a label: those that accept
40, 55, 70, 85 and 100% of the sample. The rows above a threshold are a random sample of all rows
above it, so their wrong answers are binomial. Each threshold gets a one-sided Clopper–Pearson bound
on its error at level 0.1/5, so that all five bounds hold together with 90% confidence. A rate is
guaranteed at the lowest threshold whose bound is within it.
"""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from ..metrics import percent
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Ints

CONFIDENCE = 0.9
SHARES = (0.4, 0.55, 0.7, 0.85, 1.0)
_LEVEL = (1 - CONFIDENCE) / len(SHARES)
ROUNDING = 1e-7  # more than saving and loading changes any log-odds
_GROWTHS = np.geomspace(1, 100, 400)  # the multiples of the sample that `labels_needed` tries


@dataclass(frozen=True, eq=False, repr=False)
class Guarantee(Record):
    """What a labelled random sample proves about the errors among a model's surest answers."""

    error_rate: float  # the share of accepted answers that may be wrong, as it was asked for
    n_labels: int  # the labelled rows that counted
    thresholds: Floats  # (5,) highest first; an answer is accepted if its log-odds are above one
    accepted: Ints  # (5, 2) the sample's answers above each: of seen classes, and of unseen ones
    wrong: Ints  # (5, 2) the wrong ones among those
    notices: tuple[str, ...] = ()  # which rows were left out, or had no label of the model's
    #: What else a guarantee of format 3 rejected, and so must still: see `is_below_floors`.
    floors: tuple[tuple[str, bool, float], ...] = ()

    @property
    def bounds(self) -> Floats:
        """(5,) The error that each threshold is guaranteed not to exceed."""
        return upper_bound(self.wrong.sum(axis=1), self.accepted.sum(axis=1), _LEVEL)

    def step_for(self, error_rate: float) -> int | None:
        """The position of the lowest threshold that guarantees a rate, or None."""
        within = np.flatnonzero(self.bounds <= error_rate)
        return int(within[-1]) if len(within) else None

    @property
    def holds(self) -> bool:
        """Whether the labels guarantee `error_rate` at any threshold."""
        return self.step_for(self.error_rate) is not None

    @property
    def share(self) -> float:
        """The share of the sample that is accepted at `error_rate`, from 0 to 1."""
        step = self.step_for(self.error_rate)
        return 0.0 if step is None else float(self.accepted[step].sum() / self.n_labels)

    @property
    def labels_needed(self) -> int | None:
        """About how many more labels the rate needs, if errors go on as in the sample.

        It is 0 if the rate holds, and None if a hundred times the sample would not do.
        """
        if self.holds:
            return 0
        wrong, accepted = (np.outer(_GROWTHS, n.sum(axis=1)) for n in (self.wrong, self.accepted))
        enough = _GROWTHS[(upper_bound(wrong, accepted, _LEVEL) <= self.error_rate).any(axis=1)]
        return 10 * math.ceil((enough[0] - 1) * self.n_labels / 10) if len(enough) else None

    @property
    def verdict(self) -> str:
        """What is guaranteed, or else what it would take, in a few sentences."""
        rate, step = rate_text(self.error_rate), self.step_for(self.error_rate)
        if step is not None:
            return (
                f"An error rate of {rate} is guaranteed with {CONFIDENCE:.0%} confidence, by "
                f"{self.n_labels:,} labels. It accepts about {self.share:.0%} of the examples."
            )
        remedy = "Even the surest answers are wrong too often, so correct the model first."
        if self.labels_needed:
            remedy = f"It would need about {self.labels_needed:,} more."
        lowest = math.ceil(100 * self.bounds.min())
        other = f" The lowest rate that these guarantee is {lowest}%." if lowest < 100 else ""
        return f"{self.n_labels:,} labels cannot guarantee an error rate of {rate}. {remedy}{other}"

    @property
    def scope(self) -> list[str]:
        """What a rate that holds is for, and how the answers of unseen classes fared under it."""
        rate, step = rate_text(self.error_rate), self.step_for(self.error_rate)
        sentences = [
            f"The error rate of {rate} is guaranteed with {CONFIDENCE:.0%} confidence, over all "
            f"accepted answers, for examples like the {self.n_labels:,} that were labelled."
        ]
        wrong, accepted = self.wrong[step][1], self.accepted[step][1]
        if wrong > self.error_rate * accepted:
            sentences.append(
                f"In that sample, {wrong / accepted:.1%} of the accepted answers of unseen classes "
                "were wrong."
            )
        return sentences

    def to_frame(self) -> pd.DataFrame:
        """One row a threshold, in percent: the share accepted, its errors, and their bound.

        Only the overall error is guaranteed. `unseen error` is that of the sample's accepted
        answers of unseen classes.
        """
        accepted = self.accepted.sum(axis=1)
        return pd.DataFrame(
            {
                "accepted": 100 * accepted / self.n_labels,
                "error": percent(self.wrong.sum(axis=1), accepted),
                "unseen error": percent(self.wrong[:, 1], self.accepted[:, 1]),
                "guaranteed": 100 * self.bounds,
            }
        )

    def _headline(self) -> str:
        return self.verdict


def guarantee_of(
    log_odds: Floats, is_wrong: Bools, answered_unseen: Bools, error_rate: float
) -> Guarantee:
    """The guarantee from a sample's (N,) answers. A row with log-odds of −∞ is never accepted."""
    descending = np.append(np.sort(log_odds)[::-1], -np.inf)
    # A threshold is the log-odds of the first row left out, which tells nothing of those above.
    thresholds = descending[np.ceil(np.array(SHARES) * len(log_odds) - 1e-9).astype(np.intp)]
    thresholds += ROUNDING
    is_accepted = log_odds > thresholds[:, None]
    in_group = np.column_stack([~answered_unseen, answered_unseen]).astype(np.intp)
    accepted, wrong = is_accepted @ in_group, (is_accepted & is_wrong) @ in_group
    return Guarantee(float(error_rate), len(log_odds), thresholds, accepted, wrong)


def upper_bound(events: Floats | Ints, trials: Floats | Ints, level: float) -> Floats:
    """The Clopper–Pearson bound that a binomial's chance exceeds with probability `level`."""
    return np.where(events < trials, betaincinv(events + 1, trials - events, 1 - level), 1.0)


def check_error_rate(error_rate: object) -> None:
    """Refuse an error rate that is not a fraction."""
    if not isinstance(error_rate, float | int | Real) or not 0 < float(error_rate) < 1:
        raise InputError(
            f"The error rate is {error_rate!r}. Use a fraction between 0 and 1, such as 0.05."
        )


def rate_text(error_rate: float) -> str:
    """A rate in percent, such as "10%" or "0.5%"."""
    return f"{100 * error_rate:.3g}%"
