"""Scores of the test rows and of the validation task, with each stage cached."""

from .budget import bytes_needed, share_that_fits
from .evaluator import DEFAULT_BUDGET, Caches, Evaluator
from .shots import evaluate_with_shots
from .validation import Validation
from .warm import Warmer

__all__ = [
    "DEFAULT_BUDGET",
    "Caches",
    "Evaluator",
    "Validation",
    "Warmer",
    "bytes_needed",
    "evaluate_with_shots",
    "share_that_fits",
]
