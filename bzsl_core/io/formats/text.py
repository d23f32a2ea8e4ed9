"""Text files, compressed or not: their lines, and lists of one value a line."""

import gzip
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...support.errors import InputError
from ...support.files import reading
from .. import limits
from ..errors import OptionError
from ..vocabulary import heads_class_list, is_lone_header, is_number
from .header import TITLE_ROWS, has_class_header
from .named_array import NamedArray

#: A line such as `12 zebra`, `12. zebra` or `12,zebra`.
NUMBERED = re.compile(r'"?(?P<number>\d{1,18})[".)]?(?P<gap>[\s,;]+)(?P<value>\S.*)')


@dataclass(frozen=True)
class Decoding:
    """The user's encoding for files that are not UTF-8, and the notices from reading files."""

    encoding: str | None = None
    notices: list[str] = field(default_factory=list)
    found: dict[Path, str] = field(default_factory=dict)  # the encoding of each file so far

    def __post_init__(self) -> None:
        try:
            "text".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            advice = f"There is no encoding {self.encoding!r}. Use a name such as cp1251 or big5"
            raise OptionError(advice, "encoding", "--encoding") from None


def read_lines(path: Path, decoding: Decoding, stream: bool = False) -> Iterator[str]:
    """A file's lines, each ending in a line feed. With `stream`, it may be of any length."""
    opened: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with reading(path, "text"):
        if path not in decoding.found:
            with opened(path, "rb") as file:
                if not stream:
                    limits.check_length(file, path.name)
                decoding.found[path] = _encoding_of(file, path.name, decoding)
        with opened(path, "rt", encoding=decoding.found[path]) as text:
            lines = iter(partial(text.readline, limits.MAX_LINE + 1), "")
            try:
                for number, line in enumerate(lines):
                    if not number and line.startswith("```"):
                        raise InputError(f"{path.name} is fenced as Markdown. Remove each ```.")
                    if len(line) > limits.MAX_LINE or "\0" in line:
                        raise InputError(f"{path.name} is not plain text. Save it as CSV in UTF-8.")
                    yield line.removeprefix("\ufeff").removesuffix("\n") + "\n"
            except UnicodeDecodeError:
                advice = f"{path.name} is not all {text.encoding}. Save it so, or name its encoding"
                raise OptionError(advice, "encoding", "--encoding") from None


def _encoding_of(file: IO[bytes], name: str, decoding: Decoding) -> str:
    """A file's encoding, by its first line that is not ASCII."""
    from bs4 import UnicodeDammit

    lines = iter(partial(file.readline, limits.MAX_LINE), b"")
    line = next(filterfalse(bytes.isascii, lines), b"\n")
    line += b" " * (len(line) % 2)  # In UTF-16, a line feed has a second byte.
    likely = ["utf-8", decoding.encoding or "windows-1252"]
    encoding = UnicodeDammit(line, user_encodings=likely).original_encoding or "utf-8"
    if encoding != "utf-8":
        decoding.notices.append(
            f"{name} is not UTF-8, and was read as {encoding}. If names look wrong, give its "
            "encoding with --encoding, or under Text encoding in the dashboard."
        )
    return encoding


def has_named_columns(lines: list[str], suffix: str) -> bool:
    """Whether a file's first lines are those of a table: a header, or words in several columns."""
    if not lines or (suffix != ".txt" and any(map(is_lone_header, lines[:TITLE_ROWS]))):
        return bool(lines)
    rows = [[cell.strip('" \n') for cell in re.split(r"[,;\t|]", line)] for line in lines]
    spaced = [cell.strip('"') for cell in lines[0].split()]
    is_spaced_header = len(spaced) > 2 and has_class_header([spaced, lines[-1].split()])
    heads_classes = len(rows[0]) > 1 and all(map(heads_class_list, rows[0]))
    if is_spaced_header or heads_classes or has_class_header(rows):
        return True
    # A name in a list may hold a comma, as in "tench, Tinca tinca".
    is_table = suffix != ".txt" or all("\t" in line for line in lines)
    return is_table and sum(bool(cell) and not is_number(cell) for cell in rows[0]) > 1


def as_list(file: str, lines: Mapping[int, str], as_typed: bool = False) -> NamedArray:
    """Lines, by their numbers, as values. Unless `as_typed`, numbers in front become their ids."""
    values, numbers, ids = list(lines.values()), list(lines), None
    limits.require_at_most(len(values), limits.MAX_ROWS, "rows", file)
    if len(values) == 1 and all(map(is_number, cells := re.split(r"[\s,;]+", values[0]))):
        values, numbers = cells, numbers * len(cells)  # a row vector
    elif not as_typed:
        in_front = {m["number"]: m["value"] for m in map(NUMBERED.fullmatch, values) if m}
        if len(in_front) == len(values):
            ids, values = list(in_front), list(in_front.values())
    texts = np.array([_unquoted(value.rstrip(",;")) for value in values], dtype=object)
    return NamedArray(file, "", texts, "text", np.array(numbers), ids)


def _unquoted(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] == '"'
    return value[1:-1].replace('""', '"') if is_quoted else value
