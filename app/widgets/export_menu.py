"""Take the current view away: as code, as LaTeX, or as a fitted model."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bzsl_core import InputError
from bzsl_core.params import is_corrected

from ..export.reproduce import SHELLS, Call, Recipe
from ..export.tables import latex_text, results_table
from ..state.view import View
from .handout import offer_handout
from .text import download, show_error


@dataclass
class PagePython:
    """The calls that one drawing of a page has made, and where the open menu shows them."""

    view: View | None = None
    calls: dict[str, Call] = field(default_factory=dict)  # by their code, so that none repeats
    slot: DeltaGenerator | None = None

    @classmethod
    def of(cls, view: View) -> "PagePython":
        """That of this view. Each drawing of a page has a new view, and so starts with no call."""
        page = view.session.state(cls)
        if page.view is not view:
            page.view, page.calls, page.slot = view, {}, None
        return page

    def draw(self) -> None:
        """Show the program as it stands, if the menu is open."""
        if self.view and self.slot is not None:
            code = _recipe(self.view).python(self.view.provenance(), list(self.calls.values()))
            self.slot.code(code, "python", wrap_lines=True)


def mention(
    view: View,
    method: str,
    *arguments: Any,
    figure: str | None = None,
    prints: str = Call.prints,
    **keywords: Any,
) -> Call:
    """Add a `Call` on the Explorer to the page's exported Python, and return it, not yet run."""
    call, page = Call(method, arguments, keywords, figure, prints), PagePython.of(view)
    page.calls[call.code(view.rows)] = call
    page.draw()
    return call


def ask(view: View, method: str, *arguments: Any, **keywords: Any) -> Any:
    """`mention` a call, make it at the view's setting and rows, and return its record."""
    call = mention(view, method, *arguments, **keywords)
    return call.run(view.explorer, view.params, view.rows)


def export_menu(view: View) -> None:
    """The Export button. What it holds is made only while it is open."""
    menu = st.popover("Export", icon=":material/ios_share:", key="export", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=560):
        titles = ["Python", "Command line", "LaTeX", "Model", "Handout"]
        python, command, latex, model, handout = st.tabs(titles)
        page = PagePython.of(view)
        page.slot = python.empty()
        page.draw()
        with command:
            _show_command(view)
        latex.code(_scores_as_latex(view), "latex", wrap_lines=True)
        with model:
            _offer_model(view)
        with handout:
            offer_handout(view)
        st.caption("The address bar holds a link to this view. Each chart has its own downloads.")


def _recipe(view: View) -> Recipe:
    """What gives the scores of this view."""
    data = view.session.lesson_spec or view.public_request
    return Recipe(data, view.params, view.setting.n_components, view.rows)


def _show_command(view: View) -> None:
    """The command line, quoted at first for the usual shell of the visitor's system."""
    words = _recipe(view).command()
    if words is None:
        st.caption("A lesson's data is in no file, so there is no command for it. Use the Python.")
        return
    on_windows = "Windows" in st.context.headers.get("User-Agent", "")
    usual = list(SHELLS).index("PowerShell") if on_windows else 0
    shell = st.radio("Shell", list(SHELLS), usual, horizontal=True, label_visibility="collapsed")
    try:
        st.code(SHELLS[shell](words), "bash", wrap_lines=True)
    except ValueError as error:
        show_error(f"{error} Choose another shell.")


def _scores_as_latex(view: View) -> str:
    """A table of one row: the scores with their intervals, under their provenance."""
    name, predictions = view.data.name, view.explorer.predictions(view.params, view.rows)
    table = results_table({name: predictions.result}, "Data", {name: predictions.intervals()})
    return latex_text(table, view.provenance())


def _offer_model(view: View) -> None:
    """Fit the model when asked, and offer its file."""
    st.caption("A file for `bzsl predict`, with its scaling, PCA and temperature.")
    corrected = st.checkbox("Include the prior correction", disabled=not is_corrected(view.params))
    corrected = corrected and is_corrected(view.params)
    all_rows = st.checkbox("Fit on the test rows too", disabled=corrected) and not corrected
    if not st.button("Prepare the model"):
        return
    try:
        with st.spinner("Fitting the temperature on validation…"):
            model = view.explorer.fit(
                view.params,
                with_correction=corrected,
                all_rows=all_rows,
                origin=view.setting.origin,
            )
    except InputError as error:
        show_error(str(error))
    else:
        download("model.npz", model.to_bytes(), "model.npz")
