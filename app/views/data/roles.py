"""The role of each part of some files, with a box to set another."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from bzsl_core.io import Part, RoleMap

from ...state.draft import without_part
from ...widgets import controls
from ...widgets.text import CONTROLS, literal, show_notes

_MOST_ALIKE = 3  # shown of the parts that lie side by side with one role
_MOST_ROWS = 40
# A label is Markdown, yet a screen reader is given its source, so it cannot be escaped.
_MARKUP = re.compile(r"[^\w.:-]+")


def choose_roles(
    preview: RoleMap, roles: dict[str, str], change: Callable[[dict[str, str]], object], key: str
) -> None:
    """List the parts, and call `change` with the user's `roles` when one is set.

    Of thousands of features, a few are shown and any can be found by name.
    """
    if not preview.parts and not roles:
        return

    def set_role(part: Part, role: str) -> None:
        change(without_part(roles, part.name) | {part.name: role})

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{CONTROLS['roles']}**", width="content")
        hint = "Find a column by name"
        wanted = st.text_input(hint, placeholder=hint, label_visibility="collapsed", width=240)
        if roles:
            reset = controls.guarded(lambda: change({}))
            st.button("Go back to the proposed roles", type="tertiary", on_click=reset)
    if wanted := wanted.strip().casefold():
        found = [part for part in preview.parts if wanted in part.name.casefold()]
        shown = found[:_MOST_ROWS]
    else:
        found = sorted(preview.parts, key=lambda part: not _may_be_in_question(part))
        shown = _notable(found)[:_MOST_ROWS]
    with st.container(gap="xsmall"):
        for part in shown:
            _show_part(part, partial(set_role, part), key)
    left_out = Counter(map(_group, found)) - Counter(map(_group, shown))
    show_notes(
        f"Not listed: {count:,} more in {where or 'the data'} with the role {role}."
        for (where, role), count in list(left_out.items())[:_MOST_ROWS]
    )
    if not found:
        st.caption("Nothing has such a name.")


def _may_be_in_question(part: Part) -> bool:
    return part.role == "undecided" or part.kind in ("rows", "folders")


def _group(part: Part) -> tuple[str, str]:
    """What a part lies in, and its role."""
    return ":".join(part.address[:-1]), part.role


def _notable(parts: Sequence[Part]) -> list[Part]:
    """The files, what the user has set, and the first few of each group."""
    met: Counter[tuple[str, str]] = Counter()
    notable = []
    for part in parts:
        met[_group(part)] += 1
        is_notable = part.kind == "file" or part.is_set or _may_be_in_question(part)
        if is_notable or met[_group(part)] <= _MOST_ALIKE:
            notable.append(part)
    return notable


def _show_part(part: Part, set_role: Callable[[str], None], key: str) -> None:
    name, role, values = st.columns([3, 2, 4], vertical_alignment="center")
    own_name, indent = literal(part.address[-1]), "&emsp;" * (len(part.address) - 1)
    is_container = part.kind in ("file", "sheet")
    name.markdown(f"{indent}**{own_name}**" if is_container else f"{indent}{own_name}")
    role.selectbox(
        f"Role of {_MARKUP.sub(' ', part.name)}",
        list(dict.fromkeys([*part.choices, part.role])),
        label_visibility="collapsed",
        **controls.bound(f"{key}-{part.name}", part.role, set_role),
    )
    shown = f"{part.kind}: {part.values}" if part.values else part.kind
    values.caption(literal(shown), help=literal(f"Why {part.role}: {part.reason}."))
