"""Make a model from class names and unlabelled texts or photos."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from bzsl_core import BZSLClassifier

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
    names, pile, labels = arguments.names, arguments.pile, arguments.labels
    inputs = list(filter(None, [names, pile, labels]))
    output.check_writable(arguments.save, inputs)

    def reading(*files: Path) -> dict[str, Any]:
        """The options for these files, without the roles that name another of the inputs."""
        options = reading_from(arguments)
        others = {path.name for path in inputs} - {path.name for path in files}
        roles = [
            pair for pair in options["roles"] if Path(pair[0].split(":")[0]).name not in others
        ]
        return options | {"roles": roles, "progress": progress}

    with output.progress_bar("Encoding") as progress:
        model = BZSLClassifier.start(names, pile, encoder=arguments.encoder, **reading(names, pile))
        if labels:
            labelled = model.read(labels, labelled=True, **reading(labels))
            output.say_notices(labelled.notices)
            model.label(labelled)
    output.say_notices([model.provenance, *model.notices, model.disclosure])
    output.write_file(arguments.save, model.to_bytes())
