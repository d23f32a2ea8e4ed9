"""Moved."""

from .comparison import Comparison as Comparison  # MOVED: bzsl_core.selection.comparison
from .comparison import Row as Row  # MOVED: bzsl_core.selection.comparison
