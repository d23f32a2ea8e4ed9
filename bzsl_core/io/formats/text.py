"""Text files as lines of text, in bounded memory."""

import io
from collections.abc import Iterator
from pathlib import Path

from bs4 import UnicodeDammit

from ...support.errors import InputError
from ..roles import Reading

_BLOCK_BYTES = 2**20


def read_lines(path: Path, reading: Reading) -> Iterator[str]:
    """A file's lines. Whatever ends one in the file becomes a line feed."""
    pending: list[str] = []  # the text whose last line may go on in the next block
    for text in _decoded_blocks(path, reading):
        pending.append(text)
        if "\n" in text or "\r" in text:
            *lines, last = io.StringIO("".join(pending), newline="")
            yield from (line.rstrip("\r\n") + "\n" for line in lines)
            pending = [last]
    yield from io.StringIO("".join(pending), newline=None)


def _decoded_blocks(path: Path, reading: Reading) -> Iterator[str]:
    """Decode by the byte-order mark, or as UTF-8, or in the user's encoding or Windows-1252."""
    encodings = ["utf-8", reading.encoding or "windows-1252"]
    so_far: list[str] = []  # the encoding of the block before
    for block in _blocks(path):
        decoded = UnicodeDammit(block, known_definite_encodings=so_far, user_encodings=encodings)
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        if "\0" in text:
            raise InputError(f"{path.name} is not plain text. Save it as CSV in UTF-8.")
        if encoding not in ("utf-8", *so_far):
            reading.notices.append(
                f"{path.name} is not UTF-8, and was read as {encoding}. If names look wrong, give "
                "its encoding with --encoding or on the Data page."
            )
        so_far = [encoding]
        yield text


def _blocks(path: Path) -> Iterator[bytes]:
    """A file's bytes, in blocks that end between two characters."""
    with path.open("rb") as stream:
        while block := bytearray(stream.read(_BLOCK_BYTES)):
            # At a multiple of four bytes, two ASCII bytes end a character in any encoding.
            while not block[-2:].isascii() and (more := stream.read(4)):
                block += more
            yield bytes(block)
