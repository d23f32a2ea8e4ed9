"""Where the predictions go."""

import numpy as np
import pandas as pd
import streamlit as st

from bzsl_core import Params
from bzsl_core.evaluation import Evaluator
from bzsl_core.inspection import class_table, confusion_cells, most_confused, outcome_shares
from bzsl_core.params import is_corrected
from bzsl_core.support import Ints

from ..figures.confusion import class_bars_chart, matrix_chart, named_cells, outcomes_chart
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.explanation import choose_example, show_explanation
from ..widgets.scores import has_rows, show_model_notes, show_scores
from ..widgets.text import show_table

_TABS = {
    "groups": "Seen and unseen",
    "matrix": "Class matrix",
    "pairs": "Most confused pairs",
    "classes": "Accuracy by class",
}
_READABLE_CLASSES = 30
_LISTED_CELLS = 100


def show(view: View) -> None:
    show_scores(view)
    if not has_rows(view):
        return
    evaluator, params = view.evaluators[0], view.adapted(view.params)
    data, predictions = evaluator.data, evaluator.predict(params)
    cells = confusion_cells(data.test_labels, predictions, len(data.seen))
    tab, area = controls.tabs("confusion", _TABS)
    with area:
        if tab == "groups":
            _groups(view, evaluator, params)
        elif tab == "matrix":
            _matrix(view, evaluator, params, predictions, cells)
        elif tab == "pairs":
            errors = named_cells(cells[cells["true"] != cells["predicted"]], data.class_names)
            errors = errors.rename(columns={"percent": "% of the true class"})
            show_table(errors, "confused-pairs", view.provenance())
        else:
            table = class_table(data.test_labels, predictions, data.seen, data.class_names)
            table = table.sort_values(["group", "accuracy"], ascending=[True, False])
            chart = class_bars_chart(table, "accuracy", "Accuracy (%)")
            show_chart("class-accuracy", chart, view.provenance())
    show_model_notes(view)


def _groups(view: View, evaluator: Evaluator, params: Params) -> None:
    stages = {"uncorrected": params.replace(alpha=0, beta=0)}
    stages |= {"corrected": params} if is_corrected(params) else {}
    labels, seen = evaluator.data.test_labels, evaluator.data.seen
    shares = {
        name: outcome_shares(labels, evaluator.predict(p), seen) for name, p in stages.items()
    }
    show_chart("outcomes", outcomes_chart(shares), view.provenance())
    if not is_corrected(params):
        st.caption("Move α or β to see the corrected shares beside these.")


def _matrix(
    view: View, evaluator: Evaluator, params: Params, predictions: Ints, cells: pd.DataFrame
) -> None:
    data, session = evaluator.data, view.session
    names, classes = data.class_names, list(range(len(data.seen)))
    key, selected = f"{view.rows}_cell", None
    true, _, predicted = session.link.get(key, "").partition("-")
    if {true, predicted} <= set(map(str, classes)):
        selected = int(true), int(predicted)

    def select(point: list[float]) -> None:
        session.put(key, f"{point[0]:.0f}-{point[1]:.0f}")

    plot = st.container()
    if len(classes) > _READABLE_CLASSES:
        options = {"all": "All classes (drag to zoom)", "worst": "The most confused classes"}
        if controls.segments("Show", "matrix", options, label_visibility="collapsed") == "worst":
            classes = most_confused(cells, _READABLE_CLASSES) or classes
    with plot:
        chart = matrix_chart(cells, classes, names, data.seen, selected)
        show_chart("confusion-matrix", chart, view.provenance(), select)

    pairs = cells[["true", "predicted"]].head(_LISTED_CELLS).to_numpy().tolist()
    options = {"": "Choose a cell, or click one"}
    options |= {
        f"{t}-{p}": f"{names[t]} → {names[p]}" for t, p in [*filter(None, [selected]), *pairs]
    }
    left, right = st.columns(2)
    with left:
        controls.select("Cell", key, options)
    if selected is None:
        return
    rows = data.test_rows[(data.test_labels == selected[0]) & (predictions == selected[1])]
    if not len(rows):
        st.caption("At this setting no example falls in that cell.")
        return
    with right:
        row = choose_example(np.sort(rows), data.labels, names, optional=False)
    show_explanation(evaluator, params, row or 0, view.provenance())
