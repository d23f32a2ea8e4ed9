"""Marks as people write them: train or test for a row, and seen or unseen for a class."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...data import names
from ...support.errors import InputError
from ...support.types import Bools, Ints
from .. import vocabulary as known
from ..errors import role_error
from ..formats.named_array import NamedArray
from .class_list import ClassList
from .inventory import Inventory
from .joining import order_by_id

#: The roles of a file or array that lists classes, and what it makes of them.
CLASS_LIST_ROLES = {
    "seen-classes": "seen",
    "validation-classes": "validation",
    "unseen-classes": "unseen",
}
#: All the roles in which a file or array says which classes are unseen.
CLASS_PART_ROLES = ("role", "is-seen", "is-unseen", *CLASS_LIST_ROLES)

_FLAGS = {
    **dict.fromkeys((*known.YES, *known.TICKS, "x", "1"), "yes"),
    **dict.fromkeys((*known.NO, *known.DASHES, "", "0"), "no"),
}


def is_mask(array: NamedArray, length: int) -> bool:
    """Whether an array holds one flag for each of `length` things, as opposed to listing some."""
    if array.values.dtype == bool:
        return True
    numbers = array.as_numbers()
    return numbers is not None and len(numbers) == length and bool(np.isin(numbers, (0, 1)).all())


def rows_for_testing(splits: Sequence[tuple[NamedArray, str]]) -> Bools | None:
    """Which rows are test rows, by columns or arrays of role split, is-train or is-test."""
    found = [_rows_for_testing(array, role) for array, role in splits]
    for (array, _), is_test in zip(splits[1:], found[1:], strict=True):
        if len(differing := np.flatnonzero(is_test != found[0])):
            raise role_error(
                f"{array.place(int(differing[0]))} gives another split than {splits[0][0].key!r}. "
                "Ignore one of them",
                array.key or array.file,
                "ignored",
            )
    return found[0] if found else None


def _rows_for_testing(array: NamedArray, role: str) -> Bools:
    """Which rows one column or array marks as test rows."""
    if not _holds_flags(array):
        return _meanings(array, known.SPLIT_WORDS) == "test"
    meaning = role.removeprefix("is-") if role != "split" else known.flag_meaning(array.key)
    if meaning not in ("train", "test"):
        raise role_error(
            f"{array.label} looks like a split, but its values do not say which rows are for "
            "training. Write train and test, or give it the role is-train, is-test, feature or "
            "ignored",
            array.key or array.file,
            "is-train",
        )
    return _flags(array) == (meaning == "test")


def _holds_flags(array: NamedArray) -> bool:
    """Whether most filled entries are numbers or say yes or no, as opposed to other words."""
    filled = [text.lower() for text in array.texts()[:1000] if text]
    return 2 * sum(text in _FLAGS or known.is_number(text) for text in filled) > len(filled)


def _flags(array: NamedArray) -> Bools:
    """Which entries say yes. A blank says no, unless other entries spell that out."""
    says_yes = _meanings(array, _FLAGS) == "yes"
    is_blank = np.array(array.texts()) == ""
    if is_blank.any() and not (says_yes | is_blank).all():
        raise InputError(f"{array.place(int(is_blank.argmax()))} has no value. Write yes or no.")
    return says_yes


def _meanings(array: NamedArray, keywords: Mapping[str, str]) -> np.ndarray:
    """Each entry's meaning. Any entry that is not a keyword is an error."""
    texts = array.texts()
    meanings = {text: keywords.get(names.loose(text), "") for text in set(texts)}
    found = np.array([meanings[text] for text in texts])
    if len(wrong := np.flatnonzero(found == "")):
        faults = [f"{array.place(int(n))} holds {names.clipped(texts[n])!r}" for n in wrong[:3]]
        allowed = " or ".join(dict.fromkeys(filter(str.isalpha, keywords.values())))
        more = f" ({len(wrong):,} such entries in all)" if len(wrong) > 3 else ""
        raise InputError(f"{'; '.join(faults)}{more}. Use {allowed}.")
    return found


