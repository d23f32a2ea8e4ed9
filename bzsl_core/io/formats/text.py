"""Text files, compressed or not: their lines, and lists of one value a line."""

import gzip
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...support.errors import InputError
from ...support.files import reading
from .. import limits
from ..errors import OptionError
from ..vocabulary import is_number
from .header import names_a_class
from .named_array import NamedArray

_BLOCK_BYTES = 2**20
_NUMBERED = re.compile(r'"?(\d+)"?[\s,;]+(\S.*)')


@dataclass(frozen=True)
class Decoding:
    """The user's encoding for files that are not UTF-8, and the notices from reading files."""

    encoding: str | None = None
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        try:
            "text".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            advice = f"There is no encoding {self.encoding!r}. Use a name such as cp1251 or big5"
            raise OptionError(advice, "encoding", "--encoding") from None


def read_lines(path: Path, decoding: Decoding, stream: bool = False) -> Iterator[str]:
    """A file's lines, each ending in a line feed. With `stream`, it may be of any length."""
    pending: list[str] = []  # the text whose last line may go on in the next block
    with reading(path, "text"):
        for text in _decoded_blocks(path, decoding, stream):
            pending.append(text)
            if "\n" in text or "\r" in text:
                *lines, last = io.StringIO("".join(pending), newline="")
                yield from (line.rstrip("\r\n") + "\n" for line in lines)
                pending = [last]
            else:
                size = sum(map(len, pending))
                limits.require_at_most(size, limits.MAX_LINE, "characters in a line", path.name)
        yield from io.StringIO("".join(pending), newline=None)


def _decoded_blocks(path: Path, decoding: Decoding, stream: bool) -> Iterator[str]:
    """Decode by the byte-order mark, or as UTF-8, or in the user's encoding or Windows-1252."""
    from bs4 import UnicodeDammit

    encodings = ["utf-8", decoding.encoding or "windows-1252"]
    so_far: list[str] = []  # the encoding of the block before
    for block in _blocks(path, stream):
        decoded = UnicodeDammit(block, known_definite_encodings=so_far, user_encodings=encodings)
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        if "\0" in text:
            raise InputError(f"{path.name} is not plain text. Save it as CSV in UTF-8.")
        if encoding not in ("utf-8", *so_far):
            decoding.notices.append(
                f"{path.name} is not UTF-8, and was read as {encoding}. If names look wrong, give "
                "its encoding with --encoding, or under Text encoding in the dashboard."
            )
        so_far = [encoding]
        yield text


def _blocks(path: Path, stream: bool) -> Iterator[bytes]:
    """A file's bytes, in blocks that end between two characters."""
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        while block := bytearray(file.read(_BLOCK_BYTES)):
            # At a multiple of four bytes, two ASCII bytes end a character in any encoding.
            while not block[-2:].isascii() and (more := file.read(4)):
                block += more
            size = 0 if stream else max(file.tell(), path.stat().st_size)
            limits.require_at_most(size, limits.MAX_UNPACKED_BYTES, "bytes", path.name)
            yield bytes(block)


def has_named_columns(lines: list[str], suffix: str) -> bool:
    """Whether a file's first lines are those of a table with words in several columns."""
    if not lines:
        return False
    rows = [[cell.strip('" \n') for cell in re.split(r"[,;\t|]", line)] for line in lines]
    spaced = [cell.strip('"') for cell in lines[0].split()]
    # "12 species" is an entry of a numbered list, not a header.
    possible_headers = [*rows, spaced] if len(spaced) > 2 else rows
    if any(names_a_class(cells) and not cells[0].isdigit() for cells in possible_headers):
        return True
    # A name in a list may hold a comma, as in "tench, Tinca tinca".
    return suffix != ".txt" and sum(bool(cell) and not is_number(cell) for cell in rows[0]) > 1


def as_list(file: str, lines: Mapping[int, str]) -> NamedArray:
    """Lines, by their numbers, as values. Numbers in front, as in `12 zebra`, become their ids."""
    values, numbers, ids = list(lines.values()), list(lines), None
    if len(values) == 1 and all(map(is_number, cells := re.split(r"[\s,;]+", values[0]))):
        values, numbers = cells, numbers * len(cells)  # a row vector
    elif all(matches := [_NUMBERED.fullmatch(value) for value in values]):
        in_front = [match[1] for match in matches if match]
        if len(set(in_front)) == len(in_front):
            ids, values = in_front, [match[2] for match in matches if match]
    limits.require_at_most(len(values), limits.MAX_ROWS, "rows", file)
    texts = np.array([value.rstrip(",;").strip('"') for value in values], dtype=object)
    return NamedArray(file, "", texts, "text", np.array(numbers), ids)
