"""Whose scores the page corrects, and with which temperature and target prior."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from bzsl_core import Params
from bzsl_core.calibration import (
    CrossFit,
    LabelledScores,
    best_gamma,
    cross_fitted_stacking,
    seen_unseen_curve,
    stacked_result,
)
from bzsl_core.io import read_scores
from bzsl_core.metrics import Result
from bzsl_core.params import DEFAULTS
from bzsl_core.selection import scored_test_rows

from ...export.provenance import scores_provenance
from ...state.view import View
from ...widgets import controls
from ...widgets.gates import store
from ...widgets.scores import has_rows, show_scores
from ...widgets.text import literal

_KINDS = {"Detect": None, "Logits": False, "Probabilities": True}


@dataclass(frozen=True)
class Subject:
    scored: LabelledScores
    fit: CrossFit
    key: Hashable  # identifies both
    terms: Params  # holds the temperature and the target prior
    class_names: tuple[str, ...]  # those that a given target prior has weights for
    change: Callable[[str, Any], None]
    stack: Callable[[], tuple[str, Result]]
    provenance: str
    notices: list[str]


@dataclass
class _Upload:
    key: str
    name: str
    scored: LabelledScores
    notices: list[str]
    terms: Params = DEFAULTS


def choose_subject(view: View) -> Subject | None:
    sources = {"own": "This model", "upload": "Another model's scores"}
    if controls.segments("Scores", "scores_of", sources, label_visibility="collapsed") == "upload":
        return _uploaded(view)
    show_scores(view)
    return _own(view) if has_rows(view) else None


def _own(view: View) -> Subject:
    evaluator, params = view.evaluators[0], view.adapted(view.params)
    scored = scored_test_rows(evaluator.data, evaluator.scores(params))

    def stack() -> tuple[str, Result]:
        adapted = view.validation.adapted(view.params)
        folds = [
            scored_test_rows(fold.data, fold.scores(adapted)) for fold in view.validation.folds
        ]
        curves = [curve for fold in folds if (curve := seen_unseen_curve(fold))]
        gamma = best_gamma(curves)[0] if curves else 0.0
        return f"γ = {gamma:.3g}, from validation", stacked_result(scored, gamma)

    key = params.replace(alpha=0, beta=0)
    fit, note = evaluator.cross_fit(params), view.provenance(unseen_labels=True)
    names = view.data.class_names
    return Subject(scored, fit, key, view.params, names, view.session.move, stack, note, [])


def _uploaded(view: View) -> Subject | None:
    session = view.session
    with st.expander("The file of scores", expanded="their_scores" not in session.kept):
        st.caption(
            "One row an example that the model was not trained on: its true `class`, and one "
            "column of logits or probabilities for each class. Or an `.npz` with `scores` and "
            "`labels`."
        )
        file = st.file_uploader("Scores", label_visibility="collapsed")
        kind = st.radio("The scores are", list(_KINDS), horizontal=True)

        def read() -> None:
            key = store(session, [file] if file else [])
            path = session.uploads.paths[key][0]
            scored, notices = read_scores(path, None, _KINDS[kind])
            session.kept["their_scores"] = _Upload(key + kind, path.name, scored, notices)

        st.button("Read the scores", disabled=file is None, on_click=controls.guarded(read))
    upload: _Upload | None = session.kept.get("their_scores")
    return _theirs(view, upload) if upload else None


def _theirs(view: View, upload: _Upload) -> Subject:
    scored, names = upload.scored, upload.scored.class_names

    def mark_unseen(unseen: list[str]) -> None:
        upload.scored = replace(scored, seen=~np.isin(names, unseen))

    def change(name: str, value: Any) -> None:
        upload.terms = upload.terms.replace(**{name: value})

    unseen = [name for name, seen in zip(names, scored.seen, strict=True) if not seen]
    binding = controls.bound("their-unseen", unseen, mark_unseen)
    st.multiselect(f"Unseen classes in {literal(upload.name)}", names, **binding)
    terms, key = upload.terms, (upload.key, json.dumps(unseen), upload.terms)
    fit = view.remember(
        key,
        lambda: CrossFit.fit(
            scored.scores, scored.labels, scored.seen, terms.temperature, terms.target_prior
        ),
    )

    def stack() -> tuple[str, Result]:
        return "γ cross-fitted", cross_fitted_stacking(scored, fit.second_fold)

    note = scores_provenance(upload.name, [(view.params.alpha, view.params.beta)])
    return Subject(scored, fit, key, terms, names, change, stack, note, upload.notices)


def choose_terms(view: View, subject: Subject) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        binding = controls.bound(
            "temperature", subject.terms.temperature, lambda T: subject.change("temperature", T)
        )
        st.number_input("Temperature T", value=None, format="%g", placeholder="Fitted", **binding)
        used = " and ".join(f"{terms.temperature:.3g}" for terms in subject.fit.terms)
        st.caption(
            f"The folds use T = {used}. Leave it empty to fit it by log loss. T is our addition: "
            "at T = 1 a model in many dimensions is so sure of itself that α and β change little."
        )
    with right:
        _choose_target(subject)


def _choose_target(subject: Subject) -> None:
    target, names = subject.terms.target_prior, subject.class_names

    def choose(kind: str) -> None:
        subject.change("target_prior", (1.0,) * len(names) if kind == "given" else kind)

    st.radio(
        "Target prior Pᵗ",
        ["observed", "uniform", "given"],
        format_func=str.capitalize,
        horizontal=True,
        **controls.bound("target_prior", target if isinstance(target, str) else "given", choose),
    )
    if isinstance(target, str):
        return
    with st.form("weights", border=False):
        table = pd.DataFrame({"class": names, "weight": target})
        edited = st.data_editor(table, hide_index=True, disabled=["class"], height=240)
        if st.form_submit_button("Use these weights"):
            subject.change("target_prior", tuple(edited["weight"]))
            st.rerun()
