"""Choosing settings on validation, and comparing tuned models."""

from .class_splits import MAX_SPLITS
from .comparison_record import ClassSplit, Comparison, Row
from .lineup import chosen, contenders
from .plan import GRID, Plan, Search, Trial
from .store import SearchStore

__all__ = [
    "GRID",
    "MAX_SPLITS",
    "ClassSplit",
    "Comparison",
    "Plan",
    "Row",
    "Search",
    "SearchStore",
    "Trial",
    "chosen",
    "contenders",
]
