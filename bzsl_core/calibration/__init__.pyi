from .correction import SEED, beta_warning
from .score_files import preview_scores, read_scores
from .scores import LabelledScores
from .stacking import SeenUnseenCurve
from .study import Corrected, CorrectionStudy

__all__ = [
    "SEED",
    "Corrected",
    "CorrectionStudy",
    "LabelledScores",
    "SeenUnseenCurve",
    "beta_warning",
    "preview_scores",
    "read_scores",
]
