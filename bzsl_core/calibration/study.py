"""The prior correction of some scores at given strengths α and β, and the search for those."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from ..metrics import Intervals, Predictions, Result, mean_result, scores_in_words
from ..support.cache import ByteCache
from ..support.records import Record
from ..support.types import Floats, Progress, no_progress
from .correction import CorrectionTerms, CrossFit, TargetPrior, thin_fold_warning
from .scores import LabelledScores
from .stacking import (
    SeenUnseenCurve,
    best_gamma,
    cross_fitted_gammas,
    mean_curve,
    seen_unseen_curve,
)

#: Given a key and a function, returns what the function returns, or returned for that key before.
Remember = Callable[[Hashable, Callable[[], Any]], Any]
_BYTES_REMEMBERED = 2**20
#: Algorithm 1's values of α, and of β.
_SEARCHED = tuple(tenth / 10 for tenth in range(20))


@dataclass(frozen=True, repr=False)
class Corrected(Record):
    """The answers before and after a cross-fitted prior correction."""

    folds: tuple[LabelledScores, ...]
    fits: tuple[CrossFit, ...]
    strengths: Floats  # (F, 2, 2): at [f, h], the (α, β) that corrects half h of fold f

    @cached_property
    def before(self) -> Predictions:
        """The uncorrected predictions."""
        return Predictions(tuple(fold.beside(fold.decide()) for fold in self.folds))

    @cached_property
    def after(self) -> Predictions:
        """The corrected predictions."""
        folds = []
        for scored, fit, pairs in zip(self.folds, self.fits, self.strengths, strict=True):
            offsets = [terms.offsets(*pair) for terms, pair in zip(fit.terms, pairs, strict=True)]
            folds.append(scored.beside(scored.decide(np.array(offsets), fit.second_fold)))
        return Predictions(tuple(folds))

    @property
    def result(self) -> Result:
        """U, S, H and A after the correction, each a mean over the folds."""
        return self.after.result

    def change(self) -> Intervals:
        """Paired 95% bootstrap intervals of the points added, under "U", "S" and "H"."""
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
        tables = []
        for fold, scored in enumerate(self.folds):
            names = np.array(scored.class_names, dtype=object)
            table = pd.DataFrame({"example": np.arange(len(scored.labels)) + 1})
            table["class"] = names[scored.labels]
            table["before"] = names[self.before.folds[fold].predicted]
            table["corrected"] = names[self.after.folds[fold].predicted]
            table[["alpha", "beta"]] = self.strengths[fold, self.fits[fold].second_fold.astype(int)]
            if scored.ids is not None:
                table["id"] = scored.ids
            tables.append(table.assign(fold=fold + 1) if len(self.folds) > 1 else table)
        return pd.concat(tables, ignore_index=True)

    def _headline(self) -> str:
        scores = scores_in_words(self.result, len(self.folds))
        return f"{self.describe()}; {scores} [Not strictly zero-shot]"


@dataclass(frozen=True, repr=False)
class CorrectionStudy(Record):
    """The prior correction of any model's scores, at any strengths α and β.

        corrected = ℓ/T + α·log(Pᵗ(y) / Pᵐ(y)) + β·log P(𝒴)

    The test rows are one *fold*, and validation has up to three, each with its own unseen classes.
    Every score here is a mean over the folds. A fold is cross-fitted: it is cut into two *halves*,
    and each is corrected with terms from the other. The terms need labels of unseen classes, so no
    corrected result is strictly zero-shot.
    """

    folds: tuple[LabelledScores, ...]  # the scores ℓ and the true classes
    fits: tuple[CrossFit, ...]  # each fold's T, Pᵗ, Pᵐ and P(𝒴), which α and β do not change
    remember: Remember  # keeps the answers of `search` and `strength_map`, which are small and slow
    provenance: object = ""  # how the scores came about, if known; `str` of it is a caption

    @classmethod
    def fit(
        cls,
        folds: Sequence[LabelledScores],
        temperature: float | None = None,
        target_prior: TargetPrior = "observed",
    ) -> Self:
        """Fit the terms on each fold. T is fitted by least log loss, unless it is given."""
        terms = (temperature, target_prior)
        fits = (CrossFit.fit(f.scores, f.labels, f.seen, *terms, f.by_name) for f in folds)
        return cls(tuple(folds), tuple(fits), ByteCache(_BYTES_REMEMBERED).get)

    def at(self, alpha: float, beta: float) -> Corrected:
        """The correction at `alpha` and `beta`. With both at 0 it is the uncorrected model."""
        strengths = np.full((len(self.folds), 2, 2), (alpha, beta), dtype=float)
        return Corrected(self.folds, self.fits, strengths)

    def search(self, progress: Progress = no_progress) -> Corrected:
        """Algorithm 1's search over α and β from 0 to 1.9. Each half takes the other's best."""
        strengths = self.remember("search", lambda: self._by_fold(_best_strengths, progress))
        return Corrected(self.folds, self.fits, strengths)

    def strength_map(
        self, alphas: Sequence[float], betas: Sequence[float], progress: Progress = no_progress
    ) -> Floats:
        """(βs, αs): H at every pair, or the mean class accuracy if the rows are of one group.

        Its best cell has seen every label, so it is exploratory.
        """

        def one_fold(scored: LabelledScores, fit: CrossFit, progress: Progress) -> Floats:
            merits = []
            for beta in betas:
                answers = (fit.predict(scored.scores, alpha, beta) for alpha in alphas)
                merits.append([_merit(scored.result(each)) for each in answers])
                progress(len(merits) / len(betas))
            return np.array(merits)

        key = ("map", tuple(alphas), tuple(betas))
        return self.remember(key, lambda: self._by_fold(one_fold, progress)).mean(axis=0)

    def ablations(self, alpha: float, beta: float) -> tuple[dict[str, Result], dict[str, Result]]:
        """The supplement's Table 1 (each term on and off) and Table 2 (the ratio's two parts)."""
        neither, ratio = self.at(0, 0).result, self.at(alpha, 0).result
        terms = {
            "Neither": neither,
            "log Pᵗ/Pᵐ": ratio,
            "log P(𝒴)": self.at(0, beta).result,
            "Both": self.at(alpha, beta).result,
        }
        parts = {
            "None": neither,
            "log Pᵗ": self._adjusted(lambda terms: alpha * np.log(terms.target_prior)),
            "−log Pᵐ": self._adjusted(lambda terms: -alpha * np.log(terms.model_prior)),
            "log Pᵗ/Pᵐ": ratio,
        }
        return terms, parts

    def to_frame(self) -> pd.DataFrame:
        """The bias that α removes: for each `fold` and `class`, its `group`, Pᵗ and Pᵐ.

        Those are `target %` and `model %`, each a mean over the two halves.
        """
        tables = [
            pd.DataFrame(
                {
                    "fold": number,
                    "class": scored.class_names,
                    "group": np.where(scored.seen, "seen", "unseen"),
                    "target %": 100 * np.mean([terms.target_prior for terms in fit.terms], axis=0),
                    "model %": 100 * np.mean([terms.model_prior for terms in fit.terms], axis=0),
                }
            )
            for number, (scored, fit) in enumerate(zip(self.folds, self.fits, strict=True), 1)
        ]
        return pd.concat(tables, ignore_index=True)

    @property
    def temperatures(self) -> list[float]:
        """Each half's T, fold after fold."""
        return [terms.temperature for fit in self.fits for terms in fit.terms]

    @property
    def unseen_share(self) -> float:
        """The share of the rows that belong to unseen classes."""
        return float(np.mean([np.mean(~scored.seen[scored.labels]) for scored in self.folds]))

    @property
    def notices(self) -> list[str]:
        """What should make a reader doubt the correction: so far, too few rows in a half."""
        warnings = [thin_fold_warning(scored.labels) for scored in self.folds]
        return [warning for warning in warnings if warning][:1]

    def curve(self) -> SeenUnseenCurve | None:
        """Calibrated stacking: U and S at every penalty on the seen classes' scores.

        None unless every fold has rows of both seen and unseen classes.
        """
        curves = self._curves()
        return mean_curve(curves) if len(curves) == len(self.folds) else None

    def best_penalty(self) -> float:
        """The penalty on seen classes that gives the best H on these rows; 0 if there is no H."""
        curves = self._curves()
        return best_gamma(curves)[0] if curves else 0.0

    def stacked(self, penalty: float | None = None) -> Result:
        """The scores under a penalty on seen classes: by default, each half takes the other's."""

        def offsets(scored: LabelledScores, fit: CrossFit) -> Floats:
            gammas = cross_fitted_gammas(scored, fit.second_fold) if penalty is None else [penalty]
            return -np.outer(gammas, scored.seen)

        return self._with_offsets(offsets)

    def _curves(self) -> list[SeenUnseenCurve]:
        return list(filter(None, map(seen_unseen_curve, self.folds)))

    def _with_offsets(self, offsets: Callable[[LabelledScores, CrossFit], Floats]) -> Result:
        """The scores when each fold's halves add the (2, C) offsets that it is given."""
        pairs = zip(self.folds, self.fits, strict=True)
        return mean_result(
            [f.result(f.decide(offsets(f, fit), fit.second_fold)) for f, fit in pairs]
        )

    def _adjusted(self, adjustment: Callable[[CorrectionTerms], Floats]) -> Result:
        """The scores when each half adds `adjustment(its terms)`, which is (C,), to ℓ/T."""
        return self._with_offsets(
            lambda _, fit: np.array([terms.temperature * adjustment(terms) for terms in fit.terms])
        )

    def _by_fold(
        self, work: Callable[[LabelledScores, CrossFit, Progress], Floats], progress: Progress
    ) -> Floats:
        """(folds, …): what `work` gives for each fold, with one progress over them all."""
        answers: list[Floats] = []

        def overall(share: float) -> None:
            progress((len(answers) + share) / len(self.folds))

        for scored, fit in zip(self.folds, self.fits, strict=True):
            answers.append(work(scored, fit, overall))
        return np.array(answers)

    def _headline(self) -> str:
        n_rows = sum(len(fold.labels) for fold in self.folds)
        temperatures = ", ".join(f"{each:.3g}" for each in self.temperatures)
        return f"{n_rows:,} rows, {self.unseen_share:.0%} of them unseen; T = {temperatures}"


def _merit(result: Result) -> float:
    """What the search maximises: H, or the mean class accuracy where the rows are of one group.

    It is rounded, so that settings which differ only by the order of a sum count as equal.
    """
    for score in (result.harmonic, result.seen, result.unseen):
        if not math.isnan(score):
            return round(score, 9)
    return 0.0


def _best_strengths(scored: LabelledScores, fit: CrossFit, progress: Progress) -> Floats:
    """(2, 2): Algorithm 1's (α, β) for each half of the rows, chosen on the other half.

    Of equally good pairs the first wins, which is the weakest correction.
    """
    pairs = list(product(_SEARCHED, _SEARCHED))
    choices = []
    for half, other in enumerate((fit.second_fold, ~fit.second_fold)):
        rows, merits = scored.subset(other), []
        for pair in pairs:
            merits.append(_merit(rows.result(rows.decide(fit.terms[half].offsets(*pair)))))
            progress((half + len(merits) / len(pairs)) / 2)
        choices.append(pairs[int(np.argmax(merits))])
    return np.array(choices)
