"""A fitted model at work on new examples: its answers, how far to trust them, and corrections."""

from .answers import NONE_OF_THESE, Answers, ClassCounts
from .new_row import Placement
from .pile import Pile
from .trust import Trust

__all__ = ["NONE_OF_THESE", "Answers", "ClassCounts", "Pile", "Placement", "Trust"]
