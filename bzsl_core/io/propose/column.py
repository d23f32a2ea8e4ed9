"""What a column holds, as far as its role depends on that."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...data import names
from .. import vocabulary as known
from ..formats.cell_table import CellTable
from ..formats.numbers import holds_lists, plain_numbers
from ..photo_files import is_photo

_ROWS_TO_INSPECT = 1000
_SHORTEST_COUNTER = 12  # A shorter run of 1, 2, 3… may well be a real measurement.
_TRUTH_WORDS = (*known.YES, *known.NO, *known.TICKS)
_ONES = (*known.YES, *known.TICKS, "1", "1.0")


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table."""

    table: CellTable
    position: int

    @property
    def header(self) -> str:
        return self.table.header[self.position]

    @property
    def name(self) -> str:
        return self.table.name(self.position)

    @property
    def number(self) -> str:
        """The name by which it goes if its header is not its alone."""
        return f"column {self.position + 1}"

    @cached_property
    def word(self) -> str:
        """Its header, whatever the letter case and spacing."""
        return names.loose(self.header)

    @cached_property
    def flag(self) -> str | None:
        """What "yes" would mean under its header: see `vocabulary.flag_meaning`."""
        return known.flag_meaning(self.header)

    @property
    def is_headed_as_class(self) -> bool:
        """Whether its header is one of the class column's."""
        return self.word in (*known.CLASS_HEADERS, *known.OTHER_CLASS_HEADERS)

    @cached_property
    def is_headed_as_id(self) -> bool:
        """Whether its header names an id, an index or a file, or is blank."""
        return self.table.has_header and known.is_identifier(self.header)

    @cached_property
    def is_headed_as_level(self) -> bool:
        """Whether its header may be that of classes at some level, such as `genus`."""
        return bool(known.LEVEL_HEADERS.fullmatch(self.word))

    @property
    def is_headed_as_group(self) -> bool:
        """Whether its header is such as `subject` or `patient_id`."""
        return bool(known.GROUP_HEADERS.fullmatch(known.words(self.header)))

    @property
    def is_headed_as_description(self) -> bool:
        """Whether it holds no numbers, under a header such as `description` or `prompt 2`."""
        is_headed = bool(known.DESCRIPTION_HEADERS.fullmatch(self.word))
        return is_headed and (self.holds_words or not self.first)

    @property
    def texts(self) -> list[str]:
        return self.table.texts(self.position)

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.texts)

    @property
    def repeats(self) -> bool:
        """Whether some cell stands in it twice."""
        return len(self.distinct) < len(self.table)

    @property
    def holds_codes(self) -> bool:
        """Whether every cell is a bare code, such as `3` or `n01440764`."""
        return all(map(known.is_code, self.distinct))

    @property
    def first(self) -> list[str]:
        """The cells in its first rows that are not blank."""
        return [text for text in self.table.texts(self.position, _ROWS_TO_INSPECT) if text]

    def most(self, test: Callable[[str], object]) -> bool:
        """Whether most of `first` pass a test."""
        cells = self.first
        return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)

    @cached_property
    def word_counts(self) -> Counter[str]:
        """How often each word stands in `first`, without gaps."""
        return Counter(word for word in map(names.loose, self.first) if word not in known.GAPS)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it starts with numbers as a program writes them, or with lists of them."""
        cells = self.table.columns[self.position][:_ROWS_TO_INSPECT]
        is_listed = cells.type != pa.large_string() and self.holds_lists
        return is_listed or plain_numbers(cells) is not None

    @property
    def holds_lists(self) -> bool:
        """Whether each cell is a list of numbers."""
        return holds_lists(self.table, self.position)

    @cached_property
    def holds_photos(self) -> bool:
        """Whether it holds photos' bytes or paths."""
        return self.position in self.table.photos or (not self.is_plain and self.most(is_photo))

    @cached_property
    def holds_words(self) -> bool:
        """False for numbers and for yes and no, even with a typo or a unit among them."""
        if self.is_plain or self.holds_photos:
            return self.holds_photos
        top = [cell for cell in self.table.texts(self.position, 9) if cell]
        if len(top) == 9 and all(map(known.is_number, top)):
            return False
        counts = self.word_counts
        n_numbers = sum(n for word, n in counts.items() if re.match(r"\W*\d|=\(formula", word))
        are_typos = all(
            counts[word] == 1 or get_close_matches(word, ("yes", "true", "false"))
            for word in counts.keys() - set(_TRUTH_WORDS)
        )
        is_truth = are_typos and 2 * sum(counts[word] for word in _TRUTH_WORDS) >= counts.total()
        return 2 * n_numbers < counts.total() and not is_truth

    @cached_property
    def holds_sentences(self) -> bool:
        """Whether most cells have several words."""
        return self.holds_words and not self.holds_photos and self.most(lambda cell: " " in cell)

    @cached_property
    def holds_long_texts(self) -> bool:
        """Whether most cells have four words or more."""
        return self.holds_sentences and self.most(
            lambda c: len(re.findall(r"\S*[^\W\d]{2}", c)) > 3
        )

    @property
    def is_prose(self) -> bool:
        """Whether most cells are long texts that differ from the others."""
        return self.holds_long_texts and 2 * len(self.distinct) > len(self.table)

    @cached_property
    def holds_flags(self) -> bool:
        """Whether most cells say yes or no in some way."""
        flags = (*_TRUTH_WORDS, *known.DASHES, "x", "0", "1", "0.0", "1.0")
        return self.most(lambda cell: cell.lower() in flags)

    @cached_property
    def keyword_role(self) -> str | None:
        """`split` if most cells say train or test, `role` if they say seen or unseen, else None."""
        if not self.holds_words or len(self.distinct) >= 50:
            return None
        spelled = Counter[str]()
        for text, count in Counter(filter(None, self.texts)).items():
            spelled[names.loose(text)] += count
        for role, keywords in (("split", known.SPLIT_WORDS), ("role", known.ROLE_WORDS)):
            # "known" and "base" alone are ordinary words; a real mark has its opposite too.
            is_telling = any(keywords.get(word) in ("test", "unseen") for word in spelled)
            is_telling = is_telling or spelled["train"] + spelled["seen"] == spelled.total()
            if is_telling and 2 * sum(spelled[word] for word in keywords) > spelled.total():
                return role
        return None

    @property
    def is_whole(self) -> bool:
        """Whether it holds only whole numbers."""
        values = plain_numbers(self.table.columns[self.position])
        return values is not None and bool((values == np.round(values)).all())

    @cached_property
    def counts_rows(self) -> bool:
        """Whether it holds whole numbers that never repeat, and most have the next among them."""
        cells = self.table.columns[self.position]
        top = plain_numbers(cells[:_SHORTEST_COUNTER])
        may_count = top is not None and len(set(top[top == top.round()])) == _SHORTEST_COUNTER
        if not (may_count and self.is_whole):
            return False
        steps = np.diff(np.sort(cells.cast(pa.float64(), safe=False).to_numpy()))
        return bool(steps.min() == np.median(steps) == 1)

    def determines(self, other: "Column") -> bool:
        """Whether rows that agree here also agree in another column."""
        return len(set(zip(self.texts, other.texts, strict=True))) == len(self.distinct)

    def restates(self, other: "Column") -> bool:
        """Whether it sorts the rows into the same groups as another column."""
        return len(self.distinct) == len(other.distinct) and self.determines(other)


