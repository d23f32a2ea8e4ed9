"""Which classes are unseen, and how values are scaled."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from bzsl_core import Dataset
from bzsl_core.io import DATA_OPTIONS

from ...export.files import xlsa17_zip
from ...state.link import changed
from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.text import CONTROLS

_NORMALIZATIONS = {"none": "As they are", "l2": "Unit length (L2)", "zscore": "Z-scores"}


def show(view: View) -> None:
    """Draw the form. Apply changes what was changed in it, and nothing else."""
    if view.session.lesson_spec is not None:
        _offer_copy(view)
        return
    data, request = view.data, view.workspace.request
    before = {
        "normalize": request.normalize or "none",
        "seed": request.seed,
        "sample": request.sample,
        "standardize": data.standardize,
        "fill_gaps": request.fill_gaps,
    }
    with st.form(f"options-{hash(request)}", border=False):
        unseen = st.multiselect(
            CONTROLS["unseen"],
            data.class_names,
            _unseen_of(data),
            placeholder="None: the files or the seed choose",
        )
        after = _ask(before)
        if not st.form_submit_button("Apply", type="primary"):
            return
    changes = {
        name: DATA_OPTIONS[name].as_text(value)
        for name, value in after.items()
        if value != before[name]
    }
    with st.spinner("Loading the data…"):
        _apply(view.session, changes, unseen)
    st.rerun()


def _ask(values: Mapping[str, Any]) -> dict[str, Any]:
    """The controls for these options, and what they are set to."""
    left, middle, right = st.columns(3)
    return {
        "normalize": left.selectbox(
            CONTROLS["normalize"],
            list(_NORMALIZATIONS),
            list(_NORMALIZATIONS).index(values["normalize"]),
            format_func=_NORMALIZATIONS.__getitem__,
        ),
        "seed": middle.number_input(CONTROLS["seed"], 0, value=values["seed"]),
        "sample": right.number_input(
            CONTROLS["sample"], 0.0, 1.0, float(values["sample"]), 0.1, format="%g"
        ),
        "standardize": st.checkbox(CONTROLS["standardize"], values["standardize"]),
        "fill_gaps": st.checkbox(CONTROLS["fill_gaps"], values["fill_gaps"]),
    }


def _apply(session: Session, changes: Mapping[str, str], unseen: list[str]) -> None:
    """Apply the changes, so that the unseen classes are those that the form showed."""
    if not unseen:
        session.change_data(**changes, unseen=None)
        return
    # They are named in the link only if the other options would not lead to them anyway.
    if set(unseen) == set(_unseen_of(session.workspace().data)):
        data = session.sources.open(changed(session.link, changes)).data
        if set(unseen) == set(_unseen_of(data)):
            session.change_data(**changes)
            return
    session.change_data(**changes, unseen=DATA_OPTIONS["unseen"].as_text(unseen))


def _unseen_of(data: Dataset) -> list[str]:
    """The names of the unseen classes."""
    return [data.class_names[c] for c in np.flatnonzero(~data.seen)]


def _offer_copy(view: View) -> None:
    """A lesson fixes its data's split, so offer the data as an upload of one's own."""
    session, data, setting = view.session, view.data, view.setting

    def copy() -> None:
        session.open_data(session.sources.add_files({f"{data.name}.zip": xlsa17_zip(data)}))
        session.apply(setting)

    st.info("A lesson makes this data, and its link rebuilds it. To change it, make it your own.")
    st.button("Keep a copy as my own data", on_click=controls.guarded(copy))
