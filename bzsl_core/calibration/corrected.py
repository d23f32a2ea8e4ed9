"""What the prior correction makes of some scores, at one choice of its strengths."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..metrics import FoldPredictions, Intervals, Predictions, Result
from ..support.types import Floats, Ints
from .cross_fit import CrossFit
from .decide import decide
from .scores import LabelledScores


@dataclass(frozen=True)
class Corrected:
    """The predictions on F folds, before and after a cross-fitted correction.

    `strengths[f, h]` is the (α, β) that corrected half h of fold f.
    """

    folds: tuple[LabelledScores, ...]
    fits: tuple[CrossFit, ...]
    strengths: Floats  # (F, 2, 2)

    @property
    def before(self) -> Predictions:
        """The uncorrected predictions."""
        return self._beside_labels(self._before)

    @property
    def after(self) -> Predictions:
        """The corrected predictions."""
        return self._beside_labels(self._after)

    @property
    def result(self) -> Result:
        """U, S, H and A after the correction, each a mean over the folds."""
        return self.after.result

    def change(self) -> Intervals:
        """Paired bootstrap intervals for what the correction adds to U, S and H."""
        return self.after.change_from(self.before)

    @property
    def choices(self) -> list[tuple[float, float]]:
        """Each half's (α, β), fold after fold."""
        return [(alpha, beta) for alpha, beta in self.strengths.reshape(-1, 2).tolist()]

    def describe(self) -> str:
        """The strengths in words: one pair if all halves share it, and else each half's in turn."""
        pairs = [f"α = {alpha:g}, β = {beta:g}" for alpha, beta in self.choices]
        if len(set(pairs)) == 1:
            return pairs[0]
        halves = zip(pairs[::2], pairs[1::2], strict=True)
        return "; ".join(f"{first} and {second}" for first, second in halves)

    def to_frame(self) -> pd.DataFrame:
        """One row an example: its class, the answers before and after, and the α and β used.

        `example` counts from 1. There is an `id` if the rows have ids, and a `fold` if there are
        several.
        """
        tables = [self._fold_frame(fold) for fold in range(len(self.folds))]
        return pd.concat(tables, ignore_index=True)

    def _fold_frame(self, fold: int) -> pd.DataFrame:
        """The rows of `to_frame` that belong to one fold."""
        scored = self.folds[fold]
        names = np.array(scored.class_names, dtype=object)
        used = self.strengths[fold, self.fits[fold].second_fold.astype(int)]
        table = pd.DataFrame(
            {
                "example": np.arange(1, len(scored.labels) + 1),
                "class": names[scored.labels],
                "before": names[self._before[fold]],
                "corrected": names[self._after[fold]],
                "alpha": used[:, 0],
                "beta": used[:, 1],
            }
        )
        if scored.ids is not None:
            table["id"] = scored.ids
        if len(self.folds) > 1:
            table["fold"] = fold + 1
        return table

    @cached_property
    def _before(self) -> list[Ints]:
        """Each fold's (N,) uncorrected classes."""
        return [decide(scored.scores) for scored in self.folds]

    @cached_property
    def _after(self) -> list[Ints]:
        """Each fold's (N,) corrected classes."""
        predicted = []
        for scored, fit, pairs in zip(self.folds, self.fits, self.strengths, strict=True):
            offsets = [terms.offsets(*pair) for terms, pair in zip(fit.terms, pairs, strict=True)]
            predicted.append(decide(scored.scores, np.array(offsets), fit.second_fold))
        return predicted

    def _beside_labels(self, predicted: list[Ints]) -> Predictions:
        """Each fold's (N,) predicted classes, with its true ones."""
        pairs = zip(self.folds, predicted, strict=True)
        return Predictions(tuple(FoldPredictions(f.labels, found, f.seen) for f, found in pairs))
