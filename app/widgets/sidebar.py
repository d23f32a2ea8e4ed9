"""The data set, the main sliders, and the rest folded away."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from bzsl_core.calibration import beta_warning
from bzsl_core.families import FAMILIES, Family, family_of, is_transductive
from bzsl_core.inspection import sliders_of
from bzsl_core.params import ADAPT_STEPS, PARAMETERS

from ..state.session import Session
from ..state.view import View
from . import controls
from .slider import setting_slider
from .text import literal

_PCA_CHOICES = (8, 16, 32, 64, 128, 256, 500)
_TIE_RULES = {"order": "Class order, as the authors do", "closest": "The closest class first"}
_KERNELS = {"rbf": "RBF", "linear": "Linear, for long embeddings"}
_TRANSFORMS = {"": "None", "l2": "Unit length", "sqrt": "Square root, then unit length"}


def choose_data(session: Session) -> None:
    """The list of data sets."""
    names = session.data_sets()
    st.sidebar.selectbox(
        "Data set",
        list(names),
        format_func=names.__getitem__,
        label_visibility="collapsed",
        **controls.bound("data", session.link["data"], session.open_data),
    )


def choose_setting(view: View) -> None:
    """The rows to score on, and every setting of the model."""
    folds = {
        "Model and prototypes": _model,
        "More of our extensions": _extensions,
        "PCA and ties": _details,
    }
    doubt = _doubt_about_beta(view)
    with st.sidebar:
        _choose_rows(view, is_safe=not doubt)
        for name in sliders_of(view.params):
            setting_slider(view, name, _label(view, name))
        with st.container():
            if doubt:
                st.caption(f":orange[{literal(doubt)}]")
        for title, draw in folds.items():
            if (fold := st.expander(title, key=f"fold-{title}", on_change="rerun")).open:
                with fold:
                    draw(view)


def _choose_rows(view: View, is_safe: bool) -> None:
    """The Validation and Test switch, with Reset, and what the choice means."""
    session = view.session
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        rows = {"validation": "Validation", "test": "Test"}
        style = {"label_visibility": "collapsed", "disabled": session.in_homework}
        controls.segments("Score on", "rows", rows, view.rows, **style)
        st.button(
            "Reset",
            type="tertiary",
            icon=":material/undo:",
            on_click=lambda: session.apply(session.opening()),
        )
    if session.in_homework:
        meaning = "Homework: Test opens once you hand in."
    elif not view.on_validation:
        meaning = "Sliding on Test is tuning on test."
    else:
        meaning = "Held-out training rows: safe to tune on." if is_safe else "Held-out rows."
    st.caption(f"{meaning}  \nBars show H at each stop, and ★ the best.")


def _doubt_about_beta(view: View) -> str:
    """Why a β that is chosen on validation would not carry over to the test rows, if so."""
    is_from_validation = view.on_validation or view.setting.origin == "validation"
    if not view.params.beta or not is_from_validation:
        return ""
    return beta_warning(view.data, view.params.target_prior)


def _label(view: View, name: str) -> str:
    """A slider's label where it is not the usual one."""
    if name == "beta" and (share := view.unseen_share) is not None:
        return f"**β** Lifts the larger group ({share:.0%} unseen)"
    if name == "m_ratio" and view.params.m is not None:
        return f"**m/D** Move to replace m = {view.params.m:g}"
    return ""


def _choice(view: View, label: str, name: str, options: Mapping[str, str]) -> None:
    """A list for a setting that is a word. The empty word stands for None."""
    binding = controls.bound(
        name, getattr(view.params, name) or "", lambda word: view.session.move(name, word or None)
    )
    st.selectbox(label, list(options), format_func=options.__getitem__, **binding)


def _model_label(model: Family) -> str:
    """A family's name in the list."""
    return f"{model.label} (our extension)" if model.covariance_type == "tied" else model.label


def _model(view: View) -> None:
    """The family, and its prototypes."""
    params, model = view.params, family_of(view.params)
    # A baseline has no meta-classes to explore, and is listed only if a link has named it.
    offered = [each for each in FAMILIES.values() if not each.is_baseline or each is model]
    by_label = {_model_label(each): each for each in offered}

    def choose_model(label: str) -> None:
        """Set the two fields that choose a family."""
        view.session.move("covariance_type", by_label[label].covariance_type)
        view.session.move("ablation", by_label[label].ablation)

    st.selectbox(
        "Model",
        list(by_label),
        help="UBZSL has full covariances, CBZSL diagonal ones, and Tied one for all classes. "
        "The rest are ablations.",
        **controls.bound("model", _model_label(model), choose_model),
    )
    if "b0" in model.parameters:
        binding = controls.bound("b0", params.b0, partial(view.session.move, "b0"))
        st.number_input("b0", value=None, format="%g", placeholder="a0 × variance / s", **binding)
    if "prototype_weight" in model.parameters:
        st.caption("Prototypes are our extension; ρ = 0 is the paper. The rest act through ρ.")
        setting_slider(view, "prototype_weight")
        setting_slider(view, "prototype_ridge")
        if view.data.shares_space:
            setting_slider(view, "shared_weight")
        _choice(view, "Kernel", "prototype_kernel", _KERNELS)


def _extensions(view: View) -> None:
    """The unseen bias, the feature transform, and learning from unlabelled rows."""
    params, reads = view.params, family_of(view.params).parameters
    if not {"unseen_bias", "feature_transform", "adapt_steps"} & set(reads):
        st.caption("This model takes none of them.")
        return
    st.caption("None of these is in the paper.")
    if "unseen_bias" in reads and "unseen_bias" not in sliders_of(params):
        setting_slider(view, "unseen_bias")
    if "feature_transform" in reads:
        _choice(view, "Feature transform", "feature_transform", _TRANSFORMS)
    if "adapt_steps" not in reads:
        return

    def switch(is_on: Any) -> None:
        """Adapt for the usual number of steps, or not at all."""
        view.session.move("adapt_steps", ADAPT_STEPS if is_on else 0)

    st.toggle(
        "Learn from unlabelled rows",
        help="Transductive: the model adapts to the rows that it is about to classify, without "
        "their labels.",
        **controls.bound("transductive", is_transductive(params), switch),
    )
    if is_transductive(params):
        for name in ("adapt_steps", "adapt_kappa", "adapt_softness"):
            setting_slider(view, name)


def _details(view: View) -> None:
    """The PCA dimension and the tie rule."""
    current = view.setting.n_components
    sizes = {size for size in _PCA_CHOICES if size < view.data.features.shape[1]}
    sizes |= {current} if isinstance(current, int) else set()
    st.selectbox(
        "PCA dimension",
        ["auto", 0, *sorted(sizes)],
        format_func=lambda size: str(size or "No PCA"),
        **controls.bound("pca", current or 0, lambda size: view.session.move("pca", size or None)),
    )
    _choice(view, PARAMETERS["ties"].help, "ties", _TIE_RULES)
