"""Every model side by side, each tuned on validation and then scored once on the test rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..calibration.stacking import best_gamma, seen_unseen_curve, stacked_result
from ..calibration.study import LabelledScores
from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from ..evaluation.evaluator import Caches, Evaluator
from ..families.eszsl import ESZSL
from ..families.registry import family_of
from ..io.load import with_attributes
from ..metrics.scores import Result, mean_result, unseen_only_accuracy
from ..params.fields import PARAMETERS, Params
from ..support.types import Components, Floats, Progress, no_progress
from .store import SearchStore
from .tuning import Plan

_RIDGES = tuple(10.0**power for power in range(-3, 6))


@dataclass(frozen=True)
class Row:
    label: str
    validation_h: float
    result: Result
    unseen_only: float
    settings: str
    params: Params | None = None  # None where the row is not a position of the sliders


def describe(params: Params) -> str:
    """The model's settings in a line, such as "κ0 = 1, κ1 = 10, m/D = 50, s = 3, K = 2"."""
    hidden = {"ties"} if params.ties == "order" else set()
    if params.m is not None:
        hidden.add("m_ratio")
    if not params.prototype_weight:
        hidden |= {"prototype_weight", "prototype_kernel", "prototype_ridge"}
    names = [name for name in family_of(params).parameters if name not in hidden]
    names += [name for name in ("alpha", "beta") if getattr(params, name)]
    values = {PARAMETERS[name].symbol: getattr(params, name) for name in names}
    return ", ".join(
        f"{symbol} = {value if isinstance(value, str) else format(value, 'g')}"
        for symbol, value in values.items()
        if value is not None
    )


def compare_models(
    data: Dataset,
    n_components: Components = "auto",
    ties: str = "order",
    caches: Caches | None = None,
    progress: Progress = no_progress,
) -> Iterator[Row]:
    """Rows come one at a time, so that a comparison that is stopped keeps those it has."""
    caches, store = caches or Caches(), SearchStore()
    paper = Params(ties=ties)
    entries = [
        ("", data, Plan(paper, n_components)),
        ("", data, Plan(paper.replace(covariance_type="diag"))),
        (" + prototypes (ours)", data, Plan(paper, n_components, prototypes=True)),
        *(
            ("", data, Plan(paper.replace(ablation=ablation), n_components))
            for ablation in PARAMETERS["ablation"].choices
        ),
        *(
            (f" with {name}", with_attributes(data, name), Plan(paper, n_components))
            for name in data.other_attributes
        ),
    ]
    for done, (suffix, variant, plan) in enumerate(entries):

        def overall(share: float, done: int = done) -> None:
            progress((done + share) / (len(entries) + 1))

        best = store.tuned(variant, plan, caches, overall).best
        evaluator = Evaluator(variant, best.n_components, caches)
        yield Row(
            family_of(best.params).label + suffix,
            best.result.harmonic,
            evaluator.evaluate(best.params),
            unseen_only_accuracy(evaluator.scores(best.params), data.test_labels, data.seen),
            describe(best.params),
            best.params if variant is data else None,
        )
        overall(1)
    yield from eszsl_rows(data)
    progress(1)


def scored_test_rows(data: Dataset, scores: Floats) -> LabelledScores:
    return LabelledScores(scores, data.test_labels, data.seen, data.class_names)


def eszsl_rows(data: Dataset) -> list[Row]:
    """ESZSL as it is and with calibrated stacking, each with ridges of its own."""
    folds = [(task, ESZSL(task)) for task in validation_tasks(data)]
    plain, stacked = {}, {}
    for ridges in product(_RIDGES, _RIDGES):
        scored = [scored_test_rows(task, model.scores(*ridges)) for task, model in folds]
        plain[ridges] = 0.0, mean_result([stacked_result(fold, 0) for fold in scored]).harmonic
        curves = [curve for fold in scored if (curve := seen_unseen_curve(fold))]
        stacked[ridges] = best_gamma(curves) if curves else (0.0, math.nan)
    final, rows = ESZSL(data), []
    for label, trials in (("ESZSL", plain), ("ESZSL + calibrated stacking", stacked)):
        ridges = list(trials)[int(np.argmax([harmonic for _, harmonic in trials.values()]))]
        gamma, validation_h = trials[ridges]
        test = scored_test_rows(data, final.scores(*ridges))
        settings = "feature ridge = {:g}, attribute ridge = {:g}".format(*ridges)
        settings += f", γ = {gamma:.3g}" if gamma else ""
        unseen_only = unseen_only_accuracy(test.scores, test.labels, test.seen)
        rows.append(Row(label, validation_h, stacked_result(test, gamma), unseen_only, settings))
    return rows
