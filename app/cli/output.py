"""What commands print. Results go to standard output, and all else to standard error."""

import json
import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from bzsl_core import InputError
from bzsl_core.metrics import LEVEL, Intervals, Result
from bzsl_core.support import Progress, written_atomically

from ..export.tables import aligned_text, interval_text, results_table

_STEPS = 1000
_SECONDS_BETWEEN_LOG_LINES = 30


def say(message: str) -> None:
    print(message, file=sys.stderr)


def say_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        say(f"Note: {notice}")


def print_json(content: Mapping[str, Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def print_scores(results: Mapping[str, Result]) -> None:
    print(aligned_text(results_table(results, "")))


def known_intervals(intervals: Intervals) -> Intervals:
    return {letter: ends for letter, ends in intervals.items() if not math.isnan(ends[0])}


def print_intervals(title: str, intervals: Intervals) -> None:
    if ranges := [f"{letter} {interval_text(ends)}" for letter, ends in intervals.items()]:
        print(f"{title}, {LEVEL}% bootstrap interval: {', '.join(ranges)}")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    interval = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES
    layout = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}, about {remaining} left"
    with tqdm(
        desc=label, total=_STEPS, bar_format=layout, delay=0.5, leave=False, mininterval=interval
    ) as bar:

        def progress(share: float) -> None:
            bar.update(round(share * _STEPS) - bar.n)

        yield progress


def check_writable(path: Path | None, inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Fail before the work, not after it, and never write over an input."""
    if path is None:
        return
    if os.path.isdir(path) or not os.path.isdir(path.parent):  # noqa: PTH112  pathlib can raise.
        raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
    for given in inputs:
        if os.path.realpath(given) == os.path.realpath(path):
            raise InputError(f"{path} is an input of this command. Write to another file.")


def write_file(path: Path, content: str | bytes) -> None:
    with written_atomically(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
    say(f"Wrote {path}")
