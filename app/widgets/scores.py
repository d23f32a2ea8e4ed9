"""The strip at the top of a page: U, S, H and A, their marks, and the export menu."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson
import streamlit as st

from bzsl_core import Params
from bzsl_core.families import effective, family_of
from bzsl_core.metrics import Result, by_letter

from ..export.tables import score_text
from ..figures.chart import HARMONIC, NEUTRAL, SEEN, UNSEEN
from ..state.view import View
from .component import mount
from .export_menu import export_menu
from .live import LiveView, Parts, display, live_params
from .progress import spinner_unless
from .text import literal, show_notes

_NOTE_PIXELS, _MARGIN_PIXELS = 22, 24
_LEGEND = [
    dict(zip(("letter", "color", "meaning", "detail"), score, strict=True))
    for score in (
        ("U", UNSEEN, "% right on unseen classes", "The mean over classes, with all competing"),
        ("S", SEEN, "% right on seen classes", "The mean over classes, with all competing"),
        ("H", HARMONIC, "high only if both are", "The harmonic mean of U and S"),
        ("A", NEUTRAL, "% of all rows", "The share of all rows that are right"),
    )
]
#: What the paper does not have, by the setting that turns it on.
_EXTENSIONS = {
    "prototype_weight": "prototypes",
    "shared_weight": "shared space",
    "unseen_bias": "unseen bias",
    "feature_transform": "transform",
    "adapt_steps": "unlabelled rows",
}


class Mark(NamedTuple):
    """A badge beside the scores."""

    words: str
    tone: str  # "plain", "note" or "warning"


def show_scores(view: View) -> Result:
    """The view's scores, which follow its sliders, and any reason to distrust them."""
    explorer = view.explorer

    def scored(params: Params, along: str = "") -> tuple[Result, list[Mark]]:
        """A setting's scores and marks."""
        return explorer.evaluate(params, view.rows), marks(view, params)

    strip = st.container(horizontal=True, vertical_alignment="center", key="strip")
    # This keeps its place when empty, so that a warning does not remount the charts below it.
    with st.container():
        with spinner_unless(explorer.is_quick(view.params, view.rows), "Fitting the model…"):
            result, marked = scored(view.params)
        for warning in explorer.summary(view.params, view.rows).warnings:
            st.warning(literal(warning))
    with strip:
        _mount((result, marked), live_params(view, scored, reads_link=False))
        export_menu(view)
    view.warm_up()
    return result


def show_result(
    result: Result, live: LiveView[Result] | None = None, marked: Sequence[Mark] = ()
) -> None:
    """The scores alone, for a page with no View. Sliders take their tracks from `live`."""
    _mount((result, marked), None if live is None else live.then(lambda found: (found, marked)))


def _mount(
    scores: tuple[Result, Sequence[Mark]], live: LiveView[tuple[Result, Sequence[Mark]]] | None
) -> None:
    """Draw the scores and their marks."""
    mount("scores", "scores", display("scores", scores, live, _parts) | {"legend": _LEGEND})


def _parts(scores: tuple[Result, Sequence[Mark]]) -> Parts:
    """The numbers, as they are and as they are to be written, and the marks."""
    result, marked = scores
    values = list(map(float, by_letter(result).values()))
    texts = list(map(score_text, values))
    fields = {"values": values, "texts": texts, "marks": list(map(tuple, marked))}
    return [orjson.dumps(fields).decode()]


def marks(view: View, params: Params) -> list[Mark]:
    """The model and the rows, and all that sets this result apart from one of the paper's."""
    family, used = family_of(params), effective(params)
    found = [Mark(f"{family.label}, {view.rows} rows", "plain")]
    for words in view.explorer.provenance(params).marks:
        found.append(Mark(words, "note" if words == "Simulated data" else "warning"))
    if view.workspace.request.sample < 1:
        found.append(Mark("Stratified sample", "note"))
    ours = ["tied covariance"] if params.covariance_type == "tied" else []
    ours += [words for name, words in _EXTENSIONS.items() if getattr(used, name)]
    if ours:
        found.append(Mark(f"Our extension: {', '.join(ours)}", "note"))
    return found


def show_model_notes(view: View) -> None:
    """The sizes behind the scores, and what the reader, the fit and the tie rule did."""
    data, summary = view.data, view.explorer.summary(view.params, view.rows)
    sizes = (
        f"{data.name}: {summary.n_seen} seen and {summary.n_unseen} unseen classes, "
        f"{summary.n_rows:,} {view.rows} rows, D = {summary.dimension} of "
        f"{data.features.shape[1]} features."
    )
    if summary.n_folds > 1:
        sizes += f" Each of {summary.n_folds} folds hides other classes; scores are their means."
    show_notes([sizes, *summary.notices, *data.notices])


def room_for_notes(view: View) -> int:
    """Pixels to leave for the model's notes. The ties' line always counts, so no chart jumps."""
    return _NOTE_PIXELS * (2 + len(view.data.notices)) + _MARGIN_PIXELS


def has_rows(view: View) -> bool:
    """Whether there is anything to score; if not, says where the estimate is."""
    if view.unseen_share is None:
        st.info("This data set has no test rows. Switch to Validation for the estimate.")
    return view.unseen_share is not None
