"""The strip at the top of a page: U, S, H and A, their marks, and the export menu."""

import math

import streamlit as st

from bzsl_core.calibration import thin_fold_warning
from bzsl_core.families import family_of
from bzsl_core.inspection import model_notices
from bzsl_core.metrics import Result, by_letter
from bzsl_core.params import is_corrected

from ..export.tables import score_text
from ..state.view import View
from .export_menu import export_menu
from .progress import spinner_unless
from .text import literal, show_notes

_SCORES = {
    "U": ("unseen", "Accuracy on each unseen class, averaged, with all classes competing"),
    "S": ("seen", "Accuracy on each seen class, averaged"),
    "H": ("harmonic", "The harmonic mean of U and S, which is high only if both are"),
    "A": ("per row", "The share of all rows that are right"),
}


def show_scores(view: View) -> Result:
    first, params = view.evaluators[0], view.adapted(view.params)
    with spinner_unless(first.table_key(params) in first.caches.fits, "Fitting the model…"):
        if not view.on_validation:  # There a slider must give the very scores that a search did.
            first.start_at(params)
        result = view.evaluate(view.params)
    before = by_letter(_result_before_move(view, result))
    with st.container(horizontal=True, key="scores"):
        for letter, score in by_letter(result).items():
            change, (name, meaning) = round(score - before[letter], 1), _SCORES[letter]
            st.metric(
                f"{letter} · {name}",
                score_text(score),
                None if math.isnan(change) else f"{change:+.1f}" if change else "0.0",
                delta_color="normal" if change else "off",
                delta_arrow="auto" if change else "off",
                help=meaning,
                width=112,
            )
        with st.container(horizontal_alignment="right", gap="xsmall"):
            export_menu(view)
            st.markdown(" ".join(marks(view)), text_alignment="right")
    view.session.host.warmer.warm_around(first, params)
    return result


def marks(view: View) -> list[str]:
    params = view.params
    shown = {
        f":gray-badge[{family_of(params).label}, {view.rows} rows]": True,
        ":violet-badge[Simulated data]": view.data.simulated,
        ":violet-badge[Stratified sample]": view.workspace.request.sample < 1,
        ":violet-badge[Prototypes: our extension]": params.prototype_weight > 0,
        ":red-badge[Not strictly zero-shot]": is_corrected(params),
    }
    return [mark for mark, applies in shown.items() if applies]


def _result_before_move(view: View, result: Result) -> Result:
    subject = (view.workspace.request, view.rows)
    setting = (view.params, view.setting.n_components)
    last_subject, last_setting, last, before = view.session.kept.get("scores", (None,) * 4)
    if subject != last_subject:
        before = result
    elif setting != last_setting:
        before = last
    view.session.kept["scores"] = (subject, setting, result, before)
    return before


def show_model_notes(view: View) -> None:
    """What the reader assumed, what fitting dropped, and what the tie rule did."""
    first, params = view.evaluators[0], view.adapted(view.params)
    statistics, data = first.fit(params).statistics, first.data
    notes = [
        f"{data.name}: {data.seen.sum()} seen and {(~data.seen).sum()} unseen classes, "
        f"{len(data.test_rows):,} {view.rows} rows, D = {statistics.dimension} of "
        f"{data.features.shape[1]} features."
    ]
    if (n_folds := len(view.evaluators)) > 1:
        notes.append(f"Scores are means over {n_folds} folds of classes; the rest shows the first.")
    if params.n_neighbors != view.params.n_neighbors:
        notes.append(f"Validation has fewer seen classes, so it uses K = {params.n_neighbors}.")
    if is_corrected(params):
        notes.append(thin_fold_warning(data.test_labels))
    if statistics.space.warning:
        st.warning(literal(statistics.space.warning))
    notes += [note for note in model_notices(first, params) if note != statistics.space.warning]
    show_notes([*notes, *data.notices])


def has_rows(view: View) -> bool:
    """Whether there is anything to score; if not, says where the estimate is."""
    if view.unseen_share is None:
        st.info("This data set has no test rows. Switch to Validation for the estimate.")
    return view.unseen_share is not None
