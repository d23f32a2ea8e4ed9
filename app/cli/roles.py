"""Show the role that bzsl gives each file, sheet, array and column. Change one with --role."""

import os
from argparse import ArgumentParser, Namespace
from itertools import groupby
from pathlib import Path

from bzsl_core.io import Part, preview_start

from . import data_options

_LONGEST_RUN = 6


def add_arguments(parser: ArgumentParser) -> None:
    """Add DATA, its options, and --all."""
    data_options.add_data(parser)
    parser.add_argument("--all", action="store_true", help="list long runs of columns in full")


def run(arguments: Namespace) -> None:
    """Print the roles. If a question is open, ask it afterwards."""
    request = data_options.request_from(arguments)
    preview, paths = request.preview(), list(map(Path, request.paths))
    if preview.problem and len(paths) <= 2 and all(map(os.path.exists, paths)):
        unlabelled = preview_start(paths, request.roles, request.encoding)
        if preview.lacks_labels or not unlabelled.problem:
            print("There are no labelled examples, so these are the roles for `bzsl start`.")
            preview = unlabelled
    rows = [("name", "role", "values")]
    for _, alike in groupby(preview.parts, lambda part: (part.address[:-1], part.kind, part.role)):
        rows += _rows(list(alike), arguments.all)
    if preview.parts:
        name_width, role_width = (max(len(row[column]) for row in rows) for column in (0, 1))
        for name, role, values in rows:
            print(f"{name:{name_width}}  {role:{role_width}}  {values}".rstrip())
    if preview.problem:
        raise preview.problem
    if not preview.parts:
        print("This data set is built in, and has no files to give roles to.")


def _rows(alike: list[Part], in_full: bool) -> list[tuple[str, str, str]]:
    """The lines for neighbouring parts of one role. A long run of columns loses its middle."""
    rows = [
        (part.name, part.role + (" (set)" if part.is_set else ""), part.values) for part in alike
    ]
    if in_full or len(rows) <= _LONGEST_RUN or alike[0].kind != "column":
        return rows
    return [*rows[:2], (f"… {len(rows) - 3:,} more", alike[0].role, ""), rows[-1]]
