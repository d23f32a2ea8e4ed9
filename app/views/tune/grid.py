"""H over any two sliders, always on validation."""

from dataclasses import replace

import streamlit as st

from bzsl_core.families import family_of
from bzsl_core.inspection import sliders_of
from bzsl_core.params import PARAMETERS

from ...figures.heat_map import heat_map_chart
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.export_menu import ask
from ...widgets.progress import working

_OURS = ("prototype_weight", "unseen_bias")


def show_heat_map(view: View) -> None:
    """Draw the choice of axes, and the map. A click on a cell moves both sliders."""
    reads = family_of(view.params).parameters
    sliders = [*sliders_of(view.params), *(name for name in _OURS if name in reads)]
    symbols = {name: PARAMETERS[name].symbol for name in sliders}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        across = _axis("Across", "across", symbols, "kappa1")
        del symbols[across]
        up = _axis("Up", "up", symbols, "s" if "s" in symbols else "shrinkage")
        st.caption("Always on validation. Click a cell to set the sliders.", width="stretch")
    with working("Scoring the grid…") as progress:
        record = ask(
            view, "heat_map", across, up, figure="heat_map", rows="validation", progress=progress
        )

    def move(column: int, row: int) -> None:
        """Set the two sliders to a cell's values."""
        view.session.move(across, record.across_values[column], "validation")
        view.session.move(up, record.up_values[row], "validation")

    corrects = bool({across, up} & {"alpha", "beta"})
    note = replace(view, on_validation=True).provenance(unseen_labels=corrects)
    show_chart("heat-map", heat_map_chart(record, "Validation H"), note, on_cell=move)


def _axis(label: str, key: str, symbols: dict[str, str], usual: str) -> str:
    """A select box for one axis, and the name of the setting chosen."""
    return controls.select(label, key, symbols, usual if usual in symbols else None, width=110)