def headed(columns: Sequence[Column], headers: Sequence[str]) -> list[Column]:
    """The columns with the first of these headers that is present."""
    found = ([column for column in columns if column.word == header] for header in headers)
    return next(filter(None, found), [])


def class_columns(columns: Sequence[Column]) -> list[Column]:
    """The columns that could hold the examples' classes: by header, or else by their values."""
    if found := headed(columns, known.CLASS_HEADERS):
        return found
    if found := headed(columns, known.OTHER_CLASS_HEADERS):
        return [column for column in found if column.repeats]
    free = [
        c
        for c in columns
        if not c.flag and (c.is_headed_as_level or not c.header or not c.is_headed_as_id)
    ]
    worded = [column for column in free if column.holds_words and not column.keyword_role]
    is_example = {
        c: c.holds_photos or c.is_prose or known.PROSE_HEADERS.fullmatch(c.word) for c in worded
    }
    found = [
        c for c in worded if c.repeats and not is_example[c] and c.word not in known.NOTE_HEADERS
    ]
    is_bare = bool(columns) and not columns[0].table.has_header and all(is_example.values())
    coded = [c for c in free if (is_bare or c.is_headed_as_level) and c.is_whole and c.repeats]
    return [c for c in found if c.is_headed_as_level] or found or coded


def one_hot_columns(columns: Sequence[Column]) -> list[Column]:
    """The columns of 0 and 1 among which most rows have a single 1."""
    flags = [c for c in columns if c.header and not c.holds_words and c.holds_flags]
    for group in (flags, [column for column in flags if not column.flag]):
        ones = np.sum(
            [[text.lower() in _ONES for text in column.texts] for column in group], axis=0
        )
        if len(group) > 1 and np.mean(ones == 1) > 0.5 and np.mean(ones == 0) < 0.2:
            return group
    return []
