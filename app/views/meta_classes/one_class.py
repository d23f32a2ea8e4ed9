"""One class opened: its picture and leads, its verdict, and its examples."""

import streamlit as st

from bzsl_core.families import family_of, is_transductive
from bzsl_core.inspection import Diagnosis, MetaClass, typical_rows
from bzsl_core.params import PARAMETERS

from ...figures.meta_class import leads_chart
from ...state.view import View
from ...state.what_if import WhatIf
from ...widgets import controls
from ...widgets.class_picture import choose_class, show_meta_class, shown_rows
from ...widgets.examples import show_gallery
from ...widgets.explanation import choose_example, show_explanation
from ...widgets.export_menu import ask
from ...widgets.slider import setting_slider
from ...widgets.text import literal
from .steering import show_steering

_PLANES = {"pca": "Principal axes", "rivals": "Rivals' plane"}
#: The first is the default, since the sidebar keeps it folded away.
_PLAYABLE = ("prototype_weight", "s", "kappa1", "kappa0", "m_ratio", "a0", "shrinkage")
_REMEDIES = {
    "without_seen": "If no seen class competed",
    "best_members": "If it were built from {}",
    "best_blend": "As the best blend of all the seen classes",
    "own_mean": "At the mean of its own rows",
}
_TYPICAL_EXAMPLES = 3
_MOST_GALLERIES = 3  # side by side
_FOR_SLIDER = 100  # pixels under the figures


def show_class(edits: WhatIf, view: View) -> None:
    """Draw the tab. `view` is that of the `edits`."""
    with st.container(horizontal=True, vertical_alignment="center"):
        name = choose_class(view, "Class", label_visibility="collapsed", width=260)
        plane = controls.segments("Plane", "plane", _PLANES, label_visibility="collapsed")
        beside = st.container()
    verdict = st.container(horizontal=True, vertical_alignment="center")
    left, right = st.columns([3, 2], gap="small")
    _show_slider(view)

    in_plane = {"plane": plane} if plane == "rivals" else {}
    record: MetaClass = ask(view, "meta_class", name, figure="contours", **in_plane)
    diagnosis = view.explorer.diagnose(view.params, view.rows, name=name)
    with beside:
        _show_scope(view, record)
    with verdict:
        _show_verdict(edits, record, diagnosis)
    show_steering(edits, view, record, diagnosis)
    _show_typical(record)
    row = choose_example(view, shown_rows(record), optional=True)

    def explain(row: int) -> None:
        view.session.put("example", str(row))

    with left:
        show_meta_class(view, name, explain, fill=_FOR_SLIDER, plane=plane, selected_row=row)
    with right:
        show_meta_class(view, name, explain, fill=_FOR_SLIDER, draw=leads_chart, selected_row=row)
    if row is not None:
        fold = (record.fold or 0) if view.on_validation else None
        show_explanation(view, row, view.provenance(), fold)


def _show_scope(view: View, record: MetaClass) -> None:
    """Which model is shown, where that is not plain."""
    asked = view.session.link.get("class")
    if asked != record.name and asked in view.data.class_names:
        st.caption(f"{literal(str(asked))} is unseen, so only Test has it.")
    elif record.fold is not None:
        st.caption(f"The model of fold {record.fold + 1}. The scores above are means over folds.")


def _show_verdict(edits: WhatIf, record: MetaClass, diagnosis: Diagnosis) -> None:
    """One line on why an unseen class fails, what would help, and by how much."""
    if (advice := diagnosis.advice.get(record.name)) is None:
        return
    row, best = diagnosis.to_frame().iloc[0], advice.best_members
    text = f":orange-badge[Diagnosis] **{literal(row['verdict'])}.**"
    if advice.remedy:
        remedy = _REMEDIES[advice.remedy].format(literal(" and ".join(best)))
        text += f" {remedy}, it would get about {row[advice.remedy]:.0f}% right."
    st.container(key="verdict").markdown(text)  # It is dimmed while a slider is held.
    if advice.remedy == "best_members" and set(best) != set(record.members):
        swap = controls.guarded(edits.set_members)
        st.button("Try them", on_click=swap, args=(record.name, best), type="primary")


def _show_slider(view: View) -> None:
    """The slider of one setting, which can be played, beside the choice of that setting."""
    reads = family_of(view.params).parameters
    options = {name: f"Along {PARAMETERS[name].symbol}" for name in _PLAYABLE if name in reads}
    if "adapt_steps" in reads:
        options["adapt_steps"] = "Unlabelled rows (our extension)"
    if not options:
        return
    default = "adapt_steps" if is_transductive(view.params) else None
    slider, choice = st.columns([4, 1], vertical_alignment="center")
    with choice:
        along = controls.select(
            "Play along", "play", options, default, label_visibility="collapsed"
        )
    if along == "adapt_steps":
        view.session.link.setdefault("play", along)  # It stays on offer at 0 steps.
    with slider:
        setting_slider(view, along, play=True)


def _show_typical(record: MetaClass) -> None:
    """Typical photos or texts of the class, its main rival and its members."""
    data, contours = record.data, record.contours
    if data.examples is None:
        return
    roles = dict.fromkeys([contours.target], "") | dict.fromkeys(record.rival_classes[:1], "rival")
    classes = list(dict.fromkeys([*roles, *contours.members]))
    for first in range(0, len(classes), _MOST_GALLERIES):
        for column, c in zip(st.columns(_MOST_GALLERIES), classes[first:], strict=False):
            role = f"{'seen' if data.seen[c] else 'unseen'} {roles.get(c, 'member')}".strip()
            with column:
                color = "blue" if data.seen[c] else "orange"
                st.markdown(f"**{literal(data.class_names[c])}** · :{color}[{role}]")
                show_gallery(data.examples, typical_rows(data, c, _TYPICAL_EXAMPLES))
