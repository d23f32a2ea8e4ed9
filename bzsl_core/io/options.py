"""The data options, declared once for `load_dataset`, the flags, links and exported code."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ..support.errors import InputError

NORMALIZATIONS = ("none", "range", "l2", "zscore")

Pairs: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class DataOption:
    """One option that says how to read a data set. `name` is its keyword and its key in a link.

    `form` is the kind of value: a `switch` is true or false, a `value` is one word or number,
    `names` are a tuple of texts, and `pairs` are a tuple of (key, text). The flag of the last two
    may be repeated.
    """

    name: str
    help: str
    metavar: str | None = None
    default: Any = None
    form: Literal["switch", "value", "names", "pairs"] = "value"
    choices: tuple[str, ...] | None = None
    in_link: bool = True  # false if it could name a path or start a download

    @property
    def flag(self) -> str:
        """Its flag, which is in the singular where it takes one pair at a time."""
        singular = {"roles": "role", "new_classes": "new_class"}.get(self.name, self.name)
        return f"--{singular.replace('_', '-')}"

    @property
    def convert(self) -> Callable[[str], Any]:
        """What makes a `value` of text."""
        return str if self.default is None else type(self.default)

    def normalized(self, value: Any) -> Any:
        """A value as a caller or the flags give it, in the hashable form of a Request."""
        if value is None:
            return self.default
        if self.form == "names":
            return (value,) if isinstance(value, str) else tuple(map(str, value))
        if self.form == "pairs":
            return self._pairs([value] if isinstance(value, str) else value)
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    def _pairs(self, given: Mapping[Any, Any] | Iterable[Any]) -> Pairs:
        """Pairs from a mapping, from pairs, or from texts of the form KEY=TEXT."""
        pairs = {}
        for entry in given.items() if isinstance(given, Mapping) else given:
            if isinstance(entry, str):
                # A role never holds "=" but a column's name may; a description is the reverse.
                entry = entry.rsplit("=", 1) if self.name == "roles" else entry.split("=", 1)
            key, *text = entry
            pairs[str(key).strip()] = str(text[0] or "").strip() if text else ""
        return tuple(pairs.items())

    def parse(self, text: str) -> Any:
        """The value that a link's text stands for."""
        try:
            if self.form == "switch":
                return {"0": False, "1": True}[text]
            if self.form == "value":
                return self.default if self.choices and text == "auto" else self.convert(text)
            value = json.loads(text)
            if isinstance(value, list if self.form == "names" else dict):
                return self.normalized(value)
        except (KeyError, ValueError, RecursionError):
            pass
        raise InputError(
            f"The link gives {self.name} as {text[:60]!r}. Correct it, or choose a data set."
        )

    def as_text(self, value: Any) -> str:
        """A value as a link's text: the inverse of `parse`."""
        if self.form == "switch":
            return str(int(value))
        if self.form == "value":
            return "auto" if value is None else str(value)
        return json.dumps(self.as_python(value), ensure_ascii=False)

    def as_python(self, value: Any) -> Any:
        """A value as one would pass it to `load_dataset`."""
        if self.form == "names":
            return list(value)
        return dict(value) if self.form == "pairs" else value

    def as_words(self, value: Any) -> list[str]:
        """A value as the words of a command line, not yet quoted for a shell."""
        if self.form == "switch":
            return [self.flag if value else self.flag.replace("--", "--no-")]
        if self.form == "pairs":
            return [f"{self.flag}={key}={text}" for key, text in value]
        return [f"{self.flag}={each}" for each in (value if self.form == "names" else [value])]


_OPTIONS = (
    DataOption(
        "attributes", "other side information; `compare` tries all, others the first", "FILE|KEY"
    ),
    DataOption(
        "normalize", "the attributes (default: range, if it suits a table)", choices=NORMALIZATIONS
    ),
    DataOption("unseen", "the unseen classes; may be repeated", "A,B", form="names"),
    DataOption("standardize", "scale the features (default: for tables only)", form="switch"),
    DataOption("fill_gaps", "fill missing values with means", default=False, form="switch"),
    DataOption("seed", "draws the validation folds, and a split that is left open", default=0),
    DataOption("sample", "keep this share of each class", "SHARE", 1.0),
    DataOption("roles", "what a file or column is for; may be repeated", "NAME=ROLE", (), "pairs"),
    DataOption("encoding", "of text that is not UTF-8, UTF-16 or Windows-1252, as cp1251", "NAME"),
    DataOption("encoder", "for photos or texts: a hub name or a folder", "MODEL", in_link=False),
    DataOption("prefix", "put before every text and class name, such as query: for E5", "TEXT", ""),
    DataOption("caption", "how a class is put in words, such as 'a photo of a {}.'", "TEXT", ""),
    DataOption(
        "long_texts",
        "read their start, or all by pieces",
        default="start",
        choices=("start", "mean"),
    ),
    DataOption("text_column", "the column of texts to encode", "NAME"),
    DataOption("new_classes", "add an unseen class; may be repeated", "NAME[=TEXT]", (), "pairs"),
)

#: By name, in the order in which they are shown.
DATA_OPTIONS = {option.name: option for option in _OPTIONS}
