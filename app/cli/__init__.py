"""The `bzsl` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from bzsl_core import InputError

from . import compare, convert, correct, evaluate, fetch, predict, serve, tune
from .output import say

_COMMANDS = {
    "serve": serve,
    "eval": evaluate,
    "tune": tune,
    "compare": compare,
    "correct": correct,
    "predict": predict,
    "fetch": fetch,
    "convert": convert,
}
_TOP_LEVEL_FLAGS = ("-h", "--help", "--version")
BAD_INPUT, INTERRUPTED = 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bzsl",
        description="Explore Bayesian zero-shot learning. With no command, open the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"bzsl {version('bzsl')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        # An abbreviation that works today would break when a flag is added.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in _TOP_LEVEL_FLAGS):
        words.insert(0, "serve")
    try:
        arguments = build_parser().parse_args(words)
        arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        say(f"bzsl: {error}")
        return BAD_INPUT
    except MemoryError:
        say("bzsl: Out of memory. Use fewer PCA dimensions (--pca) or fewer rows (--sample).")
        return BAD_INPUT
    except KeyboardInterrupt:
        say("bzsl: Stopped.")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has what it wants, as with `| head`; this keeps the final flush quiet.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
