"""Why U collapses once seen classes compete, and why the summary is H."""

import numpy as np

from bzsl_core import Params
from bzsl_core.calibration import decide
from bzsl_core.metrics import score_predictions

from ..figures.lessons import summaries_chart
from .lesson import Choice, Lesson, Scene, Slider, State, built_in, evaluator_of

_SEARCHES = {"unseen": "Unseen classes only", "all": "All classes"}


def _controls(state: State) -> list[Choice | Slider]:
    return [
        Choice("search", "The model may answer with", _SEARCHES, "unseen"),
        Slider("beta", "**β** Favour the seen classes", [step / 10 for step in range(11)], 0),
    ]


def _stage(state: State) -> Scene:
    data, params = built_in("letters"), Params(beta=state["beta"])
    evaluator = evaluator_of(data)
    result = evaluator.evaluate(params)
    if state["search"] == "unseen":
        predictions = decide(evaluator.scores(params), np.where(data.seen, -np.inf, 0))
        result = score_predictions(data.test_labels, predictions, data.seen)
    mean = (result.unseen + result.seen) / 2
    facts = vars(result) | {"mean": mean, "share": 100 * data.seen[data.test_labels].mean()}
    return Scene(summaries_chart(result), facts, data, params, "confusion")


LESSON = Lesson("generalized", _controls, _stage)
