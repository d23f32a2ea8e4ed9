"""Classify new rows with a saved model, and write the top classes as CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import load_model
from bzsl_core.io import read_new_rows

from ..export.tables import csv_text
from . import output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file from --save")
    parser.add_argument("rows", type=Path, metavar="FILE", help="a table, .npz or .mat of features")
    parser.add_argument("--top-k", type=int, default=3, metavar="K", help="(default: 3)")
    parser.add_argument("--output", type=Path, metavar="CSV", help="(default: standard output)")


def run(arguments: Namespace) -> None:
    output.check_writable(arguments.output, [arguments.model, arguments.rows])
    model = load_model(arguments.model)
    rows = read_new_rows(arguments.rows, model.feature_names, len(model.statistics.space.center))
    table = model.predict(rows.features, arguments.top_k)
    table.insert(0, "id", rows.ids)
    output.say_notices([*rows.notices, model.provenance])
    if far := int(table["far_from_all"].sum()):
        output.say_notices([f"{far} of {len(table)} rows are far from every class."])
    if arguments.output:
        output.write_file(arguments.output, csv_text(table, model.provenance))
    else:
        print(csv_text(table, model.provenance), end="")
