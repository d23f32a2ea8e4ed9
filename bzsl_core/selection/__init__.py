"""Choosing settings on validation, and comparing tuned models."""

from .candidates import Candidate, candidates_for, chosen, named
from .class_splits import MAX_SPLITS
from .comparison import ClassSplit, Comparison, Row
from .methods import Method
from .plan import GRID, Plan, Search, Trial
from .supplied import matched
