"""The Prior correction page, on this model's scores or on another's."""

from collections.abc import Collection
from functools import partial

import pandas as pd
import streamlit as st

from bzsl_core.calibration import Corrected
from bzsl_core.inspection import HeatMap
from bzsl_core.metrics import LEVEL
from bzsl_core.params import GROUPS, PARAMETERS

from ...export.tables import csv_text, interval_text, results_table
from ...figures.correction import priors_chart, stacking_chart
from ...figures.heat_map import heat_map_chart
from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.progress import working
from ...widgets.scores import has_rows, show_scores
from ...widgets.text import download, show_footer, show_table
from .scores import ScoreSource, own_scores, their_scores

_SOURCES = {"own": "This model", "upload": "Another model's scores"}
#: By tab, how the exported Python shows the study.
_EXPORTED = {
    "search": {"prints": "search().result"},
    "priors": {"figure": "priors"},
    "terms": {"prints": "temperatures"},
    "ablations": {"prints": "ablations(params.alpha or 1, params.beta or 1)"},
    "stacking": {"figure": "seen_unseen"},
}


def show(view: View) -> None:
    source = _choose_source(view)
    if source is None:
        return
    tab, area = controls.tabs("correction", {key: title for key, (title, _) in _TABS.items()})
    with area:
        notes = _TABS[tab][1](source) or []
    line = "Not strictly zero-shot: the correction learns from labelled rows of unseen classes."
    show_footer(line, [*notes, *_notes(source), *source.notices])


def sidebar_groups(session: Session) -> Collection[str]:
    """The groups of settings that act on the scores: none, if they are another model's."""
    return () if session.link.get("scores_of") == "upload" else GROUPS


def _choose_source(view: View) -> ScoreSource | None:
    """Draw the top of the page, and return the scores to correct, if there are any."""
    if controls.segments("Scores", "scores_of", _SOURCES, label_visibility="collapsed") == "upload":
        return their_scores(view)
    show_scores(view)
    if not has_rows(view):
        return None
    return own_scores(view, **_EXPORTED[controls.linked("correction", list(_TABS))])


def _notes(source: ScoreSource) -> list[str]:
    share, n_folds = source.study.unseen_share, len(source.study.folds)
    notes = ["Each half of the rows is corrected with terms fitted on the other half."]
    if n_folds > 1:
        notes.append(f"Every score here is a mean over validation's {n_folds} folds of classes.")
    if share:
        notes.append(
            f"{share:.0%} of these rows are unseen. β > 0 favours the group with more of the "
            "target prior, and β < 0 the other. The method assumes that later rows come in the "
            "same proportions."
        )
    return [*notes, *source.study.notices]


def _search(source: ScoreSource) -> list[str]:
    """H over α and β, beside the sliders' scores and those of Algorithm 1's search."""
    study, at_sliders = source.study, source.at_sliders
    alphas, betas = PARAMETERS["alpha"].stops, PARAMETERS["beta"].stops
    with working("Searching α and β…") as progress:
        searched = study.search(lambda share: progress(share / 2))
        merits = study.strength_map(alphas, betas, lambda share: progress((1 + share) / 2))

    def move(column: int, row: int) -> None:
        source.move("alpha", alphas[column])
        source.move("beta", betas[row])

    letter = {0.0: "S", 1.0: "U"}.get(study.unseen_share, "H")
    left, right = st.columns([11, 9], gap="medium")
    with left:
        title = "H" if letter == "H" else "Mean class accuracy"
        record = HeatMap("alpha", alphas, "beta", betas, merits, source.params)
        chart = heat_map_chart(record, title)
        show_chart("alpha-beta", chart, source.provenance(at_sliders), on_cell=move)
        st.caption("Click a cell to set α and β. The best cell was picked with every label.")
    with right:
        rows = {"Sliders": at_sliders, "Algorithm 1": searched}
        results = {name: corrected.result for name, corrected in rows.items()}
        show_table(results_table({"Uncorrected": searched.before.result} | results, ""))
        st.caption(
            f"Algorithm 1 tries α and β from 0 to 1.9. It changes {letter} by "
            f"{interval_text(searched.change()[letter])} ({LEVEL}% paired interval)."
        )
        for name, corrected in rows.items():
            _offer_predictions(source, name, corrected)
    return [f"For each half of the rows, Algorithm 1 chose {searched.describe()}."]


