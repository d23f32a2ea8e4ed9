"""The sidebar: the data set, and a control for each setting that the model reads."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from bzsl_core.calibration import beta_warning
from bzsl_core.families import FAMILIES, family_of
from bzsl_core.inspection import controls_of
from bzsl_core.params import GROUPS, Parameter

from ..figures.scores import without_acronym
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


def choose_setting(view: View, groups: Collection[str] = GROUPS) -> None:
    """The rows to score on, and the settings in these groups, which are those that a page reads."""
    if not groups:
        return
    grouped = controls_of(view.params, view.data.shares_space)
    shown = [key for key in GROUPS if key in groups and (grouped[key] or key in _OWN_CONTROLS)]
    doubt = _doubt_about_beta(view) if "main" in groups else ""

    def draw(fold: str) -> None:
        for key in (key for key in shown if GROUPS[key].fold == fold):
            if key in _OWN_CONTROLS:
                _OWN_CONTROLS[key](view)
            if GROUPS[key].note:
                st.caption(GROUPS[key].note)
            for parameter in grouped[key]:
                _control(view, parameter)

    with st.sidebar:
        _choose_rows(view)
        if "main" in groups:
            st.caption(f"{_meaning_of_rows(view, doubt)}  \nBars show H, and ★ the best position.")
        draw("")
        with st.container():
            if doubt:
                st.caption(f":orange[{literal(doubt)}]")
        for title in dict.fromkeys(GROUPS[key].fold for key in shown if GROUPS[key].fold):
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


def _choose_rows(view: View) -> None:
    """The Validation and Test switch, with Reset."""
    session, rows = view.session, {"validation": "Validation", "test": "Test"}
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        controls.segments("Score on", "rows", rows, view.rows, label_visibility="collapsed")
        st.button(
            "Reset",
            type="tertiary",
            icon=":material/undo:",
            on_click=lambda: session.apply(session.opening()),
        )


def _meaning_of_rows(view: View, doubt: str) -> str:
    """What it means to choose a setting on the rows being scored."""
    if not view.on_validation:
        return "Sliding on Test is tuning on test."
    return "Held-out rows." if doubt else "Held-out training rows: safe to tune on."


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


def _choose_model(view: View) -> None:
    model = family_of(view.params)
    # A baseline has no meta-classes to explore, and is listed only if a link has named it.
    offered = [each for each in FAMILIES.values() if not each.is_baseline or each is model]
    by_label = {without_acronym(each.label): each for each in offered}

    def choose_model(label: str) -> None:
        view.session.move("covariance_type", by_label[label].covariance_type)
        view.session.move("ablation", by_label[label].ablation)

    st.selectbox(
        "Model",
        list(by_label),
        help="The paper calls full covariance UBZSL, and diagonal CBZSL. Tied covariance, one for "
        "all classes, is our extension. The rest are the paper's ablations.",
        **controls.bound("model", without_acronym(model.label), choose_model),
    )


def _choose_pca(view: View) -> None:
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
