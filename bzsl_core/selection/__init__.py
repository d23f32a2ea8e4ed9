"""Choosing settings on validation, and comparing tuned models."""

from ..families.registry import describe
from .class_splits import MAX_SPLITS
from .comparison_record import ClassSplit, Comparison, Row
from .contenders import chosen, contenders
from .plan import ADDITIONS, GRID, Plan, Search, Trial
from .store import SearchStore
from .tuning import Validator

__all__ = [
    "ADDITIONS",
    "GRID",
    "MAX_SPLITS",
    "ClassSplit",
    "Comparison",
    "Plan",
    "Row",
    "Search",
    "SearchStore",
    "Trial",
    "Validator",
    "chosen",
    "contenders",
    "describe",
]