def _offer_predictions(source: ScoreSource, name: str, corrected: Corrected) -> None:
    """A download of every row's answer, with the α and β that gave it."""
    note = f"{source.provenance(corrected)} α and β from: {name}."
    download(
        f"Predictions: {name}",
        lambda: csv_text(corrected.to_frame(), note),
        f"predictions-{name.lower().replace(' ', '-')}.csv",
    )


def _priors(source: ScoreSource) -> None:
    """Each class's prior under the model, against its target."""
    chart = priors_chart(source.study)
    show_chart("priors", chart, source.provenance(source.at_sliders))
    st.caption(f"{chart.description} α lowers the classes above the line and lifts those below.")


def _ablations(source: ScoreSource) -> None:
    """The supplement's two tables."""
    # A term with no strength would score the same on and off.
    alpha, beta = source.params.alpha or 1.0, source.params.beta or 1.0
    st.caption(f"At α = {alpha:g} and β = {beta:g}. A slider at 0 is taken as 1 here.")
    titles = ("Each term on and off", "The two parts of the ratio")
    tables = source.study.ablations(alpha, beta)
    note = source.provenance(source.study.at(alpha, beta))
    for number, column in enumerate(st.columns(2)):
        with column:
            st.markdown(f"**{titles[number]}**")
            show_table(results_table(tables[number], "Terms"), f"ablation-{number + 1}", note)


def _stacking(source: ScoreSource) -> None:
    """The seen–unseen curve, with the uncorrected, stacked and corrected scores on it."""
    study, corrected = source.study, source.at_sliders
    curve = study.curve()
    if curve is None:
        st.info("The seen–unseen curve needs rows of both seen and unseen classes.")
        return
    with st.spinner("Choosing the penalty…"):
        penalty = source.penalty() if source.penalty else None
    label = "Penalty cross-fitted" if penalty is None else "Penalty from validation"
    points = {
        "Uncorrected": corrected.before.result,
        label: study.stacked(penalty),
        "Corrected": corrected.result,
    }
    chart = stacking_chart(curve, points)
    show_chart("seen-unseen", chart, source.provenance(corrected))
    st.caption(
        f"{chart.description} Calibrated stacking takes one penalty from every seen class's score. "
        "Chosen on validation, it keeps a test score strictly zero-shot. α acts class by class, so "
        "the corrected point can leave the curve."
    )


def _choose_terms(source: ScoreSource) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        move = partial(source.move, "temperature")
        binding = controls.bound("temperature", source.params.temperature, move)
        st.number_input("Temperature T", value=None, format="%g", placeholder="Fitted", **binding)
        used = ", ".join(f"{temperature:.3g}" for temperature in source.study.temperatures)
        st.caption(
            f"The halves use T = {used}. Leave it empty to fit it by log loss. T is our addition: "
            "at T = 1 a model in many dimensions is so sure of itself that α and β change little."
        )
    with right:
        _choose_target(source)


def _choose_target(source: ScoreSource) -> None:
    """The kind of target prior, and a table of weights for one that is given."""
    target, names = source.params.target_prior, source.class_names

    def choose(kind: str) -> None:
        source.move("target_prior", (1.0,) * len(names) if kind == "given" else kind)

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
            source.move("target_prior", tuple(edited["weight"]))
            st.rerun()


#: By the link's word for it, each tab's title and what draws it, which may return notes.
_TABS = {
    "search": ("Search α and β", _search),
    "priors": ("Bias by class", _priors),
    "terms": ("Temperature and target", _choose_terms),
    "ablations": ("Ablations", _ablations),
    "stacking": ("Calibrated stacking", _stacking),
}
