"""Prior correction and calibrated stacking, on any score matrix."""

from .correction import SEED, CrossFit, beta_warning, fit_terms, thin_fold_warning
from .scores import LabelledScores, decide
from .stacking import SeenUnseenCurve, best_gamma, seen_unseen_curve, stacked_result
from .study import Corrected, CorrectionStudy
from .temperature import fit_temperature

__all__ = [
    "SEED",
    "Corrected",
    "CorrectionStudy",
    "CrossFit",
    "LabelledScores",
    "SeenUnseenCurve",
    "best_gamma",
    "beta_warning",
    "decide",
    "fit_temperature",
    "fit_terms",
    "seen_unseen_curve",
    "stacked_result",
    "thin_fold_warning",
]
