"""Tune every model and baseline on validation, and print one table of test scores."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from functools import partial
from pathlib import Path

from bzsl_core import Explorer, InputError
from bzsl_core.calibration import LabelledScores, read_scores
from bzsl_core.data import unused
from bzsl_core.io import OptionError
from bzsl_core.metrics import by_letter
from bzsl_core.selection import Candidate, Comparison, Method, Row, candidates_for, chosen, named

from ..export.comparison import comparison_csv, comparison_latex, comparison_text
from ..export.tables import csv_text, score_text
from . import data_options, options, output

_BAR_WIDTH = 79
_FORMATS = {"text": comparison_text, "csv": comparison_csv, "latex": comparison_latex}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the flags of `bzsl compare`."""
    data_options.add_data(parser)
    options.add_parameters(parser, ["ties"])
    add = parser.add_argument_group("models").add_argument
    add(
        "--models",
        action="append",
        metavar="A,B",
        help="only these, such as full,diag,prototypes,tied,extended,eszsl,dap,logistic",
    )
    add_method_flag(parser)
    add("--list-models", action="store_true", help="print the models' names for this data")
    add(
        "--ablation",
        action="store_true",
        dest="with_ablation",  # `ablation` is a setting of the model.
        help="add the extended search, with each of its additions left out in turn",
    )
    add("--transductive", action="store_true", help="add a row that adapts to the unlabelled rows")
    add(
        "--scores",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="add another model's scores for the same test rows; may be repeated",
    )
    add(
        "--prior-correction",
        action="store_true",
        help="add each of --scores after the search for α and β; not strictly zero-shot",
    )
    add = parser.add_argument_group("repeated class splits").add_argument
    add("--splits", type=int, metavar="N", help="redraw the unseen classes N times, by --seed")
    add("--seen-only", action="store_true", help="draw from the training rows; read no test row")
    add("--by-split", type=Path, metavar="CSV", help="write each split's scores and settings here")
    add = parser.add_argument_group("output").add_argument
    add(
        "--against",
        metavar="MODEL",
        help="measure gains from this model, or this name of --scores (default: the first)",
    )
    add("--format", choices=list(_FORMATS), default="text")


def add_method_flag(parser: ArgumentParser) -> None:
    """Declare --method, which `methods_from` reads."""
    text = "compare your own (estimator, grid), from a Python file; may be repeated"
    parser.add_argument("--method", action="append", default=[], metavar="FILE.py:NAME", help=text)


def methods_from(arguments: Namespace) -> dict[str, Method]:
    """Run the file of each --method, and return the methods by their names there."""
    methods: dict[str, Method] = {}
    for reference in arguments.method:
        name = unused(reference.rpartition(":")[2], methods)
        methods[name] = Method.of(name, reference)
    return methods


def run(arguments: Namespace) -> None:
    """Compare, telling of each row as it finishes. After Ctrl-C, print the rows that are done."""
    ties, n_components = options.params_from(arguments).ties, options.components_from(arguments)
    output.check_writable(arguments.by_split, arguments.scores)
    methods = methods_from(arguments)
    explorer = Explorer(data_options.data_from(arguments), n_components)
    offered = candidates_for(explorer.data, methods=methods)
    if arguments.list_models:
        width = max(len(model.name) for model in offered)
        for model in offered:
            print(
                model.name.ljust(width), model.label + ("" if model.by_default else " (on request)")
            )
        return
    scores, comparison = _read_scores(arguments.scores), Comparison()
    models, against = _models(arguments, offered, scores)
    try:
        with output.progress_bar("Comparing") as progress:
            explorer.compare(
                models,
                ties=ties,
                methods=methods,
                scores=scores,
                prior_correction=arguments.prior_correction,
                splits=arguments.splits,
                seen_only=arguments.seen_only,
                seed=arguments.seed,
                progress=progress,
                on_row=partial(_tell, comparison),
                into=comparison,
            )
    except KeyboardInterrupt:
        if comparison.rows:
            _write(arguments, comparison, against if against in comparison.by_model else None)
        raise
    _write(arguments, comparison, against)


def _models(
    arguments: Namespace, offered: list[Candidate], supplied: Collection[str]
) -> tuple[list[str], str | None]:
    """The short names of the models to run, and of the one that --against names, which runs too."""
    models = chosen(offered, arguments.models, arguments.with_ablation, arguments.transductive)
    names = [model.name for model in models]
    if arguments.against is None:
        return names, None
    if arguments.against in supplied:
        return names, f"supplied-{arguments.against}"
    reference, *more = named(offered, arguments.against)
    if more:
        raise InputError("--against takes one model.")
    return [*names, reference], reference


def _read_scores(paths: list[Path]) -> dict[str, LabelledScores]:
    supplied: dict[str, LabelledScores] = {}
    for path in paths:
        try:
            supplied[unused(path.stem, supplied)], notices = read_scores(path)
        except OptionError as error:
            raise InputError(f"{error} Here flags act on DATA alone, so edit the file.") from None
        output.say_notices(f"{path.name}: {notice}" for notice in notices)
    return supplied


def _tell(comparison: Comparison, row: Row) -> None:
    """Print a finished row on standard error. In a terminal it covers the progress bar."""
    split = f"Split {row.split + 1} of {len(comparison.splits)}, " if comparison.redrawn else ""
    scores = [f"{letter} {score_text(score)}" for letter, score in by_letter(row.result).items()]
    line = f"{split}{row.label}: {row.error or ', '.join(scores)}"
    output.say(f"\r{line:{_BAR_WIDTH}}" if sys.stderr.isatty() else line)


def _write(arguments: Namespace, comparison: Comparison, against: str | None) -> None:
    """Print the table, and write the file of splits if asked. A stopped one replaces no file."""
    print(_FORMATS[arguments.format](comparison, against), end="")
    if not (path := arguments.by_split):
        return
    if comparison.finished or not path.is_file():
        output.write_file(path, csv_text(comparison.by_split(), comparison.provenance))
    else:
        output.say(f"{path} is left as it was, since the comparison was stopped.")
