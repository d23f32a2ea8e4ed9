"""Correct the class prior of any model, from its scores and the true labels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.calibration import CrossFit, search_strengths, seen_unseen_curve, thin_fold_warning
from bzsl_core.io import read_scores
from bzsl_core.metrics import difference_intervals, json_scores

from ..export.files import corrected_predictions
from ..export.provenance import scores_provenance
from ..export.tables import csv_text
from . import data_options, options, output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scores", type=Path, metavar="FILE", help="a table or .npz of scores and true classes"
    )
    data_options.add_unseen(parser)
    parser.add_argument(
        "--kind", choices=("logits", "probabilities"), help="(default: judged from the rows' sums)"
    )
    options.add_parameters(parser, ["alpha", "beta", "temperature", "target_prior"], pca=False)
    parser.epilog = "With neither --alpha nor --beta, both are searched."
    parser.add_argument("--output", type=Path, metavar="CSV", help="write the predictions here")
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    params = options.params_from(arguments)
    output.check_writable(arguments.output, [arguments.scores])
    probabilities = None if arguments.kind is None else arguments.kind == "probabilities"
    scored, notices = read_scores(arguments.scores, arguments.unseen, probabilities)
    if scored.seen.all():
        if params.beta:
            raise InputError("β weighs seen against unseen classes. Name them with --unseen.")
        notices.append("No class is marked unseen (--unseen), so there is no U, H or β.")
    output.say_notices(filter(None, [*notices, thin_fold_warning(scored.labels)]))
    fit = CrossFit.fit(
        scored.scores, scored.labels, scored.seen, params.temperature, params.target_prior
    )
    before = fit.predict(scored.scores, 0, 0)
    if arguments.alpha is None and arguments.beta is None:
        with output.progress_bar("Searching α and β") as progress:
            search = search_strengths(scored, fit, progress)
        choices, after = search.choices, search.predictions
    else:
        choices = ((params.alpha, params.beta),) * 2
        after = fit.predict(scored.scores, params.alpha, params.beta)

    folds = [
        {"alpha": alpha, "beta": beta, "temperature": terms.temperature}
        for (alpha, beta), terms in zip(choices, fit.terms, strict=True)
    ]
    gain = output.known_intervals(difference_intervals(scored.labels, before, after, scored.seen))
    curve, note = seen_unseen_curve(scored), scores_provenance(arguments.scores.name, choices)
    if arguments.json:
        output.print_json(
            json_scores(scored.result(after))
            | {"uncorrected": json_scores(scored.result(before)), "folds": folds}
            | {"change_intervals": gain, "AUSUC": curve.area if curve else None}
            | {"strictly_zero_shot": False, "provenance": note}
        )
    else:
        output.print_scores({"before": scored.result(before), "corrected": scored.result(after)})
        output.print_intervals("Change", gain)
        print("T by fold:", *(f"{terms.temperature:.3g}" for terms in fit.terms))
        if curve:
            print(f"AUSUC: {curve.area:.3f}")
        print(note)
    if arguments.output:
        output.write_file(arguments.output, csv_text(corrected_predictions(scored, after), note))
