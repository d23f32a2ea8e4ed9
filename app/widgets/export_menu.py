"""Take the current view away: as code, as LaTeX, or as a fitted model."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bzsl_core import InputError
from bzsl_core.evaluation import Provenance
from bzsl_core.params import is_corrected

from ..export.reproduce import SHELLS, Call, Recipe
from ..export.tables import latex_text, score_columns
from ..state.view import View
from .handout import offer_handout
from .text import download, message_of, show_error


@dataclass
class PagePython:
    """The calls that one drawing of a page has made, and where the open menu shows them."""

    view: View | None = None
    calls: dict[str, Call] = field(default_factory=dict)  # by their code, so that none repeats
    records: list[Any] = field(default_factory=list)  # of the calls that were run
    slot: DeltaGenerator | None = None

    @classmethod
    def of(cls, view: View) -> "PagePython":
        """That of this view. Each drawing of a page has a new view, and so starts with no call."""
        page = view.session.state(cls)
        if page.view is not view:
            page.view, page.calls, page.records, page.slot = view, {}, [], None
        return page

    def draw(self) -> None:
        """Show the program as it stands, if the menu is open."""
        if self.view and self.slot is not None:
            note = provenance_of(self.view, *self.records)
            code = recipe_of(self.view).python(note, list(self.calls.values()))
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
    call, page = mention(view, method, *arguments, **keywords), PagePython.of(view)
    page.records.append(record := call.run(view.explorer, view.params, view.rows))
    page.draw()
    return record


def provenance_of(view: View, *records: Any) -> str:
    """The view's provenance, with the marks of all that these records computed."""
    own = view.explorer.provenance(view.params, view.rows, origin=view.setting.origin)
    theirs = (getattr(record, "provenance", None) for record in records)
    found = [own, *(each for each in theirs if isinstance(each, Provenance))]
    unseen_labels = not all(each.strictly_zero_shot for each in found)
    adapted = any(each.transductive for each in found)
    return str(replace(own, unseen_labels=unseen_labels, adapted=adapted))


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
            show_command(recipe_of(view).command())
        latex.code(_scores_as_latex(view), "latex", wrap_lines=True)
        with model:
            _offer_model(view)
        with handout:
            offer_handout(view)
        st.caption("The address bar holds a link to this view.")


def recipe_of(view: View) -> Recipe:
    """What gives the scores of this view."""
    data = view.session.lesson_spec or view.public_request
    return Recipe(data, view.params, view.setting.n_components, view.rows, view.data.members)


def show_command(words: list[str] | None) -> None:
    """The words of `Recipe.command`, quoted at first for the visitor's usual shell."""
    if words is None:
        st.caption("No command has a lesson's data, or swapped members. Use the Python.")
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
    answers = view.explorer.predictions(view.params, view.rows)
    row = {"Data": view.data.name, **score_columns(answers.result, answers.intervals())}
    return latex_text(pd.DataFrame([row]), view.provenance())


def _offer_model(view: View) -> None:
    """Fit the model when asked, and offer its file."""
    st.caption("A file for `bzsl predict`, with its scaling, PCA and temperature.")
    corrected = is_corrected(view.params)
    all_rows = st.checkbox("Fit on the test rows too", disabled=corrected) and not corrected
    if not st.button("Prepare the model"):
        return
    try:
        with st.spinner("Fitting the temperature on validation…"):
            options = {"with_correction": corrected, "all_rows": all_rows}
            model = view.explorer.fit(view.params, origin=view.setting.origin, **options)
    except InputError as error:
        show_error(message_of(error))
    else:
        download("model.npz", model.to_bytes(), "model.npz")
        st.text(model.disclosure)
