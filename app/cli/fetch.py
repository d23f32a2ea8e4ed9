"""Download a benchmark from its makers. Afterwards its name works as DATA."""

from argparse import ArgumentParser, Namespace

from bzsl_core.io import DOWNLOADS, fetch

from . import output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", type=str.lower, choices=DOWNLOADS)
    parser.add_argument(
        "--mirror", metavar="URL", help="a folder that holds the archives (or set BZSL_MIRROR)"
    )


def run(arguments: Namespace) -> None:
    with output.progress_bar(f"Downloading {arguments.name}") as progress:
        folder = fetch(arguments.name, arguments.mirror, progress)
    print(f"{arguments.name} is in {folder}. Open it with: bzsl serve {arguments.name}")
