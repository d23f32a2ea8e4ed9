"""The generalized zero-shot scores, and their bootstrap intervals."""

from .predictions import LEVEL, FoldPredictions, Intervals, Predictions
from .scores import Result, by_letter, harmonic_mean, json_scores, mean_result, score_predictions

__all__ = [
    "LEVEL",
    "FoldPredictions",
    "Intervals",
    "Predictions",
    "Result",
    "by_letter",
    "harmonic_mean",
    "json_scores",
    "mean_result",
    "score_predictions",
]
