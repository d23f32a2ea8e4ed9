"""The scores that the Prior correction page corrects: this model's own, or an uploaded file's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import streamlit as st

from bzsl_core import Params
from bzsl_core.calibration import Corrected, CorrectionStudy, beta_warning
from bzsl_core.params import PARAMETERS

from ...export.tables import scores_provenance, terms_text
from ...figures.scores import Mark
from ...figures.scores import Scores as Strip
from ...state.view import View
from ...viewer.frames import LiveView, Values
from ...widgets import controls
from ...widgets.export_menu import ask
from ...widgets.scores import show_strip
from ...widgets.slider import link_slider
from ...widgets.text import literal
from ..score_files import FILE_KEY, STRENGTH_KEYS, Scores, uploaded_scores


@dataclass(frozen=True)
class ScoreSource:
    """One model's scores, with the settings of their correction.

    params        Holds α, β, the temperature and the target prior.
    move          Changes one of those four, given its name and a value.
    class_names   Those that a given target prior has weights for.
    provenance    The note for an export that shows this correction.
    penalty       Gives stacking's penalty, from validation; None if it is to be cross-fitted.
    """

    study: CorrectionStudy
    params: Params
    move: Callable[[str, Any], None]
    class_names: tuple[str, ...]
    provenance: Callable[[Corrected], str]
    notices: list[str]
    penalty: Callable[[], float] | None = None

    @property
    def at_sliders(self) -> Corrected:
        """The correction at the sliders' α and β."""
        return self.study.at(self.params.alpha, self.params.beta)


def own_scores(view: View, **shown: str) -> ScoreSource:
    """This model's scores at the sidebar's setting, on the rows that its switch names.

    `shown` is the `figure` or the `prints` of the call, for its export.
    """
    params = view.params

    def provenance(corrected: Corrected) -> str:
        plain = view.at(replace(view.setting, params=params.replace(alpha=0, beta=0)))
        settings = "; ".join(filter(None, [corrected.describe(), terms_text(params)]))
        return f"{plain.provenance(unseen_labels=True)} Corrected with {settings}."

    def penalty() -> float:
        return view.explorer.correction(params, "validation").best_penalty()

    has_other_rows = not view.on_validation and view.data.seen.sum() > 2
    return ScoreSource(
        ask(view, "correction", **shown),
        params,
        view.session.move,
        view.data.class_names,
        provenance,
        [beta_warning(view.data, params.target_prior)] if view.on_validation else [],
        penalty if has_other_rows else None,
    )


def their_scores(view: View) -> ScoreSource | None:
    """Draw the controls for files of scores, and return the open file's once there is one."""
    files, link = uploaded_scores(view, "Files of scores", is_needed=True), view.session.link
    scores = next((each for each in files if each.file.path.name == link[FILE_KEY]), None)
    if scores is None:
        return None
    file, study, (scored,) = scores.file, scores.study, scores.study.folds
    move, params = partial(file.move, view.session), file.params(link)
    left, middle, right = st.columns([2, 1, 1], gap="medium")
    with left:
        unseen = list(compress(scored.class_names, ~scored.seen))
        binding = controls.bound("their-unseen", unseen, partial(move, "unseen"))
        label = f"Unseen classes in {literal(file.path.name)}"
        st.multiselect(label, scored.class_names, disabled=not scores.mismatch, **binding)
    with middle:
        link_slider("**α** of these scores", STRENGTH_KEYS["alpha"], PARAMETERS["alpha"].stops, 0.0)
    if unseen:
        with right:
            label = f"**β** of these scores ({study.unseen_share:.0%} unseen)"
            link_slider(label, STRENGTH_KEYS["beta"], PARAMETERS["beta"].stops, 0.0)
    else:
        params = params.replace(beta=0)
        st.info("No class is marked unseen, so there is no U, H or β. Choose the unseen classes.")
    _show_scores(scores)
    provenance = partial(scores_provenance, file.path.name, params=params)
    return ScoreSource(study, params, move, scored.class_names, provenance, scores.notices)


def _show_scores(scores: Scores) -> None:
    """Draw U, S, H and A, which follow the file's own two sliders."""
    study, keys = scores.study, tuple(STRENGTH_KEYS.values())
    marks = [Mark("Another model's scores", "plain"), Mark("Not strictly zero-shot", "warning")]

    def scores_at(values: Values, along: str) -> Strip:
        alpha, beta = (values.get(key, 0.0) for key in keys)
        return Strip(study.at(alpha, beta).result, marks)

    show_strip(LiveView(scores_at, (scores.file, study.folds[0].seen.tolist()), sliders=keys))
