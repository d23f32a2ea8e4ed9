"""Correct the class prior of any model, from its scores and the true labels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.calibration import Corrected, CorrectionStudy, LabelledScores, read_scores
from bzsl_core.metrics import json_scores

from ..export.tables import csv_text, scores_provenance
from . import data_options, options, output


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the flags of `bzsl correct`."""
    parser.add_argument(
        "scores", type=Path, metavar="FILE", help="a table or .npz of scores and true classes"
    )
    data_options.add_options(parser, "unseen", "roles", "encoding")
    parser.add_argument(
        "--kind", choices=("logits", "probabilities"), help="(default: judged from the rows' sums)"
    )
    options.add_parameters(parser, ["alpha", "beta", "temperature", "target_prior"], pca=False)
    parser.epilog = "With neither --alpha nor --beta, both are searched."
    parser.add_argument("--output", type=Path, metavar="CSV", help="write the predictions here")
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Correct the scores, at the given α and β or at searched ones, and report the change."""
    params = options.params_from(arguments)
    output.check_writable(arguments.output, [arguments.scores])
    scored = _read(arguments, needs_unseen=bool(params.beta))
    study = CorrectionStudy.fit([scored], params.temperature, params.target_prior)
    output.say_notices(study.notices)
    if arguments.alpha is None and arguments.beta is None:
        with output.progress_bar("Searching α and β") as progress:
            corrected = study.search(progress)
    else:
        corrected = study.at(params.alpha, params.beta)

    note = scores_provenance(arguments.scores.name, corrected, params)
    report = _print_json if arguments.json else _print_text
    report(study, corrected, note)
    if arguments.output:
        output.write_file(arguments.output, csv_text(corrected.to_frame(), note))


def _read(arguments: Namespace, needs_unseen: bool) -> LabelledScores:
    """Read the file of scores, and print its notices."""
    probabilities = None if arguments.kind is None else arguments.kind == "probabilities"
    scored, notices = read_scores(
        arguments.scores,
        arguments.unseen,
        probabilities,
        roles=arguments.roles,
        encoding=arguments.encoding,
    )
    if scored.seen.all():
        if needs_unseen:
            raise InputError("β weighs seen against unseen classes. Name them with --unseen.")
        notices.append("No class is marked unseen (--unseen), so there is no U, H or β.")
    output.say_notices(notices)
    return scored


def _print_json(study: CorrectionStudy, corrected: Corrected, note: str) -> None:
    """The outcome as one JSON object. Its `folds` are the two halves of the rows."""
    curve = study.curve()
    halves = zip(corrected.choices, study.temperatures, strict=True)
    output.print_json(
        {
            **json_scores(corrected.result),
            "uncorrected": json_scores(corrected.before.result),
            "folds": [{"alpha": a, "beta": b, "temperature": T} for (a, b), T in halves],
            "change_intervals": output.known_intervals(corrected.change()),
            "AUSUC": curve.area if curve else None,
            "strictly_zero_shot": False,
            "provenance": note,
        }
    )


def _print_text(study: CorrectionStudy, corrected: Corrected, note: str) -> None:
    """The outcome as a table and a few lines."""
    output.print_scores({"before": corrected.before.result, "corrected": corrected.result})
    output.print_intervals("Change", output.known_intervals(corrected.change()))
    print("T by fold:", *(f"{temperature:.3g}" for temperature in study.temperatures))
    if curve := study.curve():
        print(f"AUSUC: {curve.area:.3f}")
    print(note)
