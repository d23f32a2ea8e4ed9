"""Mark an assignment's hand-ins, and write a gradebook and a page of the written answers.

Every score is computed again. Without FOLDER, check the assignment and print its right answers.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import InputError

from ..assignments import Marking, read_assignment
from ..export.folder import check_folder, write_folder
from ..export.tables import csv_text
from . import output


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the assignment, the hand-ins and where the marks go."""
    parser.add_argument("task", type=Path, metavar="TASK.md", help="the assignment")
    parser.add_argument(
        "hand_ins", type=Path, nargs="?", metavar="FOLDER", help="the students' files, or a zip"
    )
    parser.add_argument(
        "--output", type=Path, default=Path("marks"), help="a folder (default: %(default)s)"
    )


def run(arguments: Namespace) -> None:
    """Print the key, and mark the hand-ins if there are any."""
    source, folder = arguments.hand_ins, arguments.output
    if source and not source.exists():
        raise InputError(f"There is no folder or zip at {source}. Check the path.")
    check_folder(folder, "marking")
    with output.progress_bar("Encoding") as progress:
        assignment = read_assignment(arguments.task, progress)
    for number, question in enumerate(assignment.questions, 1):
        print(f"Q{number}. {question.heading}: {question.key}")
    if source is None:
        return
    marking = Marking.of(assignment, source)
    output.say_notices(f"{file!r} is not marked. {why}" for file, why in marking.left_out.items())
    if not marking.counted:
        raise InputError(f"{source} holds no hand-in for this assignment.")
    # The byte order mark tells Excel that the names are in UTF-8.
    gradebook = csv_text(marking.gradebook()).encode("utf-8-sig", "backslashreplace")
    files = {"gradebook.csv": gradebook, "answers.html": marking.page()}
    output.say_notices(write_folder(folder, "marking", files).notices)
    print(f"Marked {len(marking.counted)}, and left out {len(marking.left_out)}. See {folder}")
