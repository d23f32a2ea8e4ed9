"""The ending that `eval` and `tune` share: correct, print and save."""

import math
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from bzsl_core import Explorer, InputError, Params
from bzsl_core.calibration import Corrected
from bzsl_core.families import is_transductive
from bzsl_core.metrics import Result, json_scores
from bzsl_core.params import STRENGTHS, is_corrected

from ..export.tables import score_text
from . import output

_SEARCHED = "α and β were searched on the test rows, cross-fitted, and are the two folds' means."


def check_saving(arguments: Namespace) -> None:
    """Refuse, before any work, a model that could not be saved as asked."""
    if not arguments.save and (arguments.with_correction or arguments.all_rows):
        raise InputError("--with-correction and --all-rows shape a stored model. Add --save FILE.")
    if (
        arguments.save
        and any(map(vars(arguments).get, STRENGTHS))
        and not arguments.with_correction
    ):
        raise InputError(
            "α and β are fitted on the test rows' labels. Add --with-correction to store them, or "
            "leave out --alpha and --beta."
        )
    output.check_writable(arguments.save, [*arguments.data, *arguments.attributes])


def report(
    arguments: Namespace,
    explorer: Explorer,
    params: Params,
    origin: str,
    others: dict[str, Result],
    details: dict[str, Any] | None = None,
) -> Params:
    """Print the test scores below `others`, such as those on validation. `details` is for JSON.

    Returns the setting, with the mean α and β of --prior-correction if that was given.
    """
    predictions, summary = explorer.predictions(params), explorer.summary(params)
    output.say_notices([*summary.notices, *summary.warnings])
    name, details, gain = "test", dict(details or {}), {}
    if arguments.prior_correction:
        corrected = _search_correction(explorer, params)
        others = others | {"uncorrected": predictions.result}
        name, predictions, gain = "corrected", corrected.after, corrected.change()
        alpha, beta = np.mean(corrected.choices, axis=0).round(2).tolist()
        params = params.replace(alpha=alpha, beta=beta)
        details["folds"] = [{"alpha": alpha, "beta": beta} for alpha, beta in corrected.choices]

    intervals = output.known_intervals(predictions.intervals()) if summary.n_rows else {}
    unseen_only = explorer.unseen_only(params)
    rows, corrects = "test" if summary.n_rows else None, arguments.prior_correction
    provenance = explorer.provenance(params, rows, origin=origin, unseen_labels=corrects)
    note = f"{provenance} {_SEARCHED}" if corrects else str(provenance)
    if arguments.json:
        output.print_json(
            {
                **json_scores(predictions.result),
                "params": asdict(params),
                "pca": explorer.n_components,
                "dimension": summary.dimension,
                **{other: json_scores(result) for other, result in others.items()},
                "unseen_only": None if math.isnan(unseen_only) else unseen_only,
                "intervals": intervals,
                "strictly_zero_shot": provenance.strictly_zero_shot,
                "transductive": is_transductive(params),
                "simulated": provenance.simulated,
                "provenance": note,
                **details,
            }
        )
        return params
    results = others | {name: predictions.result}
    if is_transductive(params):
        results = {f"{rows} (transductive)": result for rows, result in results.items()}
    output.print_scores(results)
    output.print_intervals("Test", intervals)
    output.print_intervals("Change from the correction", output.known_intervals(gain))
    for fold, choice in enumerate(details.get("folds", ()), 1):
        print("Fold {}: α = {alpha:g}, β = {beta:g}".format(fold, **choice))
    print(f"Unseen-only accuracy: {score_text(unseen_only)}. Dimensions kept: {summary.dimension}.")
    print(note)
    return params


def _search_correction(explorer: Explorer, params: Params) -> Corrected:
    """Algorithm 1's search on the test rows."""
    if not len(explorer.data.test_rows):
        raise InputError("The correction needs labelled test rows. Leave out --prior-correction.")
    study = explorer.correction(params)
    output.say_notices(["The prior correction uses test labels, cross-fitted over two folds."])
    output.say_notices(study.notices)
    with output.progress_bar("Searching α and β") as progress:
        return study.search(progress)


def save(arguments: Namespace, explorer: Explorer, params: Params, origin: str, path: Path) -> None:
    """Fit the model as the flags ask, and write it."""
    if is_corrected(params) and not arguments.with_correction:
        output.say_notices(["The stored model has no correction. Add --with-correction for one."])
        params = params.replace(alpha=0, beta=0)  # They are those that --prior-correction found.
    model = explorer.fit(
        params,
        with_correction=arguments.with_correction,
        all_rows=arguments.all_rows,
        origin=origin,
    )
    output.say_notices(filter(None, [*model.notices, model.disclosure]))
    output.write_file(path, model.to_bytes())
