"""The scores that the Prior correction page corrects: this model's own, or an uploaded file's.

Uploaded scores have their own α, β, temperature and target prior, apart from the sidebar's. The
link holds α and β. The file and the other choices are kept with the visitor's work.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import streamlit as st

from bzsl_core import Params
from bzsl_core.calibration import Corrected, CorrectionStudy, LabelledScores, beta_warning
from bzsl_core.io import read_scores
from bzsl_core.metrics import Result
from bzsl_core.params import PARAMETERS, as_text

from ...export.tables import scores_provenance
from ...hosting.drawer import plain_name
from ...state.session import Session
from ...state.view import View
from ...widgets import controls, gates
from ...widgets.export_menu import ask
from ...widgets.live import LiveView, Values
from ...widgets.scores import Mark, show_result
from ...widgets.slider import link_slider
from ...widgets.text import literal

_KINDS = {"Detect": None, "Logits": False, "Probabilities": True}
_FILE, _CHOICES = "scores", "scores-choices"
_STRENGTH_KEYS = {"alpha": "their.alpha", "beta": "their.beta"}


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
        return f"{plain.provenance(unseen_labels=True)} Corrected with {corrected.describe()}."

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


@dataclass(frozen=True)
class _Choices:
    """What the visitor has said about the file. None leaves it to the file, or to the fit."""

    probabilities: bool | None = None
    unseen: list[str] | None = None
    temperature: float | None = None
    target_prior: Any = "observed"

    @property
    def params(self) -> Params:
        """The temperature and the target prior, checked."""
        return Params(temperature=self.temperature, target_prior=self.target_prior)


def uploaded_scores(view: View) -> ScoreSource | None:
    """Draw the controls for a file of scores, and return its scores once there is one."""
    session, saved = view.session, view.session.saved_everywhere
    files = saved.files(_FILE)
    _ask_for_file(view, is_needed=not files)
    if not files:
        return None
    path, choices = files[0], _Choices(**saved.get(_CHOICES, {}))
    study, notices = _study(session, path, choices)

    def move(name: str, value: Any) -> None:
        if name in _STRENGTH_KEYS:
            session.put(_STRENGTH_KEYS[name], as_text(value))
            return
        if name in ("temperature", "target_prior"):
            value = getattr(choices.params.replace(**{name: value}), name)
        saved.put(_CHOICES, asdict(choices) | {name: value})

    (scored,) = study.folds
    names = scored.class_names
    left, middle, right = st.columns([2, 1, 1], gap="medium")
    with left:
        unseen = [name for name, seen in zip(names, scored.seen, strict=True) if not seen]
        binding = controls.bound("their-unseen", unseen, lambda marked: move("unseen", marked))
        st.multiselect(f"Unseen classes in {literal(path.name)}", names, **binding)
    with middle:
        params = choices.params.replace(alpha=_strength("alpha", "**α** of these scores"))
    if unseen:
        with right:
            label = f"**β** of these scores ({study.unseen_share:.0%} unseen)"
            params = params.replace(beta=_strength("beta", label))
    else:
        st.info("No class is marked unseen, so there is no U, H or β. Choose the unseen classes.")
    _show_scores(study, params, subject=(path, choices))
    return ScoreSource(
        study,
        params,
        move,
        names,
        lambda corrected: scores_provenance(path.name, corrected),
        [*notices, "The sidebar sets this model, and does not act on these scores."],
    )


def _show_scores(study: CorrectionStudy, params: Params, subject: object) -> None:
    """U, S, H and A, which follow the two sliders. `subject` identifies the study."""

    def scores_at(values: Values, along: str) -> Result:
        alpha, beta = (values.get(key, 0.0) for key in _STRENGTH_KEYS.values())
        return study.at(alpha, beta).result

    marks = [Mark("Another model's scores", "plain"), Mark("Not strictly zero-shot", "warning")]
    show_result(study.at(params.alpha, params.beta).result, LiveView(scores_at, subject), marks)


def _ask_for_file(view: View, is_needed: bool) -> None:
    """The uploader, which is folded away once a file has been read."""
    with st.expander("The file of scores", expanded=is_needed):
        st.caption(
            "One row an example that the model was not trained on: its true `class`, and one "
            "column of logits or probabilities for each class. Or an `.npz` with `scores` and "
            "`labels`."
        )
        file = st.file_uploader("Scores", label_visibility="collapsed")
        kind = st.radio("The scores are", list(_KINDS), horizontal=True)
        read = controls.guarded(lambda: _keep(view, gates.contents([file] if file else []), kind))
        st.button("Read the scores", disabled=file is None, on_click=read)


def _keep(view: View, contents: dict[str, bytes], kind: str) -> None:
    """Keep an uploaded file in place of the last, unless it cannot be read."""
    session, choices = view.session, _Choices(_KINDS[kind])
    for name, content in contents.items():
        with TemporaryDirectory() as folder:
            trial = Path(folder, plain_name(name))
            trial.write_bytes(content)
            read_scores(trial, None, choices.probabilities)
        session.saved_everywhere.put_files(_FILE, contents)
        session.saved_everywhere.put(_CHOICES, asdict(choices))
    # Older links hold the strengths of uploaded scores under the sidebar's keys.
    for name, key in _STRENGTH_KEYS.items():
        session.put(key, session.link.get(key, as_text(getattr(view.params, name))))


def _study(session: Session, path: Path, choices: _Choices) -> tuple[CorrectionStudy, list[str]]:
    """The correction of the kept file, and its reader's notices. The last one is held on to."""
    subject, answer = session.kept.get(_FILE, (None, None))
    if subject != (path, choices):
        scored, notices = read_scores(path, None, choices.probabilities)
        params = choices.params
        folds = [_marked(scored, choices.unseen)]
        answer = CorrectionStudy.fit(folds, params.temperature, params.target_prior), notices
        session.kept[_FILE] = (path, choices), answer
    return answer


def _marked(scored: LabelledScores, unseen: list[str] | None) -> LabelledScores:
    """The scores with these classes unseen, or with the file's own."""
    if unseen is None:
        return scored
    return replace(scored, seen=~np.isin(scored.class_names, unseen))


def _strength(name: str, label: str) -> float:
    """A slider for α or β, and its value."""
    return link_slider(label, _STRENGTH_KEYS[name], PARAMETERS[name].stops, 0.0)
