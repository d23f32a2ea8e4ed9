"""The sizes past which a file is refused, before anything is allocated for it."""

import math
import zipfile
from collections.abc import Iterable
from typing import IO

from ..support.errors import InputError

MAX_UPLOAD_MB = 2048
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_ARCHIVE_FILES = 10_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000  # features, or attributes
MAX_CLASSES = 50_000
MAX_TEXTS = 500_000  # that are encoded at once
MAX_VALUES = 500_000_000  # in one array
MAX_CELLS = 150_000_000  # in one text table or workbook, which cost far more a value
MAX_CELL = 2**24  # characters in one cell of a text table
MAX_LINE = 2**30  # characters; a JSON array may be a single line
_OTHER_COLUMNS = 100


def require_at_most(count: int, limit: int, what: str, file: str) -> None:
    """Refuse a count that is past its limit."""
    if count > limit:
        raise InputError(
            f"{file} has more than {limit:,} {what}, which is the limit. Use a smaller file."
        )


def check_length(stream: IO[bytes], file: str) -> None:
    """For an open file, which may be compressed. It is left at its start."""
    stream.seek(MAX_UNPACKED_BYTES)
    require_at_most(MAX_UNPACKED_BYTES + len(stream.read(1)), MAX_UNPACKED_BYTES, "bytes", file)
    stream.seek(0)


def check_width(n_columns: int, file: str) -> None:
    """For all of a table's columns, which may include a few that are not values."""
    require_at_most(n_columns - _OTHER_COLUMNS, MAX_COLUMNS, "columns of values", file)


def check_table(n_rows: int, n_columns: int, file: str) -> None:
    """For a matrix of features or attributes."""
    require_at_most(n_rows, MAX_ROWS, "rows", file)
    require_at_most(n_columns, MAX_COLUMNS, "columns", file)
    require_at_most(n_rows * n_columns, MAX_VALUES, "values", file)


def check_arrays(shapes: Iterable[tuple[int, ...]], file: str) -> None:
    """For a file of arrays whose orientation is not yet known."""
    total = 0
    for shape in shapes:
        *others, longest = sorted(shape) or [1]
        check_table(longest, math.prod(others), file)
        total += math.prod(shape)
    require_at_most(8 * total, MAX_UNPACKED_BYTES, "bytes when unpacked", file)


def check_archive(members: list[zipfile.ZipInfo], file: str) -> None:
    """zipfile never yields more than a member's declared size, so the declarations suffice."""
    require_at_most(len(members), MAX_ARCHIVE_FILES, "files", file)
    unpacked = sum(member.file_size for member in members)
    require_at_most(unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked", file)
