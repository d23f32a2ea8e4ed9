"""How many of a pile's examples went to each class, and which counts not to trust."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ..data.names import listed
from ..support.types import Floats, Ints
from .predictor import Predictor

_MOSTLY_WRONG = 0.5
_RATIO = 1.5
_FEW_ROWS = 30
_OTHER_MIX = 0.15
_MOST_LISTED = 6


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
