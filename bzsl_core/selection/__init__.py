"""Choosing settings on validation, and comparing tuned models."""

from .candidates import candidates_for, chosen
from .class_splits import MAX_SPLITS
from .comparison import ClassSplit, Comparison, Row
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
    "candidates_for",
    "chosen",
]
