"""Choosing settings on validation, and comparing tuned models."""

from .comparison import Row, compare_models, describe, scored_test_rows
from .store import SearchStore
from .tuning import GRID, Plan, Search, Validator

__all__ = [
    "GRID",
    "Plan",
    "Row",
    "Search",
    "SearchStore",
    "Validator",
    "compare_models",
    "describe",
    "scored_test_rows",
]
