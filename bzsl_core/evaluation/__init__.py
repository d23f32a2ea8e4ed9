"""Scores of the test rows and of the validation task, with each stage cached."""

from .budget import bytes_needed, share_that_fits
from .caches import DEFAULT_BUDGET, Caches
from .evaluator import Evaluator
from .provenance import (
    NOT_ZERO_SHOT,
    ORIGINS,
    PRETRAINED,
    TRANSDUCTIVE,
    ZERO_SHOT,
    Provenance,
    describe_data,
)
from .shots import evaluate_with_shots
from .tasks import Task, Validation
from .warm import Warmer

__all__ = [
    "DEFAULT_BUDGET",
    "NOT_ZERO_SHOT",
    "ORIGINS",
    "PRETRAINED",
    "TRANSDUCTIVE",
    "ZERO_SHOT",
    "Caches",
    "Evaluator",
    "Provenance",
    "Task",
    "Validation",
    "Warmer",
    "bytes_needed",
    "describe_data",
    "evaluate_with_shots",
    "share_that_fits",
]
