"""The paper's Figure 1, for any class."""

import numpy as np
import streamlit as st

from bzsl_core import Dataset
from bzsl_core.families import family_of
from bzsl_core.inspection import Contours, Plane, contours_of, membership_of, moved, plane_of, stops
from bzsl_core.params import PARAMETERS

from ..figures.chart import Scrub
from ..figures.contours import contour_chart
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.explanation import choose_example, show_explanation
from ..widgets.scores import show_model_notes, show_scores
from ..widgets.text import literal, show_table

_PLAYABLE = ("s", "kappa1", "kappa0", "m_ratio", "a0", "prototype_weight")
_SHOWPIECES = ("blue whale", "R")


def show(view: View) -> None:
    show_scores(view)
    data, params, session = view.data, view.params, view.session
    left, right = st.columns([7, 3], gap="medium")
    with right:
        target = _choose_class(data)
        has_examples = not data.seen[target] and target in data.test_labels
        reveal = controls.toggle("Reveal its real examples", "reveal", disabled=not has_examples)
        _membership(view, target)
        playable = [name for name in _PLAYABLE if name in family_of(params).parameters]
        options = {name: PARAMETERS[name].symbol for name in playable} | {"off": "Nothing"}
        along = controls.select("Play along", "play", options)
        all_rows = controls.toggle("PCA of all training rows", "plane_all")

    with left:
        plot = st.container()
        with plot, st.spinner("Projecting…"):
            plane = plane_of(view.test, params, target, all_rows)
            frames, scrub = ([], None) if along == "off" else _frames(view, target, plane, along)
        st.caption(
            "Ellipses are at two standard deviations. Bold ones are the model's predictives, "
            f"which follow the sliders. This plane holds {plane.variance_shares.sum():.0f}% of "
            "the variance, so classes that overlap here may be well apart."
        )
    shown = [cloud.rows for c, cloud in plane.clouds.items() if data.seen[c] or reveal]
    row = choose_example(np.concatenate(shown), data.labels, data.class_names, optional=True)
    contours = contours_of(view.test, params, target, plane)
    chart = contour_chart(plane, contours, data.class_names, data.seen, reveal, row, frames, scrub)
    with plot:
        show_chart(
            "meta-class",
            chart,
            view.provenance(),
            on_click=lambda row: session.put("example", str(row)),
            on_scrub=lambda value: session.move(along, value),
        )
    if row is not None:
        show_explanation(view.test, params, row, view.provenance())
    show_model_notes(view)


def _choose_class(data: Dataset) -> int:
    names = data.class_names
    order = np.argsort(data.seen, kind="stable").tolist()
    options = {names[c]: names[c] + ("" if data.seen[c] else " (unseen)") for c in order}
    default = next((name for name in _SHOWPIECES if name in options), None)
    return names.index(controls.select("Class", "class", options, default))


def _membership(view: View, target: int) -> None:
    membership = membership_of(view.test, view.params, target)
    show_table(
        membership.sources.set_axis(["Built from", "Distance", "Weight"], axis=1),
        decimals=2,
        formats={"Weight": st.column_config.NumberColumn(format="%.1f%%")},
    )
    if membership.shared_attributes:
        st.caption(f"**They share:** {literal(', '.join(membership.shared_attributes))}")
    if membership.tie:
        st.caption(literal(membership.tie))


def _frames(view: View, target: int, plane: Plane, name: str) -> tuple[list[Contours], Scrub]:
    params = view.params
    values = stops(name, view.n_seen, getattr(params, name))
    # The frames do not depend on the value being scrubbed, so letting go recomputes nothing.
    others = moved(params.replace(alpha=0, beta=0), name, values[0])
    frames = view.remember(
        ("frames", others, values, name, target, plane.bounds.tobytes()),
        lambda: [contours_of(view.test, moved(params, name, v), target, plane) for v in values],
    )
    position = values.index(getattr(params, name))
    frames = list(frames)
    frames[position] = contours_of(view.test, params, target, plane)  # It may have an explicit m.
    return frames, Scrub(PARAMETERS[name].symbol, values, position)
