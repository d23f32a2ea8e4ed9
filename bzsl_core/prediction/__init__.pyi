from .answers import Answers, answers_of
from .check import Check
from .edits import NONE_OF_THESE
from .guarantee import Guarantee, rate_text
from .model_file import read_model
from .new_row import Placement
from .predictor import Predictor
from .reading import Pile, PileReader
from .trust import Trust

__all__ = [
    "NONE_OF_THESE",
    "Answers",
    "Check",
    "Guarantee",
    "Pile",
    "PileReader",
    "Placement",
    "Predictor",
    "Trust",
    "answers_of",
    "rate_text",
    "read_model",
]
