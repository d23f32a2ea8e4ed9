"""The course of a search: each trial's score on validation, in the order tried."""

import numpy as np

from bzsl_core.families import describe, family_of, is_transductive
from bzsl_core.selection import Search, Trial

from .chart import HARMONIC, NEUTRAL, Chart, faded, new_figure, plain
from .heat_map import star
from .traces import series


def search_chart(search: Search) -> Chart:
    """A dot for each trial, a line for the best so far, and a star on the choice."""
    scores = np.array([trial.objective for trial in search.trials])
    numbers = np.arange(1, len(scores) + 1)
    adapts = np.array([is_transductive(trial.params) for trial in search.trials])
    texts = np.array([_settings(trial) for trial in search.trials], dtype=object)
    kinds = {"Trial": (~adapts, "circle"), "Transductive trial": (adapts, "x")}
    tint, hover = faded(NEUTRAL, 0.6), "%{y:.1f}<br>%{hovertext}"
    traces = [
        series(name, numbers[shown], scores[shown], tint, hover, symbol=symbol, size=5)
        | {"hovertext": texts[shown].tolist()}
        for name, (shown, symbol) in kinds.items()
        if shown.any()
    ]
    steps = series("Best so far", numbers, np.fmax.accumulate(scores), HARMONIC, dash="solid")
    steps["line"]["shape"] = "hv"
    best = search.best
    traces += [steps, star("Choice", search.trials.index(best) + 1, best.objective)]
    letter = best.goal[0].upper() + best.goal[1:]
    title = "Trial" if search.finished else "Trial (the search was stopped)"
    figure = new_figure(
        traces,
        300,
        xaxis={"title": {"text": title}},
        yaxis={"title": {"text": f"{letter} on validation rows (%)"}},
        uirevision=str(len(scores)),
    )
    description = f"{letter} of {len(scores)} trials. The choice has {best.objective:.1f}."
    return Chart(figure, search.to_frame(), description)


def _settings(trial: Trial) -> str:
    """A trial's family, and under it one setting a line."""
    lines = [family_of(trial.params).label, *describe(trial.params).split(", ")]
    return "<br>".join(map(plain, lines))
