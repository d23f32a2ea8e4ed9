"""Prior correction and calibrated stacking, on any score matrix."""

from .carry_over import beta_warning
from .corrected import Corrected
from .cross_fit import SEED, CrossFit, thin_fold_warning
from .decide import decide
from .scores import LabelledScores
from .stacking import SeenUnseenCurve, best_gamma, seen_unseen_curve, stacked_result
from .study import CorrectionStudy
from .temperature import fit_temperature
from .terms import fit_terms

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
