"""Two ways to fool yourself: tuning on test rows, and trusting a 2-D picture."""

from functools import cache

import numpy as np
import pandas as pd

from bzsl_core import Params
from bzsl_core.data import rank_within_class
from bzsl_core.evaluation import Evaluator, Validation
from bzsl_core.inspection import contours_of, plane_of
from bzsl_core.io import opening_params
from bzsl_core.metrics import score_predictions
from bzsl_core.params import DEFAULTS
from bzsl_core.selection import GRID
from bzsl_core.support import Floats

from ..figures.contours import contour_chart
from ..figures.lessons import optimism_chart
from .lesson import CACHES, Choice, Lesson, Scene, Slider, State, built_in, evaluator_of

_TRAPS = {"tuning": "Tuning on test", "plane": "A 2-D picture"}
_TRIED = (1, 2, 4, 8, 16, 32, 64)
_REPEATS = 40


def _controls(state: State) -> list[Choice | Slider]:
    trap = Choice("trap", "The trap", _TRAPS, "tuning")
    if state.get("trap") == "plane":
        return [trap]
    return [trap, Slider("rows", "Test examples of each class", (2, 3, 5, 10, 20, 50), 3)]


@cache
def _candidates() -> tuple[list[Params], Floats]:
    """Seeded settings from the search's grid, and their H on validation."""
    rng = np.random.default_rng(0)
    names = [name for name in GRID if name != "a0"]
    settings = [
        DEFAULTS.replace(**{name: rng.choice(GRID[name]).item() for name in names})
        for _ in range(max(_TRIED))
    ]
    validation = Validation(built_in("letters"), "auto", CACHES)
    return settings, np.array([validation.evaluate(params).harmonic for params in settings])


@cache
def optimism(rows_a_class: int) -> pd.DataFrame:
    """Mean H of the best of n settings: on a small test set, and on the rows kept out of it."""
    data, (settings, on_validation) = built_in("letters"), _candidates()
    predictions = [evaluator_of(data).predict(params) for params in settings]
    rng, records = np.random.default_rng(0), []
    for _ in range(_REPEATS):
        in_test = rank_within_class(data.test_labels, rng) < rows_a_class
        reported, fresh = (
            [score_predictions(data.test_labels[r], p[r], data.seen).harmonic for p in predictions]
            for r in (in_test, ~in_test)
        )
        order = rng.permutation(len(settings))
        for n in _TRIED:
            for way, merit in (("test", np.array(reported)), ("validation", on_validation)):
                best = order[merit[order[:n]].argmax()]
                records.append((way, n, reported[best], fresh[best]))
    table = pd.DataFrame(records, columns=["tuned on", "settings", "reported", "fresh"])
    return table.groupby(["tuned on", "settings"], as_index=False).mean()


def _stage(state: State) -> Scene:
    data, params = built_in("letters"), opening_params("letters") or DEFAULTS
    evaluator, target = evaluator_of(data), data.class_names.index("R")
    if state["trap"] == "tuning":
        table = optimism(int(state["rows"]))
        last = table[table["settings"] == max(_TRIED)].set_index("tuned on")
        gaps = (last["reported"] - last["fresh"]).to_dict()
        return Scene(optimism_chart(table), gaps, data, params, "tune")
    plane = plane_of(evaluator, params, target)
    contours = contours_of(evaluator, params, target, plane)
    facts = {
        "variance": plane.variance_shares.sum(),
        "in_two": Evaluator(data, 2, CACHES).evaluate(params).seen,
        "in_all": evaluator.evaluate(params).seen,
    }
    chart = contour_chart(plane, contours, data.class_names, data.seen, reveal=True)
    return Scene(chart, facts, data, params, "meta-classes", {"reveal": "1"}, variant="plane")


LESSON = Lesson("fooling", _controls, _stage)
