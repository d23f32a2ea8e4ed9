"""Examples to classify, and the keys by which each is known again."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..support.errors import InputError
from ..support.types import Floats, Ints
from .examples import Examples

#: (N,) hashes of what each example holds: its text, its photo's bytes, or its values by column.
Keys: TypeAlias = NDArray[np.uint64]
_SPREADSHEET_GUARD = re.compile(r"^'(?=\s*[=+@-]|[\t\r])")


@dataclass(frozen=True, eq=False, repr=False)
class Pile:
    """New rows, photos or texts, as the features that a model takes."""

    features: Floats  # (N, F)
    extra: pd.DataFrame  # the user's other columns, indexed by the rows' ids
    examples: Examples | None = None  # the photo or text behind each row
    notices: tuple[str, ...] = ()  # what the reader assumed or skipped
    labels: tuple[str, ...] | None = None  # each row's class as written, if that was asked for
    feature_names: tuple[str, ...] | None = None
    content_keys: Keys | None = None  # of the photos or texts

    @classmethod
    def of(cls, features: Floats, **fields: Any) -> Self:
        """(N, F) rows whose ids are their positions."""
        return cls(features, pd.DataFrame(index=range(len(features))), **fields)

    @property
    def ids(self) -> pd.Index:
        """Each row's own id, or else its number."""
        return self.extra.index

    @cached_property
    def keys(self) -> Keys:
        """What tells whether two examples are the same, in any file and at any position."""
        if self.content_keys is not None:
            return self.content_keys
        # Neither the features' precision nor the order of named columns plays a part.
        columns = np.argsort(self.feature_names) if self.feature_names else slice(None)
        return _hashed((row[columns].astype(np.float32) + 0).tobytes() for row in self.features)

    def take(self, positions: Sequence[int] | Ints) -> Self:
        """Some of the rows."""
        rows = np.asarray(positions, dtype=np.intp)
        return replace(
            self,
            features=self.features[rows],
            extra=self.extra.iloc[rows],
            examples=None if self.examples is None else self.examples.take(rows.tolist()),
            notices=(),
            labels=self.labels and tuple(self.labels[row] for row in rows.tolist()),
            content_keys=None if self.content_keys is None else self.content_keys[rows],
        )

    def sample(self, count: int, seed: int = 0) -> Self:
        """Up to `count` different examples, drawn at random and in random order."""
        if not isinstance(count, int | np.integer) or count < 1:
            raise InputError(f"The sample's size is {count!r}. Use a whole number of at least 1.")
        return self.take(self.shuffled(seed)[:count])

    def shuffled(self, seed: int = 0) -> Ints:
        """The different examples' positions, in a random order that no other example affects."""
        salt = np.random.default_rng(seed).bytes(8)
        return np.unique(_hashed(key.tobytes() + salt for key in self.keys), return_index=True)[1]

    def to_label(self) -> pd.DataFrame:
        """The examples as a table with an empty `class` column, for a person to fill in."""
        table = pd.DataFrame({"id": self.ids, "class": ""})
        if self.examples is not None:
            return table.assign(**{self.examples.kind: [*map(self.examples.text, table.index)]})
        numbered = [f"feature {n + 1}" for n in range(self.features.shape[1])]
        features = pd.DataFrame(self.features, columns=self.feature_names or numbered)
        return pd.concat([table, features], axis=1)

    def __len__(self) -> int:
        return len(self.features)

    def __repr__(self) -> str:
        return f"Pile({len(self)} rows, {self.features.shape[1]} features)"


def unguarded(text: str) -> str:
    """A text without the apostrophe that our CSV files put before what looks like a formula."""
    return _SPREADSHEET_GUARD.sub("", text)


def content_keys(examples: Any, rows: Iterable[int]) -> Keys:
    """The keys of some photos, or of texts whatever their spacing."""
    if examples.kind == "photo":
        return _hashed(map(examples.content, rows))
    texts = (unicodedata.normalize("NFC", unguarded(examples.text(row))) for row in rows)
    return _hashed(" ".join(text.split()).encode(errors="replace") for text in texts)


def _hashed(contents: Iterable[bytes]) -> Keys:
    """Eight bytes of each content's SHA-256."""
    return np.frombuffer(b"".join(hashlib.sha256(each).digest()[:8] for each in contents), "<u8")
