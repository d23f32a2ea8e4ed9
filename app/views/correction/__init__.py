"""The prior correction, on this model's scores or on another's."""

import streamlit as st

from bzsl_core.calibration import (
    ablation_tables,
    search_strengths,
    seen_unseen_curve,
    strength_map,
    thin_fold_warning,
)
from bzsl_core.metrics import LEVEL, difference_intervals
from bzsl_core.params import PARAMETERS
from bzsl_core.support import Ints

from ...export.files import corrected_predictions
from ...export.tables import csv_text, interval_text, results_table
from ...figures.correction import priors_chart, stacking_chart
from ...figures.heat_map import harmonic_chart
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.progress import working
from ...widgets.text import download, show_notes, show_table
from .subject import Subject, choose_subject, choose_terms

_TABS = {
    "search": "Search α and β",
    "priors": "Bias by class",
    "terms": "Temperature and target",
    "ablations": "Ablations",
    "stacking": "Calibrated stacking",
}


def show(view: View) -> None:
    if (subject := choose_subject(view)) is None:
        return
    tab, area = controls.tabs("correction", _TABS)
    draw = {"search": _search, "priors": _priors, "terms": choose_terms, "ablations": _ablations}
    with area:
        (draw | {"stacking": _stacking})[tab](view, subject)
    scored = subject.scored
    share = 1 - scored.seen[scored.labels].mean()
    show_notes(
        [
            "Not strictly zero-shot: the correction learns from labelled rows of unseen classes. "
            "Each half of the rows is corrected with terms fitted on the other half.",
            f"{share:.0%} of these rows are unseen, so β > 0 favours "
            f"{'unseen' if share > 0.5 else 'seen'} classes, and β < 0 the others. The method "
            "assumes that later rows come in the same proportions.",
            thin_fold_warning(scored.labels),
            *subject.notices,
        ]
    )


def _search(view: View, subject: Subject) -> None:
    scored, fit, params = subject.scored, subject.fit, view.params
    alphas, betas = PARAMETERS["alpha"].stops, PARAMETERS["beta"].stops
    with working("Searching α and β…") as progress:
        search, harmonic = view.remember(
            ("strengths", subject.key),
            lambda: (
                search_strengths(scored, fit, lambda share: progress(share / 2)),
                strength_map(scored, fit, alphas, betas, lambda share: progress((1 + share) / 2)),
            ),
        )

    def move(cell: list[float]) -> None:
        view.session.move("alpha", cell[0])
        view.session.move("beta", cell[1])

    left, right = st.columns([11, 9], gap="medium")
    with left:
        title = "Mean class accuracy" if scored.seen.all() else "H"
        chart = harmonic_chart(("alpha", alphas), ("beta", betas), harmonic, params, title)
        show_chart("alpha-beta", chart, subject.provenance, move)
        st.caption("Click a cell to set α and β. The best cell saw every label: it is exploratory.")
    with right:
        before = fit.predict(scored.scores, 0, 0)
        rows = {"Sliders": fit.predict(scored.scores, params.alpha, params.beta)}
        rows["Algorithm 1"] = search.predictions
        results = {name: scored.result(p) for name, p in ({"Uncorrected": before} | rows).items()}
        show_table(results_table(results, ""))
        folds = "; ".join(f"α = {alpha:g}, β = {beta:g}" for alpha, beta in search.choices)
        letter = "S" if scored.seen.all() else "H"
        change = difference_intervals(scored.labels, before, search.predictions, scored.seen)[
            letter
        ]
        st.caption(
            f"Algorithm 1 tries α and β from 0 to 1.9, and chose for its two folds: {folds}. "
            f"It changes {letter} by {interval_text(change)} ({LEVEL}% paired interval)."
        )
        for name, predictions in rows.items():
            _offer_predictions(subject, name, predictions)


def _offer_predictions(subject: Subject, name: str, predictions: Ints) -> None:
    note = f"{subject.provenance} α and β from: {name}."
    download(
        f"Predictions: {name}",
        lambda: csv_text(corrected_predictions(subject.scored, predictions), note),
        f"predictions-{name.lower().replace(' ', '-')}.csv",
    )


def _priors(view: View, subject: Subject) -> None:
    scored = subject.scored
    chart = priors_chart(subject.fit, scored.class_names, scored.seen)
    show_chart("priors", chart, subject.provenance)
    st.caption(f"{chart.description} α lowers the classes above the line and lifts those below.")


def _ablations(view: View, subject: Subject) -> None:
    # A term with no strength would score the same on and off.
    alpha, beta = view.params.alpha or 1.0, view.params.beta or 1.0
    st.caption(f"At α = {alpha:g} and β = {beta:g}. A slider at 0 is taken as 1 here.")
    titles = ("Each term on and off", "The two halves of the ratio")
    tables = ablation_tables(subject.scored, subject.fit, alpha, beta)
    note = f"{subject.provenance} Ablations at α = {alpha:g}, β = {beta:g}."
    for number, (column, title, results) in enumerate(
        zip(st.columns(2), titles, tables, strict=True)
    ):
        with column:
            st.markdown(f"**{title}**")
            show_table(results_table(results, "Terms"), f"ablation-{number + 1}", note)


def _stacking(view: View, subject: Subject) -> None:
    scored, params = subject.scored, view.params
    if (curve := seen_unseen_curve(scored)) is None:
        st.info("The seen–unseen curve needs rows of both seen and unseen classes.")
        return
    with st.spinner("Choosing γ…"):
        label, stacked = subject.stack()
    corrected = subject.fit.predict(scored.scores, params.alpha, params.beta)
    points = {
        "Uncorrected": scored.result(subject.fit.predict(scored.scores, 0, 0)),
        label: stacked,
        f"Corrected, α = {params.alpha:g}, β = {params.beta:g}": scored.result(corrected),
    }
    show_chart("seen-unseen", stacking_chart(curve, points), subject.provenance)
    st.caption(
        "Stacking subtracts γ from every seen class's score. With γ from validation it stays "
        "strictly zero-shot. α acts class by class, so the corrected point can leave the curve."
    )
