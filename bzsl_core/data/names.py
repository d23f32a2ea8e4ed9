"""Class and column names, as people write them."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

from ..support.errors import InputError
from ..support.types import Bools, Ints

_NUMBER_PREFIX = re.compile(r"^\d+\.(?=[^\W\d])")
_FLOAT = re.compile(r"-?\d{1,15}(\.0+|\.\d+[eE]\+?\d{1,2})")


def readable(name: str) -> str:
    """A name in plain words: `blue+whale` → `blue whale`, `002.Bald_Eagle` → `Bald Eagle`."""
    return re.sub(r"(?<=\w)\+(?=\w)|_", " ", _NUMBER_PREFIX.sub("", name.strip()))


def loose(name: str) -> str:
    """A form that ignores letter case, spacing, the benchmarks' spelling, and the `.0` of `1.0`."""
    if _FLOAT.fullmatch(name) and float(name).is_integer():
        return str(int(float(name)))
    return " ".join(readable(unicodedata.normalize("NFKC", name)).casefold().split())


def positions(wanted: Sequence[str], known: Sequence[str]) -> Ints:
    """Each wanted name's position in `known`, or −1.

    An exact match comes first, so `a` and `A` can be two classes. A loose match counts only if
    it is the only one.
    """
    exact = {name: position for position, name in enumerate(known)}
    if exact.keys() >= set(wanted):
        return np.array([exact[name] for name in wanted], dtype=np.intp)
    keys = [loose(name) for name in known]
    uses = Counter(keys)
    by_key = {key: position for position, key in enumerate(keys) if uses[key] == 1}
    found = {name: exact.get(name, by_key.get(loose(name), -1)) for name in set(wanted)}
    return np.array([found[name] for name in wanted], dtype=np.intp)


def name_ranks(names: Sequence[object]) -> Ints:
    """(C,): each name's place among the sorted names. Whole numbers come first, by their value.

    Draws and ties go by these, so that the order in which classes are listed changes nothing.
    """
    keys = [(0, len(name), name) if name.isdecimal() else (1, 0, name) for name in map(str, names)]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def mask_of(chosen: Sequence[str], known: Sequence[str]) -> Bools:
    """Mark the chosen classes. An entry that is not itself a class may list several, by commas."""
    wanted = []
    for entry, position in zip(chosen, positions(chosen, known), strict=True):
        wanted += [entry] if position >= 0 else list(filter(None, map(str.strip, entry.split(","))))
    found = positions(wanted, known)
    if (found < 0).any():
        name = wanted[found.argmin()]
        raise InputError(
            f"There is no class {name!r}.{suggestion(name, known)} "
            f"The classes are: {listed(known)}."
        )
    return np.isin(np.arange(len(known)), found)


def unused(name: str, taken: Container[str], pattern: str = "{} ({})") -> str:
    """`name`, or the first of `name (2)`, `name (3)`… that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = pattern.format(name, number)
    return candidate


def told_apart(names: Sequence[str], codes: Sequence[str]) -> list[str]:
    """The names, with its code after each that several codes share, as ImageNet's cranes do."""
    uses = Counter(name for name, _ in set(zip(names, codes, strict=True)))
    return [
        f"{n} ({code})" if n and uses[n] > 1 else n for n, code in zip(names, codes, strict=True)
    ]


def suggestion(name: str, known: Sequence[str]) -> str:
    """A sentence that offers the closest known name, or ""."""
    close = difflib.get_close_matches(name, known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first names, with commas between them, and a count of the rest."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def clipped(text: str, most: int = 60) -> str:
    """A user's text, on one line and short enough for a message."""
    line = " ".join(text[: 2 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
