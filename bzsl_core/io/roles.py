"""Roles: what each file, sheet, array and column is for.

A reader proposes a role for each part of the data, and asks `Roles` whether the user has set
another. `Roles` also keeps the outcome, for the notice and the preview.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path, PurePath
from typing import Self

import pandas as pd

from ..data.names import listed, suggestion
from ..support.errors import InputError
from .errors import OptionError, role_error
from .options import DATA_OPTIONS, Pairs

#: Where a part is: its file, then its sheet, array or column.
Address = tuple[str, ...]

IGNORED = "ignored"


@dataclass(frozen=True)
class Part:
    """A file, sheet, array, column or first row, with its role."""

    address: Address
    kind: str
    role: str
    choices: tuple[str, ...]  # the roles that it may take
    values: str = ""  # a few of its values, or its shape
    is_set: bool = False  # by the user
    is_evident: bool = False  # from its name, so that the notice need not mention it

    @property
    def name(self) -> str:
        """The name by which its role is set, such as `birds.csv:is_train`."""
        return ":".join(self.address)


@dataclass(frozen=True)
class Preview:
    """The roles of a data set's parts, and the error that reading them raised, if any."""

    parts: tuple[Part, ...]
    problem: InputError | None
    examples: str | None = None  # "photo" or "text" if loading would encode such examples

    def to_frame(self) -> pd.DataFrame:
        """One row a part: its name, kind, role and a few values."""
        rows = [(part.name, part.kind, part.role, part.values) for part in self.parts]
        return pd.DataFrame(rows, columns=["name", "kind", "role", "values"])


class Roles:
    """The roles that the user set, as (name, role) pairs, and those that the parts ended up with.

    A name is a part's address, with colons between its steps. Leading steps may be left out, letter
    case is ignored, and `*` stands for any text.
    """

    def __init__(self, given: Pairs = ()) -> None:
        self._given = given
        self._used: set[str] = set()
        self._misfits: dict[str, Sequence[str]] = {}  # a name, and the roles that it could take
        self._parts: dict[Address, Part] = {}

    def set_for(self, address: Address, choices: Sequence[str]) -> str | None:
        """The role that the user set for this part. The most exact name wins."""
        matches = []
        for name, role in self._given:
            if closeness := _closeness(name, address):
                fitting = [choice for choice in choices if _same_role(choice, role)]
                if fitting:
                    self._used.add(name)
                    matches.append((closeness, fitting[0]))
                else:
                    self._misfits[name] = choices
        return max(matches)[1] if matches else None

    def record(self, part: Part) -> None:
        """Keep a part's role, in place of any earlier one."""
        self._parts[part.address] = part

    @property
    def parts(self) -> tuple[Part, ...]:
        """Every part met so far, each followed by the parts inside it."""
        order = {address: position for position, address in enumerate(self._parts)}

        def lineage(part: Part) -> list[int]:
            """The order in which a part, and each part that holds it, was met."""
            steps = [part.address[:length] for length in range(1, len(part.address) + 1)]
            return [order[step] for step in steps if step in order]

        return tuple(sorted(self._parts.values(), key=lineage))

    def require_fitting(self) -> None:
        """Refuse a role that its part cannot take."""
        for name, role in self._given:
            if name in self._misfits and name not in self._used:
                raise role_error(
                    f"{name!r} cannot have the role {role!r}. Choose from: "
                    + ", ".join(self._misfits[name]),
                    name,
                )

    def require_used(self) -> None:
        """Refuse a role that reached no part, since the user would believe that it had."""
        self.require_fitting()
        known = list(dict.fromkeys(address[-1] for address in self._parts))
        for name, role in self._given:
            if name not in self._used:
                raise role_error(
                    f"No file, sheet, array or column that was read is called {name!r}."
                    f"{suggestion(name, known)} Use one of these names: {listed(known) or 'none'}",
                    role=role or "ROLE",
                )

    def notices(self) -> list[str]:
        """A line with the roles that bzsl proposed and that the names do not make evident."""
        proposed = [part for part in self.parts if not (part.is_set or part.is_evident)]
        if not proposed:
            return []
        settings = listed([f"{part.name}={part.role}" for part in proposed])
        return [f"Read with these roles: {settings}. Change any with --role or on the Data page."]


@dataclass
class Reading:
    """The options for one reading of some files, and what it has to report."""

    roles: Roles = field(default_factory=Roles)
    encoding: str | None = None
    fill_gaps: bool = False
    notices: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    column_names: Sequence[str] = ()  # that a header is expected to hold
    _reported: set[str] = field(default_factory=set)

    @classmethod
    def of(
        cls, roles: Mapping[str, str] | Pairs | None, encoding: str | None, fill_gaps: bool = False
    ) -> Self:
        """A reading with these data options, once they are checked."""
        try:
            "text".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            advice = f"There is no encoding {encoding!r}. Use a name such as cp1251 or shift_jis"
            raise OptionError(advice, "encoding", "--encoding") from None
        return cls(Roles(DATA_OPTIONS["roles"].normalized(roles)), encoding, fill_gaps)

    def report(self) -> list[str]:
        """The notices not yet reported, once it is clear that every role the user set was used."""
        self.roles.require_used()
        notices = dict.fromkeys([*self.roles.notices(), *self.notices])
        new = [notice for notice in notices if notice not in self._reported]
        self._reported.update(new)
        return new


def _closeness(name: str, address: Address) -> tuple[int, int] | None:
    """How exactly a name picks out an address: (quality of the match, steps named), or None."""
    *above, last = address
    spellings = [
        (":".join([*steps, last]), count + 1)
        for count in range(len(above) + 1)
        for steps in combinations(above, count)
    ]
    if not above:
        spellings.append((PurePath(last).stem, 0))
    # A file may be named by the path with which it was given.
    without_folder = name.replace("\\", "/").rpartition("/")[2]
    matches = []
    for spelling, n_steps in spellings:
        if name == spelling:
            matches.append((3, n_steps))
        elif name.casefold() == spelling.casefold() or (
            without_folder == spelling and spelling.startswith(address[0])
        ):
            matches.append((2, n_steps))
        elif "*" in name and name.count(":") == n_steps - 1 and fnmatchcase(spelling, name):
            matches.append((1, n_steps))
    return max(matches, default=None)


def _same_role(choice: str, typed: str) -> bool:
    """Whether `typed` is that role, in the singular or the plural."""
    synonyms = {"label": "class", "ignore": IGNORED}

    def plain(role: str) -> str:
        """A role in the singular, under its main name."""
        word = role.lower().replace("_", "-").replace(" ", "-")
        return synonyms.get(word.rstrip("s"), word).rstrip("s")

    return plain(choice) == plain(typed)
