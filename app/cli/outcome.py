"""The ending that `eval` and `tune` share: correct, print and save."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

import numpy as np

from bzsl_core import InputError, Params
from bzsl_core.calibration import StrengthSearch, search_strengths, thin_fold_warning
from bzsl_core.evaluation import Evaluator
from bzsl_core.inspection import model_notices
from bzsl_core.metrics import (
    Result,
    difference_intervals,
    json_scores,
    score_intervals,
    unseen_only_accuracy,
)
from bzsl_core.params import is_corrected
from bzsl_core.saved import build_model, model_bytes
from bzsl_core.selection import scored_test_rows

from ..export.provenance import provenance
from ..export.tables import score_text
from . import output


def check_saving(arguments: Namespace) -> None:
    if not arguments.save and (arguments.with_correction or arguments.all_rows):
        raise InputError("--with-correction and --all-rows shape a stored model. Add --save FILE.")
    output.check_writable(arguments.save, [*arguments.data, *arguments.attributes])


def report(
    arguments: Namespace,
    evaluator: Evaluator,
    params: Params,
    origin: str,
    others: dict[str, Result],
    details: dict[str, Any] | None = None,
) -> None:
    """Print the test scores below `others`, such as those on validation."""
    data, labels = evaluator.data, evaluator.data.test_labels
    results, predictions = others | {"test": evaluator.evaluate(params)}, evaluator.predict(params)
    output.say_notices(model_notices(evaluator, params))
    details, gain = dict(details or {}), {}
    if arguments.prior_correction:
        search = _search_correction(evaluator, params)
        gain = difference_intervals(labels, predictions, search.predictions, data.seen)
        others = others | {"uncorrected": results.pop("test")}
        results, predictions = others | {"corrected": search.result}, search.predictions
        alpha, beta = np.mean(search.choices, axis=0).round(2).tolist()
        params = params.replace(alpha=alpha, beta=beta)
        details["folds"] = [{"alpha": alpha, "beta": beta} for alpha, beta in search.choices]
    used_labels = arguments.prior_correction or is_corrected(params)
    if used_labels:
        output.say_notices(filter(None, [thin_fold_warning(labels)]))

    intervals = score_intervals(labels, predictions, data.seen) if len(labels) else {}
    intervals, gain = output.known_intervals(intervals), output.known_intervals(gain)
    unseen_only = unseen_only_accuracy(evaluator.scores(params), labels, data.seen)
    dimension = evaluator.fit(params).statistics.dimension
    note = provenance(data, arguments.seed, params, origin, used_labels)
    if arguments.json:
        output.print_json(
            json_scores(list(results.values())[-1])
            | {"params": asdict(params), "pca": evaluator.n_components, "dimension": dimension}
            | {name: json_scores(result) for name, result in others.items()}
            | {"unseen_only": None if np.isnan(unseen_only) else unseen_only}
            | {"intervals": intervals, "strictly_zero_shot": not used_labels}
            | {"simulated": data.simulated, "provenance": note, **details}
        )
    else:
        output.print_scores(results)
        output.print_intervals("Test", intervals)
        output.print_intervals("Change from the correction", gain)
        for fold, choice in enumerate(details.get("folds", ()), 1):
            print("Fold {}: α = {alpha:g}, β = {beta:g}".format(fold, **choice))
        print(f"Unseen-only accuracy: {score_text(unseen_only)}. Dimensions kept: {dimension}.")
        print(note)
    if arguments.save:
        _save(arguments, evaluator, params, origin)


def _search_correction(evaluator: Evaluator, params: Params) -> StrengthSearch:
    if not len(evaluator.data.test_rows):
        raise InputError("The correction needs labelled test rows. Leave out --prior-correction.")
    output.say_notices(["The prior correction uses test labels, cross-fitted over two folds."])
    scored = scored_test_rows(evaluator.data, evaluator.scores(params))
    with output.progress_bar("Searching α and β") as progress:
        return search_strengths(scored, evaluator.cross_fit(params), progress)


def _save(arguments: Namespace, evaluator: Evaluator, params: Params, origin: str) -> None:
    if is_corrected(params) and not arguments.with_correction:
        output.say_notices(["The stored model has no correction. Add --with-correction for one."])
        params = params.replace(alpha=0, beta=0)
    data = evaluator.data
    trained_on_unseen = arguments.all_rows and not data.seen[data.test_labels].all()
    note = provenance(data, arguments.seed, params, origin, trained_on_unseen)
    model = build_model(evaluator, params, note, arguments.with_correction, arguments.all_rows)
    output.write_file(arguments.save, model_bytes(model))
