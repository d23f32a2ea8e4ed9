"""The Export menu of a comparison, in place of that of the sliders' setting."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from ...export.comparison import comparison_csv, comparison_flags, comparison_latex
from ...export.reproduce import Call
from ...export.tables import csv_text, latex_text
from ...state.view import View
from ...widgets.export_menu import recipe_of, show_command
from ...widgets.text import download
from .kept import KeptComparison


def offer_comparison(
    view: View,
    run: KeptComparison,
    name: str,
    note: str,
    against: str | None = None,
    table: pd.DataFrame | None = None,
) -> None:
    """Draw the menu. A `table` stands in for the comparison's own, whose test scores are hidden."""
    menu = st.popover("Export", icon=":material/ios_share:", key="export", on_change="rerun")
    if not menu.open:
        return
    comparison = run.comparison
    csv = comparison_csv(comparison, against) if table is None else csv_text(table, note)
    latex = comparison_latex(comparison, against) if table is None else latex_text(table, note)
    recipe = replace(recipe_of(view), params=None, n_components=run.n_components)
    with menu, st.container(width=560):
        with st.container(horizontal=True):
            download("CSV", csv, f"{name}.csv")
            download("LaTeX", latex, f"{name}.tex")
            if comparison.redrawn and table is None:
                download("Each split", csv_text(comparison.by_split(), note), "each-split.csv")
        python, command, typeset = st.tabs(["Python", "Command line", "LaTeX"])
        call = Call("compare", keywords=run.keywords, figure="comparison")
        python.code(recipe.python(note, [call]), "python", wrap_lines=True)
        with command:
            show_command(recipe.command("compare", comparison_flags(run.keywords)))
        typeset.code(latex, "latex", wrap_lines=True)
