"""The split, where it stands apart from the rows; and which classes are seen or unseen."""

from collections.abc import Sequence

import numpy as np

from ...support.errors import InputError
from ...support.types import Bools, Ints
from .. import vocabulary as known
from ..draft import Draft
from ..errors import role_error
from ..formats.named_array import NamedArray, first_number, order_by_id
from ..parts import Parts
from ..roles import CLASS_PART_ROLES, ROW_LIST_ROLES, SPLIT_ROLES, TEST_LIST_ROLES
from .classes import ClassList
from .marks import flags_in, holds_flags, meanings_in, rows_for_testing
from .rows import Rows

_CLASS_LISTS = {f"{mark}-classes": mark for mark in ("seen", "validation", "unseen")}


def is_mask(array: NamedArray, length: int) -> bool:
    """Whether an array holds one flag for each of `length` things, as opposed to listing some."""
    if array.values.dtype == bool:
        return True
    numbers = array.as_numbers()
    return numbers is not None and len(numbers) == length and bool(np.isin(numbers, (0, 1)).all())


class ClassMarks:
    """Which classes are seen, validation and unseen, as gathered from columns and lists."""

    def __init__(self, classes: Sequence[str], notices: list[str]) -> None:
        self._classes, self._notices = classes, notices
        self._marked: dict[str, Bools] = {}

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
        for mark, opposite in (("unseen", "seen"), ("seen", "unseen")):
            if list(marked) == [mark]:
                marked[opposite] = ~marked[mark]
        for mark, entries in marked.items():
            self.add(mark, np.isin(every_class, labels[entries]), array.label)

    def add_listed(self, parts: Parts, classes: ClassList) -> None:
        """Add the files and arrays that list the classes of one role, or give each class a mark."""
        every_class = np.arange(len(self._classes))
        for role in CLASS_PART_ROLES:
            for array in map(parts.vector, parts.items(role)):
                if role in _CLASS_LISTS and not is_mask(array, len(every_class)):
                    is_listed = np.isin(every_class, classes.positions(array))
                    self.add(_CLASS_LISTS[role], is_listed, array.label)
                else:
                    array.require_length(len(every_class), "classes")
                    is_numbered = all(map(known.is_number, array.ids or ()))
                    wanted = classes.ids if is_numbered and classes.ids else classes.names
                    order = order_by_id(array.label, array.ids, wanted, self._notices)
                    self.add_column(array, role, every_class[order])

    def _read(self, array: NamedArray, role: str) -> dict[str, Bools]:
        """The entries of an array that carry each mark."""
        if holds_flags(array):
            mark = _CLASS_LISTS.get(role, role.removeprefix("is-"))
            if role == "role":
                mark = known.ROLE_WORDS.get(known.flag_meaning(array.key) or "", "")
            if not mark:
                raise role_error(
                    f"{array.label} looks like the classes' roles, but its values do not say which "
                    "are unseen. Write seen and unseen, or give it the role is-seen or is-unseen",
                    array.key or array.file,
                    "is-unseen",
                )
            return {mark: flags_in(array)}
        meanings = meanings_in(array, {**known.ROLE_WORDS, "": "-"})
        if (blank := meanings == "-").any() and "seen" in meanings:
            place = array.place(int(blank.argmax()))
            self._notices.append(f"{place} is blank ({blank.sum()} in all), which counts as seen.")
        is_seen = blank | (meanings == "seen")
        return {"seen": is_seen, **{mark: meanings == mark for mark in ("validation", "unseen")}}


def apply_row_split(parts: Parts, draft: Draft, rows: Rows) -> None:
    """Apply a split that stands apart from the rows: lists of row numbers, or one mark a row."""
    if parts.items(*ROW_LIST_ROLES):
        _apply_lists(parts, draft, rows)
    found = []
    for item in parts.items(*SPLIT_ROLES):
        array = parts.vector(item)
        if (length := len(array.vector())) != len(draft.labels):
            cause = f"{array.label} has {length} entries for {len(draft.labels)} examples."
            raise role_error(f"{cause} Give one for each, or ignore it", item.name, "ignored")
        order = order_by_id(array.label, array.ids, rows.labels[0].ids, draft.notices)
        found.append((array.take(order), str(parts.role(item.address))))
    draft.is_test = rows_for_testing(found) if found else draft.is_test


