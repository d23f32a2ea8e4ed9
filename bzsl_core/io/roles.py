"""Roles: what each part of the data is for. A RoleMap is what Propose hands to Build."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import combinations
from pathlib import PurePath

from ..data.names import listed, suggestion
from ..support.errors import InputError
from .errors import role_error
from .formats.cell_table import Address
from .options import DATA_OPTIONS, Pairs

IGNORED, UNDECIDED = "ignored", "undecided"

SPLIT_ROLES = ("split", "is-train", "is-test")
MARK_ROLES = ("role", "is-seen", "is-unseen", "is-validation")
TEST_LIST_ROLES = ("test-rows", "test-seen-rows", "test-unseen-rows")
ROW_LIST_ROLES = ("trainval-rows", "train-rows", "val-rows", *TEST_LIST_ROLES)
#: The roles in which a file or array says which classes are unseen.
CLASS_PART_ROLES = (*MARK_ROLES[:3], "seen-classes", "validation-classes", "unseen-classes")

#: The addresses of the parts that are no file, nor inside one.
PHOTOS, LAST_FOLDER = ("photos",), ("last folder",)
SEVERAL_CLASSES, NO_CLASS = ("several classes",), ("no class",)
#: The last steps of the addresses of a table's or a list's parts that are no columns.
FIRST_ROW, NUMBERS = "first row", "numbers"


@dataclass(frozen=True)
class Part:
    """A file, sheet, array, column, first row, level of folders or kind of row, with its role."""

    address: Address
    kind: str
    choices: tuple[str, ...]  # the roles that it may take
    values: str = ""  # a few of its values, or its shape
    role: str = UNDECIDED
    reason: str = ""  # that of the rule which gave the role
    is_set: bool = False  # by the user
    is_evident: bool = False  # from its name, so that the notice need not mention it
    question: InputError | None = None  # that its role raises

    @property
    def name(self) -> str:
        """The name by which its role is set, such as `birds.csv:is_train`."""
        return ":".join(self.address)


@dataclass(frozen=True)
class RoleMap:
    """The role of every part, and the questions that must be answered before it can be built."""

    by_address: Mapping[Address, Part] = field(default_factory=dict)  # in the order of the rules
    questions: tuple[InputError, ...] = ()

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The parts by file, each followed by the parts inside it."""
        order = {address: position for position, address in enumerate(self.by_address)}

        def lineage(part: Part) -> tuple[str, list[int]]:
            depths = range(2, len(part.address) + 1)
            return part.address[0], [order[part.address[:depth]] for depth in depths]

        return tuple(sorted(self.by_address.values(), key=lineage))

    @property
    def problem(self) -> InputError | None:
        """The first open question, if any."""
        return next(iter(self.questions), None)

    @property
    def examples(self) -> str | None:
        """The kind of example that loading would encode: "photo", "text" or None."""
        return next((part.role for part in self.parts if part.role in ("photo", "text")), None)

    @property
    def lacks_labels(self) -> bool:
        """Whether the files seem to be texts or photos that nothing gives a class."""
        has_examples = self.examples or any(part.name.endswith(".txt") for part in self.parts)
        return bool(has_examples) and NO_LABELS in str(self.problem)

    def notices(self) -> list[str]:
        """A line with the roles that bzsl proposed and that the names do not make evident."""
        proposed = [part for part in self.parts if not (part.is_set or part.is_evident)]
        settings = listed([f"{part.name}={part.role}" for part in proposed])
        remedy = "Change any with --role, or under Roles in the dashboard."
        return [f"Read with these roles: {settings}. {remedy}"] if proposed else []


#: Said where texts or photos have no classes.
NO_LABELS = "With no labels at all, start from class names: `bzsl start`, or Classify."


class GivenRoles:
    """The roles that the user set, as (name, role) pairs, and any as `role=name`.

    A name is a part's address, with colons between its steps. Leading steps may be left out, letter
    case is ignored, and `*` stands for any text.
    """

    def __init__(
        self, given: Mapping[str, str] | Pairs | None = None, **columns: str | None
    ) -> None:
        named = [(name, role) for role, name in columns.items() if name]
        self._given: Pairs = (*DATA_OPTIONS["roles"].normalized(given), *named)
        self._used: set[str] = set()
        self._misfits: dict[str, Sequence[str]] = {}  # a name, and the roles that it could take

    def of(self, address: Address, choices: Sequence[str]) -> str | None:
        """The role that the user set for this part. The most exact name wins."""
        matches = []
        for name, role in self._given:
            in_any_folder = (address[0].rpartition("/")[2], *address[1:])
            if closeness := _closeness(name, address) or _closeness(name, in_any_folder):
                if fitting := [choice for choice in choices if _same_role(choice, role)]:
                    self._used.add(name)
                    matches.append((closeness, fitting[0]))
                else:
                    self._misfits[name] = choices
        return max(matches)[1] if matches else None

    def has(self, role: str) -> bool:
        """Whether the user gave any part this role."""
        return any(typed == role for _, typed in self._given)

    def misfits(self) -> Iterator[InputError]:
        """A question for each role that its part cannot take."""
        for name, role in self._given:
            if name in self._misfits.keys() - self._used:
                choices = ", ".join(self._misfits[name])
                advice = f"{name!r} cannot have the role {role!r}. Choose from: {choices}"
                yield role_error(advice, name)

    def strays(self, addresses: Sequence[Address]) -> Iterator[InputError]:
        """A question for each role that reached no part, since the user would believe it had."""
        known = list(dict.fromkeys(address[-1] for address in addresses))
        for name, role in self._given:
            if name not in self._used:
                yield role_error(
                    f"No file, sheet, array or column that was read is called {name!r}."
                    f"{suggestion(name, known)} Use one of these names: {listed(known) or 'none'}",
                    role=role or "ROLE",
                )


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
        word = role.lower().replace("_", "-").replace(" ", "-")
        return synonyms.get(word.rstrip("s"), word).rstrip("s")

    return plain(choice) == plain(typed)
