"""A Plotly chart that stays mounted, so that it keeps its zoom and never flashes."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import streamlit as st

from ..export.tables import csv_text
from ..figures.chart import Chart
from .controls import guarded

_SCRIPT = (files(__package__) / "chart.js").read_text("utf-8")


def show_chart(
    name: str,
    chart: Chart,
    provenance: str,
    on_click: Callable[[Any], object] | None = None,
    on_scrub: Callable[[float], object] | None = None,
) -> None:
    """`on_click` is given a point's customdata, and `on_scrub` the value that scrubbing left."""
    key = f"chart-{name}"

    def relay(event: str, handler: Callable[[Any], object] | None) -> Callable[[], None]:
        def callback() -> None:
            if handler and (value := st.session_state[key].get(event)) is not None:
                handler(value)

        return guarded(callback)

    # Registering the same definition again is free, and the registry belongs to one runtime.
    component = st.components.v2.component("bzsl_chart", js=_SCRIPT, isolate_styles=False)
    component(
        key=key,
        data={
            "name": name,
            "figure": chart.to_json(),
            "csv": csv_text(chart.table, provenance),
            "description": chart.description,
            "provenance": provenance,
            "scrub": chart.scrub and vars(chart.scrub),
        },
        on_click_change=relay("click", on_click),
        on_scrub_change=relay("scrub", on_scrub),
    )
