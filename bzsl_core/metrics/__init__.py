"""The generalized zero-shot scores, and their bootstrap intervals."""

from .bootstrap import LEVEL, Intervals, difference_intervals, score_intervals
from .scores import (
    Result,
    by_letter,
    json_scores,
    mean_result,
    score_predictions,
    unseen_only_accuracy,
)

__all__ = [
    "LEVEL",
    "Intervals",
    "Result",
    "by_letter",
    "difference_intervals",
    "json_scores",
    "mean_result",
    "score_intervals",
    "score_predictions",
    "unseen_only_accuracy",
]
