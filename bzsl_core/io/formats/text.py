"""Text files as text."""

from pathlib import Path

from bs4 import UnicodeDammit

from ...support.errors import InputError
from ..roles import Reading


def read_text(path: Path, reading: Reading) -> str:
    """Decode by the byte-order mark, or as UTF-8, or in the user's encoding or Windows-1252."""
    encodings = ["utf-8", reading.encoding or "windows-1252"]
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=encodings)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    if "\0" in text:
        raise InputError(f"{path.name} is not plain text. Save it as CSV in UTF-8.")
    if encoding != "utf-8":
        reading.notices.append(
            f"{path.name} is not UTF-8, and was read as {encoding}. If names look wrong, give its "
            "encoding with --encoding or on the Data page."
        )
    return text
