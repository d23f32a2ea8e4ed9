"""Guarantee a model's error rate by a labelled random sample, or draw that sample."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import BZSLClassifier, InputError, load_model
from bzsl_core.io import Photos
from bzsl_core.prediction import Pile

from ..export.tables import aligned_text, csv_text
from . import output
from .predict import add_model_and_rows, reading_from


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the model, the examples, and which of the two steps to take."""
    add_model_and_rows(parser, "the labelled sample; with --draw, the whole pile")
    step = parser.add_mutually_exclusive_group(required=True)
    step.add_argument(
        "--draw", type=int, metavar="N", help="write N random examples to label, such as 300"
    )
    step.add_argument(
        "--error-rate", type=float, metavar="R", help="the rate to guarantee, such as 0.1"
    )
    parser.add_argument(
        "--save",
        type=Path,
        metavar="PATH",
        help="store the drawn sample as CSV, or the model with its guarantee",
    )


def run(arguments: Namespace) -> None:
    """Draw the sample, or fix the threshold by its labels."""
    output.check_writable(arguments.save, [arguments.model, arguments.rows])
    model, draws = load_model(arguments.model), arguments.draw is not None
    with output.progress_bar("Encoding") as progress:
        options = reading_from(arguments) | {"progress": progress, "test_only": True}
        pile = model.read(arguments.rows, labelled=not draws, **options)
    if draws:
        _draw(model, pile, arguments.draw, arguments.save)
    else:
        _guarantee(model, pile, arguments.error_rate, arguments.save)


def _draw(model: BZSLClassifier, pile: Pile, count: int, path: Path | None) -> None:
    """Write a random sample with an empty class column."""
    if path and path.exists():
        raise InputError(f"{path} exists, and may hold your labels. Remove it, or save elsewhere.")
    if (table := model.draw(pile, count).to_label()).empty:
        raise InputError("The model has learned from every one of these examples. Give new ones.")
    if isinstance(photos := pile.examples, Photos):
        if not photos.root.is_dir():
            raise InputError("A table cannot name photos inside a zip. Unpack it, and draw again.")
        paths = [str(photos.root.resolve() / photos.start / name) for name in table["photo"]]
        table = table[["class"]].assign(photo=paths)
    advice = f'Drew {len(table):,}. Give each a class, or "none of these". A blank counts as wrong.'
    output.say_notices([*pile.notices, advice])
    if path:
        output.write_file(path, csv_text(table))
    else:
        print(csv_text(table), end="")


def _guarantee(model: BZSLClassifier, sample: Pile, error_rate: float, path: Path | None) -> None:
    """Print what the labels guarantee, and save the model with it."""
    found = model.guarantee(sample, error_rate=error_rate)
    output.say_notices(found.notices)
    print(aligned_text(found.to_frame()))
    print(found.verdict)
    if found.holds and path:
        output.say_notices(filter(None, [model.disclosure]))
        output.write_file(path, model.to_bytes())
    elif found.holds:
        output.say_notices(["To keep this guarantee with the model, add --save."])
    elif path:
        raise InputError(f"There is no guarantee to save, so {path} was not written.")
