"""Charts and small tables that stay mounted, and follow a slider that is dragged."""

from collections.abc import Callable
from typing import Any

from ..export.tables import csv_text
from ..figures.chart import Chart
from ..viewer.frames import LiveView, Prose
from .examples import Hover
from .live import display, mount, offer, slider_values


def show_chart(
    name: str,
    chart: Chart | LiveView[Chart],
    provenance: str,
    on_click: Callable[[Any], object] | None = None,
    *,
    on_cell: Callable[[int, int], object] | None = None,
    fixed: bool = False,
    tooltip: Callable[[Any], Hover | None] | None = None,
    fill: int | None = None,
) -> None:
    """Draw a chart, with its downloads.

    chart     Unless it is a LiveView, a drag shows it as pending.
    on_click  Is given the customdata of a point in a CLICKABLE trace.
    on_cell   Is given the column and row of a heat map's cell, from the click's coordinates.
    fixed     Says that no slider changes it, so that it is never pending.
    tooltip   Is given a hovered point's customdata or, with `on_cell`, a [column, row]. It runs in
              another thread, and must check what it is given.
    fill      Stretches the chart to this many pixels above the bottom of the window.
    """
    handlers: dict[str, Callable[[Any], object]] = {}
    if on_click:
        handlers["click"] = on_click
    if on_cell:
        handlers["cell"] = lambda cell: on_cell(*cell)
    values = slider_values()

    def csv(_: None) -> str:
        drawn = chart.at(values, "") if isinstance(chart, LiveView) else chart
        return csv_text(drawn.table, provenance)

    data = display(name, chart) | {
        "name": name,
        "csv": offer(csv, (name, provenance, "csv")),
        "provenance": provenance,
        "events": list(handlers),
        "tooltips": tooltip and offer(tooltip, (name, provenance, "tooltips")),
        "fill": fill,
    }
    if fixed:
        data["sliders"] = []
    mount("chart", f"chart-{name}", data, **handlers)


def show_live_table(name: str, table: LiveView[Prose]) -> None:
    """Draw a few rows of words."""
    mount("prose", f"table-{name}", display(name, table))
