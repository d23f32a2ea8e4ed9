"""Make a model from class names and unlabelled texts or photos."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from bzsl_core import BZSLClassifier
from bzsl_core.io import read_classes

from . import data_options, output
from .predict import add_reading, reading_from


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the names, the pile, any labels, and where to save."""
    parser.add_argument(
        "names",
        type=Path,
        metavar="NAMES",
        help="class names, one a line, or a table or JSON object of names and descriptions",
    )
    parser.add_argument(
        "pile",
        type=Path,
        metavar="PILE",
        help="unlabelled examples: a table of texts, or a folder or zip of photos",
    )
    parser.add_argument(
        "--save", type=Path, required=True, metavar="MODEL.npz", help="store the model"
    )
    parser.add_argument(
        "--labels", type=Path, metavar="FILE", help="also learn from these labelled examples"
    )
    data_options.add_options(parser, "encoder")
    add_reading(parser)


def run(arguments: Namespace) -> None:
    """Encode the names and the pile, and save the model."""
    inputs = filter(None, [arguments.names, arguments.pile, arguments.labels])
    output.check_writable(arguments.save, list(inputs))
    with output.progress_bar("Encoding") as progress:
        options: dict[str, Any] = reading_from(arguments) | {"progress": progress}
        model = BZSLClassifier.start(
            arguments.names, arguments.pile, encoder=arguments.encoder, **options
        )
        if arguments.labels:
            classes = read_classes(arguments.names, options["roles"], options["encoding"])
            options["roles"] = classes.other_roles
            labelled = model.read(arguments.labels, labelled=True, **options)
            output.say_notices(labelled.notices)
            model.label(labelled)
    output.say_notices([model.provenance, *model.notices, model.disclosure])
    output.write_file(arguments.save, model.to_bytes())
