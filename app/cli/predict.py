"""Classify new rows, photos or texts with a saved model, and write the top classes as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import pandas as pd

from bzsl_core import BZSLClassifier, InputError, load_model
from bzsl_core.io import DATA_OPTIONS, Photos
from bzsl_core.prediction import Answers, ClassCounts, Pile
from bzsl_core.support import Progress, written_atomically

from ..export.tables import csv_text
from . import data_options, output


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the model, the examples, how to decide, and what to write."""
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file from --save")
    parser.add_argument(
        "rows",
        type=Path,
        metavar="FILE",
        help="a table of features or texts, a file of arrays, or a photo, folder or zip of photos",
    )
    parser.add_argument("--top-k", type=int, default=3, metavar="K", help="(default: 3)")
    parser.add_argument("--output", type=Path, metavar="CSV", help="(default: standard output)")
    parser.add_argument(
        "--transductive", action="store_true", help="adapt to the examples before answering"
    )
    parser.add_argument(
        "--details", action="store_true", help="add the columns doubt, none_of_these and answer"
    )
    parser.add_argument(
        "--error-rate",
        type=float,
        metavar="R",
        help="accept, shortlist or reject each answer at this rate, such as 0.05; adds --details",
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
    data_options.add_options(parser, "text_column", "roles", "encoding")


def run(arguments: Namespace) -> None:
    """Answer one batch at a time, so that memory does not grow with the input."""
    for path in (arguments.output, arguments.counts):
        output.check_writable(path, [arguments.model, arguments.rows])
    if (
        arguments.counts
        and arguments.output
        and arguments.counts.resolve() == arguments.output.resolve()
    ):
        raise InputError("--counts and --output name one file. Give each its own.")
    model = _prepared(load_model(arguments.model), arguments)
    note = "" if arguments.no_provenance else model.provenance
    counts: ClassCounts | None = None
    tally: Counter[str] = Counter()
    with _destination(arguments.output) as file, output.progress_bar("Encoding") as progress:
        for pile in _batches(model, arguments, progress):
            output.say_notices(pile.notices)
            answers = model.classify(pile, arguments.top_k, arguments.error_rate)
            table = _table(answers, arguments)
            header = "" if counts is None else csv_text(table[:0], note)
            print(csv_text(table, note).removeprefix(header), end="", file=file)
            counts = answers.counts if counts is None else counts + answers.counts
            tally.update(_tally(answers))
        if counts is None or not tally["rows"]:
            raise InputError(f"{arguments.rows.name} holds no example that can be read. Check it.")
    output.say_notices(
        [model.provenance, *model.notices, *_summary(model, counts, tally, arguments)]
    )
    if arguments.output:
        output.say(f"Wrote {arguments.output}")
    if arguments.counts:
        output.write_file(arguments.counts, csv_text(counts.to_frame(), note))


def _prepared(model: BZSLClassifier, arguments: Namespace) -> BZSLClassifier:
    """The model with the edits that the flags ask for."""
    if arguments.unseen_share is not None:
        model.expect(arguments.unseen_share)
    # Answering no rows checks the other flags before any slow work.
    model.classify(Pile.empty(model.n_features_in_), arguments.top_k, arguments.error_rate)
    if arguments.transductive:
        with output.progress_bar("Encoding") as progress:
            model.adapt(_batches(model, arguments, progress))
    elif model.adapt_steps and not model.is_adapted:
        output.say_notices(["These settings were chosen for use with --transductive."])
    return model


def _batches(model: BZSLClassifier, arguments: Namespace, progress: Progress) -> Iterator[Pile]:
    """The examples. Each photo's file is guarded against the outputs, as any input is."""
    for pile in model.read_batches(
        arguments.rows,
        text_column=arguments.text_column,
        roles=DATA_OPTIONS["roles"].normalized(arguments.roles),
        encoding=arguments.encoding,
        progress=progress,
    ):
        photos = getattr(pile.examples, "source", None)
        if isinstance(photos, Photos):
            output.protect(photos.root / name for name in photos.names)
        yield pile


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


def _has_details(arguments: Namespace) -> bool:
    """Whether the columns beyond the top classes are wanted."""
    return arguments.details or arguments.error_rate is not None


def _table(answers: Answers, arguments: Namespace) -> pd.DataFrame:
    """One batch's rows of the CSV."""
    table = answers.to_frame(arguments.keep_columns or arguments.keep, _has_details(arguments))
    return table.reset_index(names="id")


def _tally(answers: Answers) -> Counter[str]:
    """How many of a batch's rows there are, in all and of each kind."""
    return Counter(answers.details.get("decision", ())) + Counter(
        rows=len(answers.top),
        far=int(answers.top["far_from_all"].sum()),
        none=int(answers.details["none_of_these"].sum()),
    )


def _summary(
    model: BZSLClassifier, counts: ClassCounts, tally: Counter[str], arguments: Namespace
) -> list[str]:
    """What to say about the answers as a whole."""
    notices = []
    if tally["far"]:
        notices.append(f"{tally['far']} of {tally['rows']} rows are far from every class.")
    if _has_details(arguments):
        notices.append(f'{tally["none"]} of {tally["rows"]} rows are "none of these".')
        notices += model.trust.notices if model.trust else []
    if arguments.error_rate is not None:
        notices.append(
            f"Accepted {tally['accept']}, shortlisted {tally['shortlist']} and rejected "
            f"{tally['reject']}."
        )
    if _has_details(arguments) or arguments.counts:
        notices += counts.notices
    return notices
