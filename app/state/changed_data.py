"""What a link keeps when its data changes: a file is edited or replaced, or a class is added."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from bzsl_core import Dataset, InputError
from bzsl_core.io import DATA_OPTIONS

from ..hosting.host import Workspace
from .link import Link, changed, has_drawn_unseen, unseen_names

_UNSEEN = DATA_OPTIONS["unseen"]


def with_suiting_options(
    link: Link, keys: Sequence[str], load: Callable[[Link], Workspace]
) -> Link:
    """The link with those of the data options `keys`, and unseen classes, that still load."""
    suiting = changed(link, dict.fromkeys(keys))
    for key in keys:
        with suppress(InputError):
            value, classes = link[key], load(suiting).data.class_names
            if key == "unseen":
                value = _UNSEEN.as_text(name for name in _UNSEEN.parse(value) if name in classes)
            load(suiting | {key: value})
            suiting[key] = value
    return suiting


def with_same_unseen(link: Link, before: Dataset, load: Callable[[Link], Workspace]) -> Link:
    """The link to a changed version of `before`, with the same unseen classes.

    A seed would draw others from the changed classes. If one class has gone and one has come, it
    was renamed.
    """
    after, is_named = load(changed(link, {"unseen": None})).data, "unseen" in link
    is_left_open = has_drawn_unseen(after) or "new_classes" in link
    if not is_named and not (has_drawn_unseen(before) and is_left_open):
        return link  # The files say which are unseen.
    old, new, unseen = {*before.class_names}, {*after.class_names}, {*unseen_names(before)}
    if len(old - new) == len(new - old) == 1 and old - new <= unseen:
        unseen |= new - old
    kept = [name for name in after.class_names if name in unseen]
    if not kept or (not is_named and kept == unseen_names(after)):
        return link
    return link | {"unseen": _UNSEEN.as_text(kept)}
