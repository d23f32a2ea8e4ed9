from .answers import Acceptance, Answers, ClassCounts, answers_of
from .check import Check
from .edits import NONE_OF_THESE
from .guarantee import Guarantee, rate_text
from .new_row import Placement
from .pile import Pile
from .predictor import Predictor
from .trust import Trust

__all__ = [
    "NONE_OF_THESE",
    "Acceptance",
    "Answers",
    "Check",
    "ClassCounts",
    "Guarantee",
    "Pile",
    "Placement",
    "Predictor",
    "Trust",
    "answers_of",
    "rate_text",
]
