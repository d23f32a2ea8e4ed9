"""Every question about the prior correction of some scores, answered on the same rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..metrics import Result, mean_result
from ..params.fields import PARAMETERS
from ..support.cache import ByteCache
from ..support.types import Floats, Progress, no_progress
from .corrected import Corrected
from .cross_fit import CrossFit, thin_fold_warning
from .decide import decide
from .scores import LabelledScores
from .stacking import (
    SeenUnseenCurve,
    best_gamma,
    cross_fitted_stacking,
    mean_curve,
    seen_unseen_curve,
    stacked_result,
)
from .strengths import best_strengths, merit_map
from .terms import CorrectionTerms, TargetPrior

#: Given a key and a function, returns what the function returns, or returned for that key before.
Remember = Callable[[Hashable, Callable[[], Any]], Any]

_BYTES_REMEMBERED = 2**20


@dataclass(frozen=True)
class CorrectionStudy:
    """The prior correction of any model's scores, on one *fold* of rows or on several.

        corrected = ℓ/T + α·log(Pᵗ(y) / Pᵐ(y)) + β·log P(𝒴)

    The test rows are one fold, and validation has up to three, each with its own unseen classes.
    Every score here is a mean over the folds. A fold is cross-fitted: it is cut into two *halves*,
    and each is corrected with terms from the other. The terms need labels of unseen classes, so no
    corrected result is strictly zero-shot.

    folds        The scores ℓ and the true classes.
    fits         Each fold's terms: T, Pᵗ, Pᵐ and P(𝒴). They do not depend on α and β.
    remember     Keeps the answers of `search` and `strength_map`, which are small and slow.
    provenance   How the scores came about, where that is known. `str` of it is a caption.
    """

    folds: tuple[LabelledScores, ...]
    fits: tuple[CrossFit, ...]
    remember: Remember
    provenance: object = ""

    @classmethod
    def fit(
        cls,
        folds: Sequence[LabelledScores],
        temperature: float | None = None,
        target_prior: TargetPrior = "observed",
    ) -> Self:
        """Fit the terms on each fold. T is fitted by least log loss, unless it is given."""
        fits = (CrossFit.fit(f.scores, f.labels, f.seen, temperature, target_prior) for f in folds)
        return cls(tuple(folds), tuple(fits), ByteCache(_BYTES_REMEMBERED).get)

    def at(self, alpha: float, beta: float) -> Corrected:
        """The correction at given strengths. α = β = 0 is exactly the uncorrected model."""
        strengths = np.full((len(self.folds), 2, 2), (alpha, beta), dtype=float)
        return Corrected(self.folds, self.fits, strengths)

    def search(self, progress: Progress = no_progress) -> Corrected:
        """Algorithm 1's search over α and β from 0 to 1.9. Each half takes the other's best."""
        strengths = self.remember("search", lambda: self._by_fold(best_strengths, progress))
        return Corrected(self.folds, self.fits, strengths)

    def strength_map(
        self,
        alphas: Sequence[float] = PARAMETERS["alpha"].stops,
        betas: Sequence[float] = PARAMETERS["beta"].stops,
        progress: Progress = no_progress,
    ) -> Floats:
        """(βs, αs): H at every pair, or the mean class accuracy if the rows are of one group.

        Its best cell has seen every label, so it is exploratory.
        """

        def one_fold(scored: LabelledScores, fit: CrossFit, progress: Progress) -> Floats:
            return merit_map(scored, fit, alphas, betas, progress)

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
        if penalty is not None:
            return mean_result([stacked_result(scored, penalty) for scored in self.folds])
        pairs = zip(self.folds, self.fits, strict=True)
        return mean_result([cross_fitted_stacking(fold, fit.second_fold) for fold, fit in pairs])

    def _curves(self) -> list[SeenUnseenCurve]:
        """The seen–unseen curve of each fold that has one."""
        curves = [seen_unseen_curve(scored) for scored in self.folds]
        return [curve for curve in curves if curve is not None]

    def _adjusted(self, adjustment: Callable[[CorrectionTerms], Floats]) -> Result:
        """The scores when each half adds `adjustment(its terms)`, which is (C,), to ℓ/T."""
        results = []
        for scored, fit in zip(self.folds, self.fits, strict=True):
            offsets = np.array([terms.temperature * adjustment(terms) for terms in fit.terms])
            results.append(scored.result(decide(scored.scores, offsets, fit.second_fold)))
        return mean_result(results)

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
