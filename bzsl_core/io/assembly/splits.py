"""A split that stands apart from the rows: one mark a row, or lists of row numbers."""

from dataclasses import replace

import numpy as np

from ...data.names import loose
from ...support.errors import InputError
from ...support.types import Bools
from ..draft import Draft
from ..errors import role_error
from ..formats.named_array import NamedArray
from ..vocabulary import SPLIT_WORDS, flag_meaning
from . import marks
from .class_list import first_number
from .columns import SPLIT_ROLES
from .inventory import Inventory, Item
from .joining import order_by_id
from .rows import Rows

_TEST_LISTS = ("test-rows", "test-seen-rows", "test-unseen-rows")
_LIST_ROLES = ("trainval-rows", "train-rows", "val-rows", *_TEST_LISTS)


def apply_row_split(inventory: Inventory, draft: Draft, rows: Rows) -> None:
    """Fill in the split from the best offer, unless the rows came with one."""
    _offer_unnamed_marks(inventory, len(draft.labels))
    offers = [item for role in (*SPLIT_ROLES, *_LIST_ROLES) for item in inventory.offers(role)]
    if not offers or (draft.is_test is not None and not any(item.is_set for item in offers)):
        return
    best = min(offers, key=lambda item: item.rank[:2])
    if best.role in _LIST_ROLES:
        _apply_lists(inventory, draft, rows)
        return
    found = []
    for item in offers:
        if item.role in SPLIT_ROLES and item.rank == best.rank:
            array = inventory.vector(item)
            if (length := len(array.vector())) != len(draft.labels):
                raise role_error(
                    f"{array.label} has {length} entries for {len(draft.labels)} examples. Give "
                    "one for each, or ignore it if it is not the split",
                    item.name,
                    "ignored",
                )
            order = order_by_id(array.label, array.ids, rows.labels[0].ids, draft.notices)
            numbers = None if array.row_numbers is None else array.row_numbers[order]
            array = replace(array, values=array.vector()[order], row_numbers=numbers)
            found.append((array, item.role))
            inventory.use(item, item.role)
    draft.is_test = marks.rows_for_testing(found)


def _offer_unnamed_marks(inventory: Inventory, n_rows: int) -> None:
    """Offer the arrays that look like a split under another name."""
    for item in inventory.unused_arrays():
        if item.role is None and item.stored and not item.stored.is_matrix:
            item.role = _role_by_values(item, n_rows)


def _role_by_values(item: Item, n_rows: int) -> str | None:
    """The role of an array that is named like a flag, or that says train and test."""
    meaning = flag_meaning(item.own_name)
    if item.stored is None or item.stored.holds not in ("numbers", "text"):
        return None
    if meaning in ("train", "test", "validation") and item.stored.holds == "numbers":
        return f"{'val' if meaning == 'validation' else meaning}-rows"
    if item.stored.holds == "text" and n_rows in item.stored.shape:
        try:
            said = {SPLIT_WORDS.get(loose(text)) for text in set(item.stored.load().texts())}
        except InputError:
            return None  # It is not needed, so it need not be readable.
        return "split" if said == {"train", "test"} else None
    return None


def _apply_lists(inventory: Inventory, draft: Draft, rows: Rows) -> None:
    """Lists of rows, such as the five of Xian et al., give the split and the classes' roles."""
    labels, every_class = draft.labels, np.arange(len(draft.classes))
    lists = {role: list(map(inventory.vector, inventory.take(role))) for role in _LIST_ROLES}
    file = next(array.file for arrays in lists.values() for array in arrays)
    masks = _row_masks(lists, len(labels), draft.notices)
    nothing = np.zeros(len(labels), dtype=bool)
    test = np.any([masks.get(role, nothing) for role in _TEST_LISTS], axis=0)
    named = masks.get("train-rows", nothing) | masks.get("val-rows", nothing)
    if "trainval-rows" in masks:
        train = masks["trainval-rows"]
    else:
        train = (named if "train-rows" in masks else ~nothing) & ~test
    if not masks.keys() & set(_TEST_LISTS):
        test = ~train
    elif not masks.keys() & {"test-rows", "test-unseen-rows"} and not (train | test).all():
        raise inventory.missing_error("test-unseen-rows", "test_unseen_loc")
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
    rows.kept = train | test
    if unlisted := np.count_nonzero(~rows.kept):
        draft.notices.append(f"{unlisted:,} examples are in no list of {file}, and are left out.")


def _row_masks(
    lists: dict[str, list[NamedArray]], n_rows: int, notices: list[str]
) -> dict[str, Bools]:
    """The rows in each role's lists. All lists are taken to count from the same number."""
    masks: dict[str, Bools] = {}
    numbered = []
    for role, arrays in lists.items():
        for array in arrays:
            if marks.is_mask(array, n_rows):
                array.require_length(n_rows, "examples")
                masks[role] = masks.get(role, False) | array.whole_numbers().astype(bool)
            else:
                numbered.append((role, array, array.whole_numbers()))
    if not numbered:
        return masks
    everything = np.concatenate([numbers for _, _, numbers in numbered])
    first = first_number(everything, n_rows, numbered[0][1], "row numbers", notices)
    for role, array, numbers in numbered:
        if len(outside := np.flatnonzero((numbers < first) | (numbers >= n_rows + first))):
            raise InputError(
                f"{array.place(int(outside[0]))} is {numbers[outside[0]]}, but there are {n_rows} "
                f"examples. Use numbers from {first} to {n_rows + first - 1}, and check that the "
                "files belong together."
            )
        masks[role] = masks.get(role, False) | (np.bincount(numbers - first, minlength=n_rows) > 0)
    return masks
