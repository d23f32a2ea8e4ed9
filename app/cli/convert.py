"""Write any data set as res101.mat and att_splits.mat, for other people's code."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.io import FEATURES_FILE, NAME_FILES, SPLITS_FILE
from bzsl_core.support import make_folder

from ..export.files import write_for_others
from . import data_options, output


def add_arguments(parser: ArgumentParser) -> None:
    """Add DATA, its options, and the folder."""
    data_options.add_data(parser)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write")


def run(arguments: Namespace) -> None:
    """Write the files, unless the folder already holds one of them."""
    data, folder = data_options.data_from(arguments), make_folder(arguments.folder)
    for file in (FEATURES_FILE, SPLITS_FILE, NAME_FILES[0]):
        if (folder / file).exists():
            raise InputError(f"{folder} already holds {file}. Choose another folder.")
    write_for_others(data, folder)
    if data.standardize:
        output.say_notices(["The features are written standardised; --no-standardize keeps them."])
    print(f"Wrote {FEATURES_FILE} and {SPLITS_FILE} in {folder}")
