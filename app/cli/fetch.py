"""Download a data set from its makers. Afterwards its name works as DATA."""

from argparse import ArgumentParser, Namespace

from bzsl_core.io import DOWNLOADS, fetch

from . import output


def add_arguments(parser: ArgumentParser) -> None:
    """Add the name and --mirror."""
    parser.add_argument("name", type=str.lower, choices=DOWNLOADS)
    parser.add_argument(
        "--mirror", metavar="URL", help="a folder that holds the same files (or set BZSL_MIRROR)"
    )


def run(arguments: Namespace) -> None:
    """Download and install, with a progress bar."""
    with output.progress_bar(f"Downloading {arguments.name}") as progress:
        folder = fetch(arguments.name, arguments.mirror, progress)
    print(f"{arguments.name} is in {folder}. Open it with: bzsl serve {arguments.name}")
