"""Matching the rows of two files by their ids."""

from collections.abc import Sequence

import numpy as np

from ...data import names
from ...support.errors import InputError
from ...support.types import Ints


def order_by_id(
    label: str, ids: Sequence[str] | None, wanted: Sequence[str] | None, notices: list[str]
) -> Ints | slice:
    """The index that puts the rows of `label`, which have `ids`, in the order of `wanted`.

    Rows stay in their order unless both have ids, and some that they share are out of step.
    """
    as_they_are = slice(None)
    if not ids or not wanted or list(ids) == list(wanted):
        return as_they_are
    found = names.positions(wanted, ids)
    if len(set(found[found >= 0])) == len(ids):
        notices.append(f"The rows of {label} were matched by their ids, not by their order.")
        return found
    if _counts_rows(ids) and _counts_rows(wanted):  # one from 0, and one from 1
        return as_they_are
    if ((found >= 0) & (found != np.arange(len(found)))).any():
        odd = ids[np.setdiff1d(np.arange(len(ids)), found)[0]]
        raise InputError(
            f"{label} has its rows in another order than the other file, and its id "
            f"{names.clipped(odd)!r} is repeated or is not there. Give both the same ids, each "
            "once, or remove the ids from one."
        )
    notices.append(
        f"The ids in {label} are not those of the other file, so rows go by their order."
    )
    return as_they_are


def _counts_rows(ids: Sequence[str]) -> bool:
    """Whether ids run 0, 1, 2… or 1, 2, 3…, as the index that pandas or R adds does."""
    first = 0 if ids[0] == "0" else 1
    return all(name == str(number) for number, name in enumerate(ids, first))
