"""The strip at the top of a page: U, S, H and A, their marks, and the export menu."""

from collections.abc import Iterable

import streamlit as st

from bzsl_core import Params

from ..figures.scores import Mark, Scores, marks_of, score_legend
from ..state.view import View
from ..viewer.frames import LiveView
from .export_menu import export_menu
from .live import display, live_params, mount
from .progress import spinner_unless
from .text import literal, show_footer

#: What a chart that fills the window leaves for the line under the page.
FOOTER_PIXELS = 44


def show_scores(view: View, export: bool = True) -> None:
    """The view's scores, which follow its sliders, and any reason to distrust them."""
    explorer, rows = view.explorer, view.rows
    sampled = [Mark("Stratified sample", "note")] if view.workspace.request.sample < 1 else []

    def scores_at(params: Params, along: str) -> Scores:
        return Scores(explorer.evaluate(params, rows), marks_of(explorer, params, rows) + sampled)

    strip = st.container(horizontal=True, vertical_alignment="center", key="strip")
    # This keeps its place when empty, so that a warning does not remount the charts below it.
    with st.container():
        with spinner_unless(explorer.is_quick(view.params, rows), "Fitting the model…"):
            explorer.evaluate(view.params, rows)
        summary = explorer.summary(view.params, rows)
        for warning in summary.warnings:
            st.warning(literal(warning))
    with strip:
        show_strip(live_params(view, scores_at, reads_link=False), summary.n_folds)
        if export:
            export_menu(view)
    view.warm_up()


def show_strip(live: LiveView[Scores], n_folds: int = 1) -> None:
    """The scores alone. Sliders take their tracks from them."""
    mount("scores", "scores", display("scores", live) | {"legend": score_legend(n_folds)})


def show_model_notes(view: View, more: Iterable[str] = ()) -> None:
    """The sizes behind the scores, and folded behind them what the reader and the fit did."""
    data, summary = view.data, view.explorer.summary(view.params, view.rows)
    sizes = (
        f"{data.name}: {summary.n_seen} seen and {summary.n_unseen} unseen classes, "
        f"{summary.n_rows:,} {view.rows} rows, D = {summary.dimension} of "
        f"{data.features.shape[1]} features."
    )
    notes = [*more, *summary.notices, *data.notices, data.encoder.caveat if data.encoder else ""]
    if summary.n_folds > 1:
        notes.append(f"Scores are means over {summary.n_folds} folds, each hiding other classes.")
    show_footer(sizes, notes)


def has_rows(view: View) -> bool:
    """Whether there is anything to score; if not, says where the estimate is."""
    if view.unseen_share is None:
        st.info("This data set has no test rows. Switch to Validation for the estimate.")
    return view.unseen_share is not None
