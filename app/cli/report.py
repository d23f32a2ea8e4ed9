"""Write figures and tables for a paper: vector files, LaTeX, and one HTML page that holds them.

The setting is chosen by the search on validation, unless a flag gives one.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from bzsl_core import Explorer, InputError
from bzsl_core.params import MODEL_SETTINGS, SETTING_NAMES

from ..report import COLUMN_WIDTH, check_ready, write_report
from . import data_options, options, output

_SWITCHES = {
    "prototypes": "also search prototypes, our extension",
    "extended": "search all our extensions",
    "transductive": "also learn from the unlabelled rows",
}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the data set, the folder, what to draw, and the setting or its search."""
    data_options.add_data(parser)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write")
    parser.add_argument(
        "--class",
        dest="classes",
        action="append",
        default=[],
        metavar="NAME",
        help="draw this class's meta-class; may be repeated (default: three unseen classes)",
    )
    parser.add_argument(
        "--width",
        type=float,
        default=COLUMN_WIDTH,
        metavar="INCHES",
        help=f"of the figures (default: {COLUMN_WIDTH}, one column of two)",
    )
    group = parser.add_argument_group("search")
    for name, help_text in _SWITCHES.items():
        group.add_argument(f"--{name}", action="store_true", help=help_text)
    options.add_parameters(parser)


def run(arguments: Namespace) -> None:
    """Load the data set, write its report, and print the page's path."""
    check_ready(arguments.folder)
    _check_apart(arguments.folder, arguments.data)
    setting, n_components = _setting_or_search(arguments), options.components_from(arguments)
    explorer = Explorer(data_options.data_from(arguments), n_components)
    with output.progress_bar("Writing the report") as progress:
        report = write_report(
            explorer,
            arguments.folder,
            classes=arguments.classes,
            width=arguments.width,
            progress=progress,
            **setting,
        )
    output.say_notices(report.notices)
    print(f"Wrote {len(report.files)} files. Open {report.page}")


def _setting_or_search(arguments: Namespace) -> dict[str, Any]:
    """The arguments of `write_report` that give the setting, or else say what to search."""
    params = options.params_from(arguments)
    switches = {name: True for name in _SWITCHES if getattr(arguments, name)}
    # The model's settings say what to search. Any other setting takes the search's place.
    names = [name for name in SETTING_NAMES if name not in MODEL_SETTINGS]
    if all(getattr(arguments, name) is None for name in names):
        return {"base": params, **switches}
    if switches:
        raise InputError(
            f"--{next(iter(switches))} is for the search, and a setting is given in its place. "
            "Leave out one or the other."
        )
    return {"params": params}


def _check_apart(folder: Path, sources: list[str]) -> None:
    """Refuse a folder inside the data's, where the report would be read as data the next time."""
    for source in map(Path, sources):
        if source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
            raise InputError(
                f"{folder} is in the data's folder, where the report's files would be taken for "
                "data. Write it somewhere else."
            )
