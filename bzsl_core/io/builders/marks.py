"""Marks as people write them: train or test, seen or unseen, and yes or no."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...data import names
from ...support.errors import InputError
from ...support.types import Bools
from .. import vocabulary as known
from ..errors import role_error
from ..formats.named_array import NamedArray

_FLAGS = {
    **dict.fromkeys((*known.YES, *known.TICKS, "x", "1"), "yes"),
    **dict.fromkeys((*known.NO, *known.DASHES, "", "0"), "no"),
}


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
    if not holds_flags(array):
        return meanings_in(array, known.SPLIT_WORDS) == "test"
    meaning = role.removeprefix("is-") if role != "split" else known.flag_meaning(array.key)
    if meaning not in ("train", "test"):
        raise role_error(
            f"{array.label} looks like a split, but its values do not say which rows are for "
            "training. Write train and test, or give it the role is-train, is-test, feature or "
            "ignored",
            array.key or array.file,
            "is-train",
        )
    return flags_in(array) == (meaning == "test")


def holds_flags(array: NamedArray) -> bool:
    """Whether most filled entries are numbers or say yes or no, as opposed to other words."""
    filled = [text.lower() for text in array.texts()[:1000] if text]
    return 2 * sum(text in _FLAGS or known.is_number(text) for text in filled) > len(filled)


def flags_in(array: NamedArray) -> Bools:
    """Which entries say yes. A blank says no, unless other entries spell that out."""
    says_yes = meanings_in(array, _FLAGS) == "yes"
    is_blank = np.array(array.texts()) == ""
    if is_blank.any() and not (says_yes | is_blank).all():
        raise InputError(f"{array.place(int(is_blank.argmax()))} has no value. Write yes or no.")
    return says_yes


def meanings_in(array: NamedArray, keywords: Mapping[str, str]) -> np.ndarray:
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
