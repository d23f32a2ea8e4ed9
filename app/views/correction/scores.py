"""The scores that the Prior correction page corrects: this model's own, or an uploaded file's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import streamlit as st

from bzsl_core import Params
from bzsl_core.calibration import Corrected, CorrectionStudy, beta_warning
from bzsl_core.metrics import Result
from bzsl_core.params import PARAMETERS, as_text

from ...export.tables import scores_provenance, terms_text
from ...figures.scores import Mark
from ...state.view import View
from ...viewer.frames import LiveView, Values
from ...widgets import controls
from ...widgets.export_menu import ask
from ...widgets.scores import show_result
from ...widgets.slider import link_slider
from ...widgets.text import literal
from ..score_files import STRENGTH_KEYS, Choices, CorrectedFile, Reading, ask_for_scores

_KINDS = {"Detect": None, "Logits": False, "Probabilities": True}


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


def uploaded_scores(view: View) -> ScoreSource | None:
    """Draw the controls for a file of scores, and return its scores once there is one."""
    path = CorrectedFile.kept_path(view.session)
    _ask_for_file(view, is_needed=path is None)
    if path is None:
        return None
    file = CorrectedFile.read(view.session, path)
    study, move = file.study, partial(file.move, view.session)
    (scored,) = study.folds
    left, middle, right = st.columns([2, 1, 1], gap="medium")
    with left:
        unseen = list(compress(scored.class_names, ~scored.seen))
        binding = controls.bound("their-unseen", unseen, partial(move, "unseen"))
        label = f"Unseen classes in {literal(file.path.name)}"
        st.multiselect(label, scored.class_names, **binding)
    with middle:
        _strength_slider("alpha", "**α** of these scores")
    if unseen:
        with right:
            _strength_slider("beta", f"**β** of these scores ({study.unseen_share:.0%} unseen)")
    else:
        st.info("No class is marked unseen, so there is no U, H or β. Choose the unseen classes.")
    params = file.params(view.session.link)
    _show_scores(file, params)
    notes = [
        "The sidebar sets this model, and does not act on these scores.",
        "Scores for the open data set's test rows are also rows on Compare, under All models.",
    ]
    provenance = partial(scores_provenance, file.path.name, params=params)
    return ScoreSource(study, params, move, scored.class_names, provenance, [*file.notices, *notes])


def _strength_slider(name: str, label: str) -> None:
    """Draw the uploaded scores' slider for α or β."""
    link_slider(label, STRENGTH_KEYS[name], PARAMETERS[name].stops, 0.0)


def _show_scores(file: CorrectedFile, params: Params) -> None:
    """Draw U, S, H and A, which follow the file's own two sliders."""
    study, keys = file.study, tuple(STRENGTH_KEYS.values())

    def scores_at(values: Values, along: str) -> Result:
        alpha, beta = (values.get(key, 0.0) for key in keys)
        return study.at(alpha, beta).result

    live = LiveView(scores_at, (file.path, file.choices), sliders=keys)
    marks = [Mark("Another model's scores", "plain"), Mark("Not strictly zero-shot", "warning")]
    show_result(study.at(params.alpha, params.beta).result, live, marks)


def _ask_for_file(view: View, is_needed: bool) -> None:
    """Draw the uploader, which is folded away once a file has been read."""
    session = view.session

    def keep(files: dict[str, bytes], reading: Reading) -> None:
        CorrectedFile.keep(session, files, Choices(_KINDS[kind], reading))
        # Older links hold the strengths of uploaded scores under the sidebar's keys.
        for name, key in STRENGTH_KEYS.items():
            session.put(key, session.link.get(key, as_text(getattr(view.params, name))))

    with st.expander("The file of scores", expanded=is_needed):
        st.caption(
            "One row an example that the model was not trained on: its true `class`, and one "
            "column of logits or probabilities for each class. Or an `.npz` with `scores` and "
            "`labels`."
        )
        kind = st.radio("The scores are", list(_KINDS), horizontal=True)
        ask_for_scores("Read the scores", keep)
