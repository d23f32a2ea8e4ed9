"""The visitor's own scores for the test rows, as further rows of the comparison."""

from functools import partial, reduce
from typing import Any

import streamlit as st

from bzsl_core import Params
from bzsl_core.data import unused
from bzsl_core.params import is_corrected
from bzsl_core.selection import Comparison

from ...export.tables import terms_text
from ...state.view import View
from ...widgets import controls
from ...widgets.text import literal, show_notes
from ..score_files import Scores, uploaded_scores
from .kept import KeptComparison

_CORRECT = (
    "Adds each model's scores after Algorithm 1's search. That learns from labelled rows of unseen "
    "classes, so those rows are not strictly zero-shot."
)


def supplied_scores(view: View) -> KeptComparison | None:
    """Draw the controls, and return the rows of the visitor's scores, if any may be shown."""
    if not len(view.data.test_rows):
        return None
    if not (files := uploaded_scores(view, "Compare your own model")):
        return None
    if view.on_validation:
        st.caption("Your own scores are for the test rows. Switch to Test to see them.")
        return None
    corrects = controls.toggle("Correct their prior too", "correct_scores", help=_CORRECT)
    found: dict[str, Comparison] = {}
    keywords: dict[str, Any] = {"models": [], "scores": {}, "prior_correction": corrects}
    for scores in files:
        path, params = scores.file.path, scores.file.params(view.session.link)
        if scores.mismatch:
            st.warning(literal(f"{path.name} is not compared. {scores.mismatch}"))
            continue
        inputs = (name := unused(path.stem, found), scores, params, corrects)
        rows = partial(_rows, view, *inputs)
        found[name] = view.session.remembered(f"rows of {name}", inputs, rows)
        keywords["scores"][name] = path.name
        show_notes([" ".join([f"{path.name}:", *scores.notices])])
    if not found:
        return None
    return KeptComparison("auto", keywords, reduce(Comparison.joined, found.values()))


def _rows(view: View, name: str, scores: Scores, params: Params, corrects: bool) -> Comparison:
    """A file's row, and those of the corrections that the Prior correction page shows."""
    compare, study = partial(view.explorer.compare, []), scores.study
    rows = compare(scores={name: study.folds[0]})
    name = ", ".join(filter(None, [name, terms_text(params)]))
    if corrects:
        rows = rows.joined(compare(scores={name: study.search()}))
    if is_corrected(params):
        by_hand = study.at(params.alpha, params.beta)
        rows = rows.joined(compare(scores={f"{name}, α and β set by hand": by_hand}))
    return rows
