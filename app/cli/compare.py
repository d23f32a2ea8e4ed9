"""Tune every model and baseline on validation, and print one table of test scores."""

from argparse import ArgumentParser, Namespace

from bzsl_core.selection import compare_models

from ..export.provenance import comparison_provenance
from ..export.tables import aligned_text, comparison_table, csv_text, latex_text
from . import data_options, options, output


def add_arguments(parser: ArgumentParser) -> None:
    data_options.add_data(parser)
    options.add_parameters(parser, ["ties"])
    parser.add_argument("--format", choices=("text", "csv", "latex"), default="text")


def run(arguments: Namespace) -> None:
    ties, n_components = options.params_from(arguments).ties, options.components_from(arguments)
    data = data_options.data_from(arguments)
    with output.progress_bar("Comparing") as progress:
        table = comparison_table(compare_models(data, n_components, ties, progress=progress))
    note = comparison_provenance(data, arguments.seed)
    if arguments.format == "csv":
        print(csv_text(table, note), end="")
    elif arguments.format == "latex":
        print(latex_text(table.drop(columns="Settings"), note), end="")
    else:
        print(aligned_text(table), note, sep="\n")
