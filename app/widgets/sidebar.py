"""The data set, the seven sliders, and the rest folded away."""

from functools import partial

import streamlit as st

from bzsl_core.families import FAMILIES, family_of
from bzsl_core.inspection import sliders_of, stops
from bzsl_core.params import PARAMETERS, as_text

from ..state.session import Session
from ..state.view import View
from . import controls

_PCA_CHOICES = (8, 16, 32, 64, 128, 256, 500)
_TIE_RULES = {"order": "Class order, as the authors do", "closest": "The closest class first"}
_KERNELS = {"rbf": "RBF", "linear": "Linear, for long embeddings"}


def choose_data(session: Session) -> None:
    names = {name: name for name in session.host.offered}
    names |= {key: session.uploads.label(key) for key in session.uploads.opened}
    current = session.link["data"]
    names.setdefault(current, "Choose a data set")
    st.sidebar.selectbox(
        "Data set",
        list(names),
        format_func=names.__getitem__,
        label_visibility="collapsed",
        **controls.bound("data", current, session.open_data),
    )


def choose_setting(view: View) -> None:
    session = view.session
    with st.sidebar:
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
        st.caption(
            "Held-out training rows: safe to tune on."
            if view.on_validation
            else "Sliding on Test is tuning on test."
        )
        for name in sliders_of(view.params):
            _slider(view, name)
        for title, draw in (("Model and prototypes", _extensions), ("PCA and ties", _details)):
            if (fold := st.expander(title, key=f"fold-{title}", on_change="rerun")).open:
                with fold:
                    draw(view)


def _slider(view: View, name: str) -> None:
    parameter, value = PARAMETERS[name], getattr(view.params, name)
    label = f"**{parameter.symbol}** {parameter.help}"
    if name == "beta" and (share := view.unseen_share) is not None:
        label = f"**β** Lifts the larger group ({share:.0%} unseen)"
    if name == "m_ratio" and view.params.m is not None:
        label = f"**m/D** Move to replace m = {view.params.m:g}"
    options = stops(name, int(view.data.seen.sum()), value)
    if len(options) == 1:
        st.caption(f"{label}: only {as_text(value)} is possible here.")
        return

    def move(value: float) -> None:
        view.session.move(name, value)
        view.session.put("along", name)

    st.select_slider(label, options, format_func=as_text, **controls.bound(name, value, move))


def _choice(view: View, label: str, name: str, options: dict[str, str]) -> None:
    binding = controls.bound(name, getattr(view.params, name), partial(view.session.move, name))
    st.selectbox(label, list(options), format_func=options.__getitem__, **binding)


def _extensions(view: View) -> None:
    params, kinds = view.params, {model.label: kind for kind, model in FAMILIES.items()}

    def choose_model(label: str) -> None:
        view.session.move("covariance_type", kinds[label][0])
        view.session.move("ablation", kinds[label][1])

    model = family_of(params)
    st.selectbox(
        "Model",
        list(kinds),
        help="UBZSL has full covariances, and CBZSL diagonal ones. The rest are ablations.",
        **controls.bound("model", model.label, choose_model),
    )
    if "b0" in model.parameters:
        binding = controls.bound("b0", params.b0, partial(view.session.move, "b0"))
        st.number_input("b0", value=None, format="%g", placeholder="a0 × variance / s", **binding)
    if "prototype_weight" in model.parameters:
        st.caption("Prototypes are our extension; ρ = 0 is the paper.")
        _slider(view, "prototype_weight")
        _slider(view, "prototype_ridge")
        _choice(view, "Kernel", "prototype_kernel", _KERNELS)


def _details(view: View) -> None:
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
