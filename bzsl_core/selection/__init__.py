"""Choosing settings on validation, and comparing tuned models."""

from ..families.registry import describe
from .comparison import Row, compare_models, scored_test_rows
from .plan import ADDITIONS, GRID, Plan, Search, Trial
from .store import SearchStore
from .tuning import Validator

__all__ = [
    "ADDITIONS",
    "GRID",
    "Plan",
    "Row",
    "Search",
    "SearchStore",
    "Trial",
    "Validator",
    "compare_models",
    "describe",
    "scored_test_rows",
]
