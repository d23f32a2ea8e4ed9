"""Score a saved model on labelled rows, texts or photos, and list the labels that look wrong."""

import json
import math
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

import pandas as pd

from bzsl_core import BZSLClassifier, load_model
from bzsl_core.data import clipped
from bzsl_core.evaluation import NOT_ZERO_SHOT
from bzsl_core.metrics import json_scores
from bzsl_core.prediction import Check

from ..export.tables import aligned_text, interval_text, score_text
from . import options, output
from .predict import add_model_and_rows, reading_from

_MOST_LISTED = 10


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the model, the labelled examples, and an error rate to test."""
    add_model_and_rows(
        parser, "a table of features or texts with a class column, or photos in one folder a class"
    )
    parser.add_argument(
        "--error-rate", type=float, metavar="R", help="say whether this guaranteed rate held"
    )
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Check the model, and print the outcome."""
    model = load_model(arguments.model)
    with output.progress_bar("Encoding") as progress:
        pile = model.read(
            arguments.rows, labelled=True, progress=progress, **reading_from(arguments)
        )
    found = model.check(pile, error_rate=arguments.error_rate)
    output.say_notices([*found.notices, *model.notices])
    if arguments.json:
        output.print_json(_as_json(model, found))
    else:
        _print(found)


def _print(found: Check) -> None:
    """Print the tables, and last the scores, where a terminal leaves them in sight."""
    suspects = found.suspects.head(_MOST_LISTED).reset_index()
    if "text" in suspects:
        suspects["text"] = suspects["text"].map(clipped)
    tables = {
        "Classes": found.to_frame(),
        "Most confused": found.confused.head(_MOST_LISTED),
        "Labels that most look wrong": suspects,
    }
    for title, table in tables.items():
        if len(table):
            print(f"{title}\n{aligned_text(table)}\n")
    output.print_scores({f"{found.n_rows:,} rows": found.result})
    intervals = output.known_intervals(found.intervals())
    accuracy = intervals.pop("A")
    output.print_intervals("Scores", intervals)
    print(f"A, 95% exact interval: {interval_text(accuracy)}")
    print(f"Unseen-only accuracy: {score_text(found.unseen_only)}.")
    if found.errors is not None:
        print(f"\n{aligned_text(found.errors.drop(columns='held'))}\n{found.verdict}\n")
    print(found.provenance)


def _as_json(model: BZSLClassifier, found: Check) -> dict[str, Any]:
    """The keys of `bzsl eval --json`, and then the check's own."""
    intervals = output.known_intervals(found.intervals())
    accuracy = intervals.pop("A")
    content = {
        **json_scores(found.result),
        "params": asdict(found.predictor.setting),
        "pca": model.n_components,
        "dimension": model.n_components_,
        "unseen_only": None if math.isnan(found.unseen_only) else found.unseen_only,
        "intervals": intervals,
        "strictly_zero_shot": NOT_ZERO_SHOT not in found.provenance,
        "transductive": "Transductive:" in found.provenance,
        "simulated": "(simulated)" in found.provenance,
        "provenance": found.provenance,
        "accuracy_interval": accuracy,
        "rows": found.n_rows,
        "classes": _records(found.to_frame()),
        "confused": _records(found.confused),
        "suspects": _records(found.suspects.reset_index()),
        "notices": found.notices,
    }
    if found.errors is not None:
        content["error_rate"] = {"rate": found.error_rate, "answers": _records(found.errors)}
    return content


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, with None for NaN."""
    return json.loads(table.to_json(orient="records", double_precision=15))
