"""The Learn section. A lesson is a module that computes a scene, and a Markdown file of prose."""

from . import bias, fooling, generalized, hierarchy, kappa, predictive, zero_shot
from .lesson import Lesson

LESSONS: dict[str, Lesson] = {
    module.LESSON.name: module.LESSON
    for module in (zero_shot, generalized, hierarchy, predictive, kappa, bias, fooling)
}
