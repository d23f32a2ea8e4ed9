"""Prior correction and calibrated stacking, on any score matrix."""

from .cross_fit import SEED, CrossFit, thin_fold_warning
from .decide import decide
from .stacking import (
    SeenUnseenCurve,
    best_gamma,
    cross_fitted_stacking,
    seen_unseen_curve,
    stacked_result,
)
from .study import LabelledScores, StrengthSearch, ablation_tables, search_strengths, strength_map

__all__ = [
    "SEED",
    "CrossFit",
    "LabelledScores",
    "SeenUnseenCurve",
    "StrengthSearch",
    "ablation_tables",
    "best_gamma",
    "cross_fitted_stacking",
    "decide",
    "search_strengths",
    "seen_unseen_curve",
    "stacked_result",
    "strength_map",
    "thin_fold_warning",
]
