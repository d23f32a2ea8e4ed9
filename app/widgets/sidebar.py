"""The sidebar: the data set, and a control for each setting that the model reads."""

from functools import partial

import streamlit as st

from bzsl_core.calibration import beta_warning
from bzsl_core.families import FAMILIES, Family, family_of
from bzsl_core.inspection import controls_of
from bzsl_core.params import GROUPS, Parameter

from ..state.session import Session
from ..state.view import View
from . import controls
from .slider import setting_slider
from .text import literal

_PCA_CHOICES = (8, 16, 32, 64, 128, 256, 500)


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
    grouped = controls_of(view.params, view.data.shares_space)
    doubt = _doubt_about_beta(view)

    def draw(fold: str) -> None:
        """The groups of settings that stand in one expander, or with "" outside them all."""
        groups = [key for key, group in GROUPS.items() if group.fold == fold]
        if not any(grouped[key] or key in _OWN_CONTROLS for key in groups):
            st.caption("This model takes none of them.")
        for key in groups:
            if key in _OWN_CONTROLS:
                _OWN_CONTROLS[key](view)
            if grouped[key] and GROUPS[key].note:
                st.caption(GROUPS[key].note)
            for parameter in grouped[key]:
                _control(view, parameter)

    with st.sidebar:
        _choose_rows(view, is_safe=not doubt)
        draw("")
        with st.container():
            if doubt:
                st.caption(f":orange[{literal(doubt)}]")
        for title in dict.fromkeys(group.fold for group in GROUPS.values() if group.fold):
            if (fold := st.expander(title, key=f"fold-{title}", on_change="rerun")).open:
                with fold:
                    draw(title)


def _control(view: View, parameter: Parameter) -> None:
    """The slider, list or box that a setting's declaration asks for."""
    name, value = parameter.name, getattr(view.params, parameter.name)
    move = partial(view.session.move, name)
    if parameter.switch:
        label, meaning = parameter.switch
        on = parameter.stops[-1]
        binding = controls.bound(f"switch-{name}", bool(value), lambda is_on: move(on * is_on))
        st.toggle(label, help=meaning, **binding)
        if not value:
            return
    if parameter.control == "slider":
        setting_slider(view, name, _label(view, name))
    elif parameter.control == "choice":
        options = parameter.options  # The empty word stands for None.
        binding = controls.bound(name, value or "", lambda word: move(word or None))
        st.selectbox(parameter.label, list(options), format_func=options.__getitem__, **binding)
    else:
        binding = controls.bound(name, value, move)
        st.number_input(
            parameter.label, value=None, format="%g", placeholder=parameter.unset, **binding
        )


def _choose_rows(view: View, is_safe: bool) -> None:
    """The Validation and Test switch, with Reset, and what the choice means."""
    session = view.session
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        rows = {"validation": "Validation", "test": "Test"}
        controls.segments("Score on", "rows", rows, view.rows, label_visibility="collapsed")
        st.button(
            "Reset",
            type="tertiary",
            icon=":material/undo:",
            on_click=lambda: session.apply(session.opening()),
        )
    if not view.on_validation:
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


def _model_label(model: Family) -> str:
    """A family's name in the list."""
    return f"{model.label} (our extension)" if model.covariance_type == "tied" else model.label


def _choose_model(view: View) -> None:
    """The list of families."""
    model = family_of(view.params)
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


def _choose_pca(view: View) -> None:
    """The list of PCA dimensions."""
    current = view.setting.n_components
    sizes = {size for size in _PCA_CHOICES if size < view.data.features.shape[1]}
    sizes |= {current} if isinstance(current, int) else set()
    st.selectbox(
        "PCA dimension",
        ["auto", 0, *sorted(sizes)],
        format_func=lambda size: str(size or "No PCA"),
        **controls.bound("pca", current or 0, lambda size: view.session.move("pca", size or None)),
    )


#: The controls that stand for no single field of Params, by the group that each opens.
_OWN_CONTROLS = {"model": _choose_model, "details": _choose_pca}
