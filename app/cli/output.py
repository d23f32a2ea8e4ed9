"""What commands print. Results go to standard output, and all else to standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from bzsl_core.metrics import LEVEL, Intervals, Result
from bzsl_core.support import Progress, written_atomically
from bzsl_core.support import check_writable as check_writable
from bzsl_core.support import protect as protect

from ..export.tables import aligned_text, interval_text, results_table
from .console import say as say

_STEPS = 1000
_SECONDS_BETWEEN_LOG_LINES = 30


def say_notices(notices: Iterable[str]) -> None:
    """Print each notice on standard error, as a note."""
    for notice in notices:
        say(f"Note: {notice}")


def print_json(content: Mapping[str, Any]) -> None:
    """Print one JSON object on one line. It must hold no NaN, which JSON lacks."""
    print(json.dumps(content, allow_nan=False))


def print_scores(results: Mapping[str, Result]) -> None:
    """Print a table of U, S, H and A, with one row for each name."""
    print(aligned_text(results_table(results, "")))


def known_intervals(intervals: Intervals) -> Intervals:
    """The intervals of the scores that have rows behind them."""
    return {letter: ends for letter, ends in intervals.items() if not math.isnan(ends[0])}


def print_intervals(title: str, intervals: Intervals) -> None:
    """Print the intervals on one line, or nothing if there are none."""
    if ranges := [f"{letter} {interval_text(ends)}" for letter, ends in intervals.items()]:
        print(f"{title}, {LEVEL}% bootstrap interval: {', '.join(ranges)}")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yield a function that takes the share done, and shows it on standard error."""
    interval = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES
    layout = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}, about {remaining} left"
    with tqdm(
        desc=label, total=_STEPS, bar_format=layout, delay=0.5, leave=False, mininterval=interval
    ) as bar:

        def progress(share: float) -> None:
            bar.update(round(share * _STEPS) - bar.n)

        yield progress


def write_file(path: Path, content: str | bytes) -> None:
    """Write a whole file or none, with text as UTF-8, and say so."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")  # A file's name may not be Unicode.
    with written_atomically(path) as temporary:
        temporary.write_bytes(content)
    say(f"Wrote {path}")
