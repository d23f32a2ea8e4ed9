"""Which classes are unseen, and how values are scaled."""

import json

import numpy as np
import streamlit as st

from bzsl_core.params import as_text

from ...state.view import View

_NORMALIZATIONS = {"none": "As they are", "l2": "Unit length (L2)", "zscore": "Z-scores"}


def show(view: View) -> None:
    data, request = view.data, view.workspace.request
    current = [data.class_names[c] for c in np.flatnonzero(~data.seen)]
    with st.form(f"options-{hash(request)}", border=False):
        unseen = st.multiselect(
            "Unseen classes", data.class_names, current, placeholder="None: the seed chooses"
        )
        left, middle, right = st.columns(3)
        normalize = left.selectbox(
            "Attributes",
            list(_NORMALIZATIONS),
            list(_NORMALIZATIONS).index(request.normalize or "none"),
            format_func=_NORMALIZATIONS.__getitem__,
        )
        seed = middle.number_input("Seed, for what the file leaves open", 0, value=request.seed)
        share = right.number_input(
            "Stratified sample: share kept", 0.0, 1.0, request.sample, 0.1, format="%g"
        )
        standardize = st.checkbox("Standardise features on the training rows", data.standardize)
        fill_gaps = st.checkbox("Fill gaps with means", request.fill_gaps)
        if not st.form_submit_button("Apply", type="primary"):
            return
    chosen = {
        "unseen": (json.dumps(unseen) if unseen else None, set(unseen) != set(current)),
        "normalize": (normalize, normalize != (request.normalize or "none")),
        "seed": (str(seed), seed != request.seed),
        "sample": (as_text(share), share != request.sample),
        "standardize": (str(int(standardize)), standardize != data.standardize),
        "fill_gaps": (str(int(fill_gaps)), fill_gaps != request.fill_gaps),
    }
    with st.spinner("Loading the data…"):
        view.session.change_data(**{k: text for k, (text, changed) in chosen.items() if changed})
    st.rerun()
