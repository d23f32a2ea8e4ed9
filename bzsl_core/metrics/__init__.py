"""The generalized zero-shot scores, and their bootstrap intervals."""

from .predictions import (
    LEVEL,
    FoldPredictions,
    Intervals,
    Predictions,
    difference_intervals,
    score_intervals,
)
from .scores import (
    Result,
    by_letter,
    harmonic_mean,
    json_scores,
    mean_result,
    score_predictions,
    unseen_only_accuracy,
)

__all__ = [
    "LEVEL",
    "FoldPredictions",
    "Intervals",
    "Predictions",
    "Result",
    "by_letter",
    "difference_intervals",
    "harmonic_mean",
    "json_scores",
    "mean_result",
    "score_intervals",
    "score_predictions",
    "unseen_only_accuracy",
]
