"""Classify new rows, photos or texts with a saved model, and write the top classes as CSV."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from bzsl_core import InputError
from bzsl_core.io import DATA_OPTIONS, read_classes
from bzsl_core.prediction import Answers, Pile, PileReader, Predictor, answers_of, read_model
from bzsl_core.support import Progress, written_atomically

from ..export.tables import csv_text
from . import data_options, output


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the model, the examples, how to decide, and what to write."""
    add_model_and_rows(
        parser,
        "a table of features or texts, a file of arrays, or a photo, folder or zip of photos",
    )
    parser.add_argument("--top-k", type=int, default=3, metavar="K", help="(default: 3)")
    parser.add_argument("--output", type=Path, metavar="CSV", help="(default: standard output)")
    parser.add_argument(
        "--only",
        action="append",
        metavar="CLASSES",
        help="answer only with these classes, between commas or in a file of names; may repeat",
    )
    parser.add_argument(
        "--transductive", action="store_true", help="adapt to the examples before answering"
    )
    parser.add_argument(
        "--details", action="store_true", help="add the columns doubt, labelled and answer"
    )
    parser.add_argument(
        "--error-rate",
        type=float,
        metavar="R",
        help="accept only the answers that keep to this guaranteed rate; adds --details",
    )
    parser.add_argument(
        "--unseen-share",
        type=float,
        metavar="S",
        help="calibrate for this share of examples from unseen classes (default: 0.5)",
    )
    parser.add_argument(
        "--keep-columns", action="store_true", help="copy the table's other columns"
    )
    parser.add_argument(
        "--keep", action="append", default=[], metavar="COLUMN", help="copy this column; may repeat"
    )
    parser.add_argument(
        "--no-provenance", action="store_true", help="leave out the column of provenance"
    )
    parser.add_argument("--counts", type=Path, metavar="CSV", help="also write each class's count")


def add_model_and_rows(parser: ArgumentParser, about_rows: str) -> None:
    """Declare a saved model, a file of examples for it, and how to read that."""
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file from --save")
    parser.add_argument("rows", type=Path, metavar="FILE", help=about_rows)
    add_reading(parser)


def add_reading(parser: ArgumentParser) -> None:
    """Declare the flags that say how to read a table of examples."""
    data_options.add_options(parser, "text_column", "roles", "encoding")


def reading_from(arguments: Namespace) -> dict[str, Any]:
    """Those flags, as the arguments of `BZSLClassifier.read`."""
    return {
        "text_column": arguments.text_column,
        "roles": DATA_OPTIONS["roles"].normalized(arguments.roles),
        "encoding": arguments.encoding,
    }


def run(arguments: Namespace) -> None:
    """Answer one batch at a time, so that memory does not grow with the input."""
    for path in (arguments.output, arguments.counts):
        output.check_writable(path, [arguments.model, arguments.rows])
    outputs = [path.resolve() for path in (arguments.output, arguments.counts) if path]
    if len(set(outputs)) < len(outputs):
        raise InputError("--counts and --output name one file. Give each its own.")
    # The estimator around the Predictor would import scikit-learn, which outlasts all the rest.
    model, only = read_model(arguments.model)[0], _only(arguments)
    model = _prepared(model, only, arguments)
    details = arguments.details or arguments.error_rate is not None
    total: Answers | None = None  # the last batch, with the counts of all
    with _destination(arguments.output) as file, output.progress_bar("Encoding") as progress:
        for pile in _batches(model, arguments, progress):
            output.say_notices(pile.notices)
            answers = answers_of(model, pile, arguments.top_k, arguments.error_rate, only)
            table = answers.to_frame(arguments.keep_columns or arguments.keep, details)
            table = table.reset_index(names="id")
            note = "" if arguments.no_provenance else answers.provenance
            header = "" if total is None else csv_text(table[:0], note)
            print(csv_text(table, note).removeprefix(header), end="", file=file)
            total = replace(answers, counts=total.counts + answers.counts) if total else answers
        if total is None or not total.counts.answers.any():
            raise InputError(f"{arguments.rows.name} holds no example that can be read. Check it.")
    output.say_notices([model.provenance, *model.all_notices, f"{total.summary}."])
    if model.guarantee and not only and arguments.error_rate is None:
        flag = f"--error-rate {model.guarantee.error_rate:g}"
        output.say_notices([f"No error rate applies, since every example is answered. Add {flag}."])
    if details or arguments.counts:
        output.say_notices([*(model.trust.notices if model.trust else ()), *total.notices])
    if arguments.output:
        output.say(f"Wrote {arguments.output}")
    if arguments.counts:
        output.write_file(arguments.counts, csv_text(total.counts.to_frame(), note))


def _only(arguments: Namespace) -> list[str] | None:
    """The classes that --only names. A value that is a file stands for the names in it."""
    if arguments.only is None:
        return None
    names: list[str] = []
    for value in arguments.only:
        if os.path.isfile(value):  # noqa: PTH113  pathlib raises on a long list of names.
            output.protect([Path(value)])
            names += read_classes(value).descriptions
        else:
            names.append(value)
    return names


def _prepared(model: Predictor, only: list[str] | None, arguments: Namespace) -> Predictor:
    """The model with the edits that the flags ask for."""
    if arguments.unseen_share is not None:
        model = model.expecting(arguments.unseen_share)
    # Answering no rows checks the other flags before any slow work.
    nothing = Pile.of(np.zeros((0, model.n_features)))
    tried = model.adapted_to([nothing.features]) if arguments.transductive else model
    answers_of(tried, nothing, arguments.top_k, arguments.error_rate, only)
    if arguments.transductive:
        with output.progress_bar("Encoding") as progress:
            return model.adapted_to(pile.features for pile in _batches(model, arguments, progress))
    if model.params.adapt_steps and not model.is_adapted and not model.why_not_adapt:
        output.say_notices(["These settings were chosen for use with --transductive."])
    return model


def _batches(model: Predictor, arguments: Namespace, progress: Progress) -> Iterator[Pile]:
    reader = PileReader(predictor=model, stream=True, progress=progress, **reading_from(arguments))
    return reader.piles(arguments.rows)


@contextmanager
def _destination(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that appears only when it is whole."""
    if path is None:
        yield sys.stdout
        return
    with (
        written_atomically(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file
