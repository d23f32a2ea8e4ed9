"""Where the predictions go."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core.inspection import Confusion, most_confused
from bzsl_core.params import is_corrected

from ..figures.chart import Chart
from ..figures.confusion import (
    class_bars_chart,
    matrix_chart,
    matrix_order,
    outcomes_chart,
    unseen_outcomes_chart,
)
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.examples import Hover, hover_data, show_gallery
from ..widgets.explanation import choose_example, show_explanation
from ..widgets.export_menu import ask
from ..widgets.live import live_params
from ..widgets.scores import FOOTER_PIXELS, has_rows, show_model_notes, show_scores
from ..widgets.text import literal, show_table

_READABLE_CLASSES = 30  # A matrix of more opens on a few of them.
_MOST_CONFUSED = 20
_LISTED_CELLS = 100
_LISTED_EXAMPLES = 200
_HINT = "Every class counts equally, so the shares that are right are U and S."


def show(view: View) -> None:
    """Draw the page."""
    show_scores(view)
    if not has_rows(view):
        return
    confusion = ask(view, "confusion", figure="confusion")
    tabs = {
        "groups": ("Seen and unseen", _groups),
        "matrix": ("Class matrix", _matrix),
        "pairs": ("Most confused pairs", _pairs),
        "classes": ("Accuracy by class", _classes),
    }
    tab, area = controls.tabs("confusion", {name: title for name, (title, _) in tabs.items()})
    with area:
        tabs[tab][1](view, confusion)
    show_model_notes(view, [_HINT] if tab == "groups" else [])


def _show(
    view: View, name: str, draw: Callable[[Confusion], Chart], also: object = None, **options: Any
) -> None:
    """Draw a chart of the confusion, and have it follow the sliders."""
    explorer, rows = view.explorer, view.rows
    live = live_params(view, lambda params, _: draw(explorer.confusion(params, rows)), also=also)
    show_chart(name, live, view.provenance(), **options)


def _groups(view: View, confusion: Confusion) -> None:
    """The outcomes of each group, and of each unseen class."""

    def beside_uncorrected(found: Confusion) -> Chart:
        """With the correction on, the outcomes before it are shown too."""
        params = found.provenance.params
        if not is_corrected(params):
            return outcomes_chart(found, height=150)
        before = view.explorer.confusion(params.replace(alpha=0, beta=0), view.rows)
        return outcomes_chart(found, height=200, uncorrected=before)

    _show(view, "outcomes", beside_uncorrected)
    if not confusion.seen[confusion.labels].all():
        _show(view, "unseen-outcomes", unseen_outcomes_chart)


def _classes(view: View, confusion: Confusion) -> None:
    """Each class's accuracy, best first within its group."""

    def bars(found: Confusion) -> Chart:
        table = found.classes().sort_values(["group", "accuracy"], ascending=[True, False])
        return class_bars_chart(table, "accuracy", "Accuracy (%)")

    _show(view, "class-accuracy", bars, fill=FOOTER_PIXELS)


def _matrix(view: View, confusion: Confusion) -> None:
    """The class matrix, in which a click opens a cell."""
    examples, selected = view.data.examples, _selected_cell(view, confusion)
    worst = []
    if len(confusion.seen) > _READABLE_CLASSES:
        options = {"worst": "Most confused classes", "all": "All classes (drag to zoom)"}
        if controls.segments("Show", "matrix", options, label_visibility="collapsed") == "worst":
            worst = most_confused(confusion.cells, _MOST_CONFUSED)
    order = matrix_order(confusion, worst)  # It holds until a slider is let go.

    def tooltip(cell: Any) -> Hover | None:
        """The first example in a cell."""
        match cell:
            case [int(column), int(row)] if 0 <= min(cell) <= max(cell) < len(order):
                rows = confusion.positions[confusion.in_cell(order[row], order[column])]
                return hover_data(examples, rows[:1])[0] if examples and len(rows) else None
        return None

    _show(
        view,
        "confusion-matrix",
        lambda found: matrix_chart(found, order, selected),
        also=order,
        on_cell=lambda column, row: _select_cell(view, order[row], order[column]),
        tooltip=None if examples is None else tooltip,
        fill=80,
    )
    _open_cell(view, confusion, confusion.cells)


def _pairs(view: View, confusion: Confusion) -> None:
    """The errors, largest first. Choosing a row opens its cell."""
    cells = confusion.cells
    errors = cells[cells["true"] != cells["predicted"]]
    into_seen = confusion.classes()["into_seen"][errors["true"]].to_numpy()
    table = confusion.to_frame().loc[errors.index]
    table = table.rename(columns={"percent": "% of the true class"})
    table["% of it into any seen class"] = into_seen
    key = f"pairs-{hash((view.data.digest, view.setting, view.rows))}"  # Its rows are theirs.

    def select() -> None:
        for place in st.session_state[key].selection.rows:
            _select_cell(view, *errors[["true", "predicted"]].iloc[place].tolist())

    choosing: dict[str, Any] = {"key": key, "on_select": select, "selection_mode": "single-row"}
    show_table(table, "confused-pairs", view.provenance(), **choosing)
    _open_cell(view, confusion, errors)


def _select_cell(view: View, true: int, predicted: int) -> None:
    view.session.put(f"{view.rows}_cell", f"{true}-{predicted}")


def _selected_cell(view: View, confusion: Confusion) -> tuple[int, int] | None:
    """The true and the predicted class of the link's cell, if there is such a cell."""
    true, _, predicted = view.session.link.get(f"{view.rows}_cell", "").partition("-")
    if {true, predicted} <= set(map(str, range(len(confusion.seen)))):
        return int(true), int(predicted)
    return None


def _open_cell(view: View, confusion: Confusion, cells: pd.DataFrame) -> None:
    """A list of these cells, and the examples in the chosen one, of which one is explained."""
    names, selected = confusion.class_names, _selected_cell(view, confusion)
    pairs = cells[["true", "predicted"]].head(_LISTED_CELLS).to_numpy().tolist()
    options = {"": "Choose a cell, or click one"}
    options |= {
        f"{t}-{p}": f"{names[t]} → {names[p]}" for t, p in [*filter(None, [selected]), *pairs]
    }
    left, right = st.columns(2)
    with left:
        controls.select("Cell", f"{view.rows}_cell", options)
    if selected is None:
        return
    true, predicted = (names[c] for c in selected)
    found = confusion.in_cell(*selected)
    if not len(found):
        st.caption(literal(f"At this setting no example of {true} is taken for {predicted}."))
        return
    # On validation several folds may score a row. One of them explains it.
    folds = dict(zip(confusion.positions[found].tolist(), confusion.folds[found], strict=True))
    rows = list(folds)
    with right:
        row = choose_example(view, dict.fromkeys(rows[:_LISTED_EXAMPLES], true), optional=False)
    if view.data.examples is not None:
        st.markdown(f"**{literal(true)}** taken for **{literal(predicted)}**")
        show_gallery(view.data.examples, rows)
    if row is not None:
        fold = int(folds[row]) if view.on_validation else None
        show_explanation(view, row, view.provenance(), fold)