def _apply_lists(parts: Parts, draft: Draft, rows: Rows) -> None:
    """Lists of rows, such as the five of Xian et al., give the split and the classes' roles."""
    labels, every_class = draft.labels, np.arange(len(draft.classes))
    lists = {role: list(map(parts.vector, parts.items(role))) for role in ROW_LIST_ROLES}
    file = next(array.file for arrays in lists.values() for array in arrays)
    masks = _row_masks(lists, len(labels), draft.notices)
    nothing = np.zeros(len(labels), dtype=bool)
    test = np.any([masks.get(role, nothing) for role in TEST_LIST_ROLES], axis=0)
    named = masks.get("train-rows", nothing) | masks.get("val-rows", nothing)
    if "trainval-rows" in masks:
        train = masks["trainval-rows"]
    else:
        train = (named if "train-rows" in masks else ~nothing) & ~test
    if not masks.keys() & set(TEST_LIST_ROLES):
        test = ~train
    elif not masks.keys() & {"test-rows", "test-unseen-rows"} and not (train | test).all():
        advice = f"{file}: found no test_unseen_loc. Add it, or say which part holds those rows"
        raise role_error(advice, role="test-unseen-rows")
    is_repairable = "test-rows" not in masks or "trainval-rows" in masks
    if len(shared := np.flatnonzero((train if is_repairable else named) & test)):
        source = (lists["trainval-rows"] or lists["train-rows"] or lists["val-rows"])[0]
        raise InputError(
            f"{file}: {len(shared)} examples, such as number {shared[0] + 1}, are in both "
            f"{source.key or source.file} and a test list. Put each example in one of them."
        )
    unseen_labels = labels[masks.get("test-unseen-rows", nothing)]
    if len(trained := np.intersect1d(labels[train], unseen_labels)):
        raise InputError(
            f"{file}: class {draft.classes[trained[0]]!r} is in test_unseen_loc but also has "
            "training rows. Move its rows, and check that row numbers start at 1."
        )
    if leaked := np.count_nonzero(named & test):
        draft.notices.append(
            f"train_loc and val_loc in {file} include {leaked:,} test rows, as in the "
            "benchmark's older files. Repaired: validation uses rows of trainval_loc only."
        )
    # Some home-made files split rows, not classes; such a list names no validation class.
    validating = masks.get("val-rows", nothing) & train
    fitting = masks.get("train-rows", ~validating) & train
    draft.validation = np.isin(every_class, np.setdiff1d(labels[validating], labels[fitting]))
    draft.is_test = test if test.any() else None
    if "test-unseen-rows" in masks:
        draft.unseen = ~np.isin(every_class, labels[train])
    if unlisted := int(np.count_nonzero(rows.kept & ~(train | test))):
        sentence = f"{unlisted:,} examples are in no list of {file}, and are left out."
        draft.leave_out(unlisted, sentence)
    rows.kept &= train | test


def _row_masks(
    lists: dict[str, list[NamedArray]], n_rows: int, notices: list[str]
) -> dict[str, Bools]:
    """The rows in each role's lists. All lists are taken to count from the same number."""
    numbered = [a for arrays in lists.values() for a in arrays if not is_mask(a, n_rows)]
    if numbered:
        everything = np.concatenate([array.whole_numbers() for array in numbered])
        first = first_number(everything, n_rows, numbered[0], "row numbers", notices)

    def mask(array: NamedArray) -> Bools:
        if not is_mask(array, n_rows):
            return np.isin(np.arange(n_rows), array.positions_among(n_rows, "examples", first))
        array.require_length(n_rows, "examples")
        return array.whole_numbers().astype(bool)

    return {role: np.any([*map(mask, arrays)], axis=0) for role, arrays in lists.items() if arrays}