class ClassMarks:
    """Which classes are seen, validation and unseen, as gathered from columns and lists."""

    def __init__(self, classes: Sequence[str], notices: list[str]) -> None:
        self._classes, self._notices = classes, notices
        self._marked: dict[str, Bools] = {}

    @property
    def says_unseen(self) -> bool:
        """Whether the marks so far make some class unseen."""
        return self.unseen() is not None

    @property
    def validation(self) -> Bools:
        """The classes that are marked for validation."""
        return self._marked.get("validation", np.zeros(len(self._classes), dtype=bool))

    def unseen(self) -> Bools | None:
        """The classes that are marked unseen, or else those left out of the seen ones, if any."""
        unseen = self._marked.get("unseen")
        if unseen is None and "seen" in self._marked:
            unseen = ~(self._marked["seen"] | self.validation)
        return unseen if unseen is not None and unseen.any() else None

    def add(self, mark: str, classes: Bools, source: str) -> None:
        """Mark some classes. A class cannot be both unseen and seen."""
        self._marked[mark] = classes | self._marked.get(mark, False)
        trained = self.validation | self._marked.get("seen", False)
        if len(both := np.flatnonzero(trained & self._marked.get("unseen", False))):
            raise InputError(
                f"{source}: class {self._classes[both[0]]!r} is marked both seen and unseen. "
                "Give it one role."
            )

    def add_column(self, array: NamedArray, role: str, rows: Ints) -> None:
        """Add a column of marks, in which entry `rows[c]` is about class c."""
        for mark, entries in self._read(array, role).items():
            self.add(mark, entries[rows], array.label)

    def add_by_row(self, array: NamedArray, role: str, labels: Ints) -> None:
        """Add a column of the samples, in which each row repeats its class's mark."""
        every_class = np.arange(len(self._classes))
        marked = self._read(array, role)
        if list(marked) == ["unseen"]:
            marked["seen"] = ~marked["unseen"]
        elif list(marked) == ["seen"]:
            marked["unseen"] = ~marked["seen"]
        for mark, entries in marked.items():
            self.add(mark, np.isin(every_class, labels[entries]), array.label)

    def add_listed(self, inventory: Inventory, classes: ClassList) -> None:
        """Add the files and arrays that list the classes of one role, or give each class a mark."""
        every_class = np.arange(len(self._classes))
        for role in CLASS_PART_ROLES:
            for array in map(inventory.vector, inventory.take(role)):
                if role in CLASS_LIST_ROLES and not is_mask(array, len(every_class)):
                    is_listed = np.isin(every_class, classes.positions(array))
                    self.add(CLASS_LIST_ROLES[role], is_listed, array.label)
                else:
                    array.require_length(len(every_class), "classes")
                    is_numbered = all(map(known.is_number, array.ids or ()))
                    wanted = classes.ids if is_numbered and classes.ids else classes.names
                    order = order_by_id(array.label, array.ids, wanted, self._notices)
                    self.add_column(array, role, every_class[order])

    def _read(self, array: NamedArray, role: str) -> dict[str, Bools]:
        """The entries of an array that carry each mark."""
        if _holds_flags(array):
            mark = CLASS_LIST_ROLES.get(role, role.removeprefix("is-"))
            if role == "role":
                mark = known.ROLE_WORDS.get(known.flag_meaning(array.key) or "", "")
            if not mark:
                raise role_error(
                    f"{array.label} looks like the classes' roles, but its values do not say which "
                    "are unseen. Write seen and unseen, or give it the role is-seen or is-unseen",
                    array.key or array.file,
                    "is-unseen",
                )
            return {mark: _flags(array)}
        meanings = _meanings(array, {**known.ROLE_WORDS, "": "-"})
        if (blank := meanings == "-").any() and "seen" in meanings:
            place = array.place(int(blank.argmax()))
            self._notices.append(f"{place} is blank ({blank.sum()} in all), which counts as seen.")
        is_seen = blank | (meanings == "seen")
        return {"seen": is_seen, **{mark: meanings == mark for mark in ("validation", "unseen")}}
