"""Assignments: a lecturer's Markdown file, the students' hand-ins, and their marks."""

from .assignment import Assignment, read_assignment
from .hand_in import HandIn
from .marking import Marking
from .questions import ClassQuestion, Goal, NumberQuestion, Question

__all__ = [
    "Assignment",
    "ClassQuestion",
    "Goal",
    "HandIn",
    "Marking",
    "NumberQuestion",
    "Question",
    "read_assignment",
]
