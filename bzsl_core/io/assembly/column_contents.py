"""What a column holds, as far as its role depends on that."""

import re
from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from ...data import names
from .. import vocabulary as known
from ..formats.cell_table import CellTable
from ..formats.numbers import holds_lists, plain_numbers
from ..photo_files import is_photo

ROWS_TO_INSPECT = 1000
_SHORTEST_COUNTER = 12  # A shorter run of 1, 2, 3… may well be a real measurement.
_TRUTH_WORDS = (*known.YES, *known.NO, *known.TICKS)


def word_counts(table: CellTable, column: int) -> Counter[str]:
    """How often each word stands in a column's first rows, without gaps."""
    spelled = (names.loose(text) for text in table.texts(column, ROWS_TO_INSPECT))
    return Counter(word for word in spelled if word not in known.GAPS)


def most(table: CellTable, column: int, test: Callable[[str], object]) -> bool:
    """Whether most of the filled cells in a column's first rows pass a test."""
    cells = [text for text in table.texts(column, ROWS_TO_INSPECT) if text]
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def holds_words(table: CellTable, column: int) -> bool:
    """False for numbers and for yes and no, even with a typo or a unit among them."""
    if plain_numbers(table.columns[column][:ROWS_TO_INSPECT]) is not None:
        return False
    if table.columns[column].type != pa.large_string() and holds_lists(table, column):
        return False
    top = [cell for cell in table.texts(column, 9) if cell]
    if len(top) == 9 and all(map(known.is_number, top)):
        return False
    if most(table, column, is_photo):
        return True
    counts = word_counts(table, column)
    n_numbers = sum(n for word, n in counts.items() if re.match(r"\W*\d|=\(formula", word))
    n_truths = sum(counts[word] for word in _TRUTH_WORDS)
    if 2 * n_numbers >= counts.total():
        return False
    others = [word for word in counts if word not in _TRUTH_WORDS]
    are_typos = all(
        counts[w] == 1 or get_close_matches(w, ("yes", "true", "false")) for w in others
    )
    return not (2 * n_truths >= counts.total() and are_typos)


def keyword_role(table: CellTable, column: int) -> str | None:
    """`split` if most cells say train or test, `role` if they say seen or unseen, else None."""
    top = table.columns[column][:9]
    if table.columns[column].type != pa.large_string() or plain_numbers(top) is not None:
        return None
    if not holds_words(table, column):
        return None
    counts = Counter(table.texts(column))
    spelled = Counter[str]()
    for text, count in counts.items() if len(counts) < 50 else ():
        spelled[names.loose(text)] += count if text else 0
    for role, keywords in (("split", known.SPLIT_WORDS), ("role", known.ROLE_WORDS)):
        # "known" and "base" alone are ordinary words; a real mark has its opposite too.
        is_telling = any(keywords.get(word) in ("test", "unseen") for word in spelled)
        is_plain = spelled["train"] + spelled["seen"] == spelled.total() > 0
        if 2 * sum(spelled[word] for word in keywords) > spelled.total() and (
            is_telling or is_plain
        ):
            return role
    return None


def holds_flags(table: CellTable, column: int) -> bool:
    """Whether most cells say yes or no in some way."""
    flags = (*_TRUTH_WORDS, *known.DASHES, "x", "0", "1", "0.0", "1.0")
    return most(table, column, lambda cell: cell.lower() in flags)


def repeats(table: CellTable, column: int) -> bool:
    """Whether some value stands in a column twice."""
    return len(set(table.texts(column))) < len(table)


def restates(table: CellTable, column: int, other: int) -> bool:
    """Whether two columns sort the rows into the same groups."""
    first, second = table.texts(column), table.texts(other)
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def is_whole(table: CellTable, column: int) -> bool:
    """Whether a column holds only whole numbers."""
    values = plain_numbers(table.columns[column])
    return values is not None and bool((values == np.round(values)).all())


def counts_rows(table: CellTable, column: int) -> bool:
    """Whether a column runs 0, 1, 2… or 1, 2, 3… to its end."""
    top = plain_numbers(table.columns[column][:_SHORTEST_COUNTER])
    if top is None or len(top) < _SHORTEST_COUNTER or top[0] not in (0, 1) or top[1] != top[0] + 1:
        return False
    values = plain_numbers(table.columns[column])
    return values is not None and bool((np.diff(values) == 1).all())
