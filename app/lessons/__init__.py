"""The Learn section. A lesson is a class that computes its figure, and a Markdown file of prose."""

from bzsl_core import Dataset, InputError

from .bias import Bias
from .fooling import Fooling
from .generalized import Generalized
from .hierarchy import Hierarchy
from .hull import Hull
from .kappa import Kappa
from .lesson import Lesson
from .names import Names
from .predictive import Predictive
from .together import Together
from .zero_shot import ZeroShot

__all__ = ["LESSONS", "Lesson", "lesson_data"]

#: By the name that a link holds, in the order in which they are taught.
LESSONS: dict[str, type[Lesson]] = {
    lesson.name: lesson
    for lesson in (
        *(ZeroShot, Generalized, Hierarchy, Predictive, Kappa),
        *(Bias, Fooling, Hull, Names, Together),
    )
}


def lesson_data(spec: str) -> Dataset:
    """The data of a lesson, from its name and the controls that shape it: "bias?share=20"."""
    name, _, query = spec.partition("?")
    if name not in LESSONS:
        raise InputError(f"There is no lesson {name!r}. Use one of: {', '.join(LESSONS)}.")
    return LESSONS[name].from_query(query).data
