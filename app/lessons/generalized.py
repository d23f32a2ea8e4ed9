"""Why U collapses once seen classes compete, and why the summary is H."""

from collections.abc import Mapping
from typing import Any

from ..figures.chart import Chart
from ..figures.lessons import summaries_chart
from .controls import Choice, Control, Slider
from .lesson import Lesson, State

_SEARCHES = {"unseen": "Unseen classes only", "all": "All classes"}


class Generalized(Lesson):
    """The letters, classified among the unseen classes alone or among all."""

    name, tab = "generalized", "Generalized"
    source, opens = "letters", ("confusion", {})

    @staticmethod
    def controls(state: State) -> list[Control]:
        """Who competes, and once all do, how much the seen classes are favoured."""
        search = Choice("search", "The model may answer with", _SEARCHES, "unseen")
        if state.get("search") != "all":
            return [search]
        stops = [step / 10 for step in range(11)]
        return [search, Slider("beta", "**β** Favour the seen classes", stops, 0)]

    def chart(self) -> Chart:
        """U alone for the classic task, which has no other score; else every summary."""
        if self.state["search"] == "unseen":
            return summaries_chart(self.explorer.unseen_only(self.params), None)
        result = self.explorer.evaluate(self.params)
        return summaries_chart(result.unseen, result)

    def facts(self) -> Mapping[str, Any]:
        """The scores of both tasks."""
        result, data = self.explorer.evaluate(self.params), self.data
        return vars(result) | {
            "alone": self.explorer.unseen_only(self.params),
            "mean": (result.unseen + result.seen) / 2,
            "share": 100 * data.seen[data.test_labels].mean(),
        }

    @property
    def note(self) -> str:
        """The dashboard has no classic task."""
        if self.state["search"] == "all":
            return ""
        return "The dashboard always lets all classes compete, so its U is not the one shown here."
