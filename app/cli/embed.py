"""Encode photos or texts, and write the features to an .npz file for use elsewhere."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.io import write_embedded

from . import data_options, output


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the data set and the file to write."""
    data_options.add_data(parser)
    parser.add_argument("out", type=Path, metavar="OUT", help="the .npz file to write")


def run(arguments: Namespace) -> None:
    """Load the data set, which encodes it, and write it."""
    out = _checked(arguments.out, arguments.data)
    data = data_options.data_from(arguments)
    if data.encoder is None:
        raise InputError(
            f"{data.name} holds numbers, and nothing to encode. Give photos or texts, or use "
            "`bzsl convert` to change its format."
        )
    write_embedded(data, out)
    output.say_notices([data.encoder.caveat])
    rows = len(data.train_rows) + len(data.test_rows)
    print(f"Wrote {rows:,} rows of {data.features.shape[1]:,} features to {out}")


def _checked(out: Path, sources: list[str]) -> Path:
    """The file to write, with its ending. A bad place is refused before the slow step."""
    if not out.suffix and not out.is_dir():
        out = out.with_suffix(".npz")
    output.check_writable(out, sources)
    if out.suffix.lower() != ".npz":
        raise InputError(
            f"The features are written as .npz, not {out.suffix}. Name an .npz file; "
            "`bzsl convert` then gives MATLAB files."
        )
    if out.resolve().parent in [Path(source).resolve() for source in sources]:
        raise InputError(
            f"{out.name} would be taken for the data set, the next time that its folder is "
            "opened. Write it somewhere else."
        )
    return out
