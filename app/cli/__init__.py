"""The `bzsl` command. Each subcommand is a module with `add_arguments` and `run`.

The scientific libraries take seconds to import, so this module imports none of them: a command's
module is imported only when that command runs.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from .console import BAD_INPUT, INTERRUPTED, STOPPED, exiting_on_interrupt, safe_streams, say

#: Each subcommand, which is a module of this package, and its line in `bzsl --help`.
COMMANDS = {
    "serve": "open the dashboard",
    "eval": "score the test rows at one setting",
    "tune": "search the settings on validation, then score the choice",
    "compare": "tune every model and baseline, and print one table",
    "report": "write figures and tables for a paper",
    "handout": "write a web page whose sliders need no server, or the lessons",
    "mark": "mark an assignment's hand-ins, and write a gradebook",
    "correct": "correct the class prior of any model, from its scores",
    "predict": "classify new rows with a saved model",
    "check": "score a saved model on labelled examples",
    "guarantee": "guarantee a model's error rate by a labelled sample",
    "start": "make a model from class names and unlabelled texts or photos",
    "embed": "write the features of photos or texts",
    "roles": "show what each file, sheet, array and column is taken for",
    "fetch": "download a benchmark from its makers",
    "convert": "write a data set as res101.mat and att_splits.mat",
}
_TOP_LEVEL_FLAGS = ("-h", "--help", "--version")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that `argv` names (by default, the process's), and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in _TOP_LEVEL_FLAGS):
        words.insert(0, "serve")
    try:
        with safe_streams():
            with exiting_on_interrupt():
                parser = _parser_for(words[0])
            return _run(parser.parse_args(words))
    except KeyboardInterrupt:
        say(STOPPED)
        return INTERRUPTED
    except MemoryError:
        say("bzsl: Out of memory. Use fewer PCA dimensions (--pca) or fewer rows (--sample).")
        return BAD_INPUT
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"bzsl: {place}{error.strerror or error}. Mend that, and run the command again.")
        return BAD_INPUT


def _parser_for(chosen: str) -> argparse.ArgumentParser:
    """A parser that lists every command, and knows the flags of the chosen one alone."""
    from importlib.metadata import version  # Slow enough for Ctrl-C to arrive meanwhile.

    parser = argparse.ArgumentParser(
        prog="bzsl",
        description="Explore Bayesian zero-shot learning. With no command, open the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"bzsl {version('bzsl')}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        # An abbreviation that works today would break when a flag is added.
        subparser = subparsers.add_parser(name, help=summary, allow_abbrev=False)
        if name == chosen:
            module = import_module(f".{name}", __name__)
            subparser.description = module.__doc__
            subparser.set_defaults(run=module.run)
            module.add_arguments(subparser)
    return parser


def _run(arguments: argparse.Namespace) -> int:
    """Run the parsed command with its inputs guarded, and turn bad input into a message."""
    from bzsl_core import InputError
    from bzsl_core.support import guarding_inputs

    try:
        with guarding_inputs():
            arguments.run(arguments)
    except InputError as error:
        say(f"bzsl: {error}")
        return BAD_INPUT
    return 0
