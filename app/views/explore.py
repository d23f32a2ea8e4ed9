"""U, S and H along the slider last moved, or along all of them."""

import streamlit as st

from bzsl_core.data import positions
from bzsl_core.families import family_of
from bzsl_core.inspection import Curve, is_at_hand, sliders_of, stops, sweep
from bzsl_core.params import PARAMETERS

from ..figures.curves import all_curves_chart, curve_chart
from ..state.link import Setting
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.progress import working
from ..widgets.scores import has_rows, show_model_notes, show_scores

_WHALE = "blue whale"


def show(view: View) -> None:
    show_scores(view)
    if not has_rows(view):
        return
    tab, area = controls.tabs("curves", {"one": "Along one slider", "all": "All sliders"})
    with area:
        names = [_followed_slider(view)] if tab == "one" else sliders_of(view.params)
        curves = [_curve(view, name) for name in names]
        chart = (
            curve_chart(curves[0], view.rows, 380)
            if tab == "one"
            else all_curves_chart(curves, view.rows)
        )
        show_chart("curves", chart, view.provenance(), lambda point: view.session.move(*point))
        if any(len(curve.values) < len(stops(curve.name, view.n_seen)) for curve in curves):
            st.button("Compute every K", on_click=view.session.put, args=("every_k", "1"))
    show_model_notes(view)


def _followed_slider(view: View) -> str:
    sliders = sliders_of(view.params)
    folded = [name for name in family_of(view.params).parameters if PARAMETERS[name].stops]
    along = controls.linked("along", sliders + folded, "kappa1" if "kappa1" in sliders else None)
    symbols = {name: PARAMETERS[name].symbol for name in (*sliders, along)}
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        controls.segments("Along", "along", symbols, along, label_visibility="collapsed")
        if st.button("See the blue whale", icon=":material/waves:"):
            _open_blue_whale(view)
    return along


def _curve(view: View, name: str) -> Curve:
    params = view.params
    values = stops(name, view.n_seen, getattr(params, name))
    if name == "n_neighbors" and "every_k" not in view.session.link:
        settings = {k: view.adapted(params.replace(n_neighbors=k)) for k in values}
        values = tuple(k for k in values if is_at_hand(view.evaluators[0], settings[k]))
    with working(f"Scoring along {PARAMETERS[name].symbol}…") as progress:
        return sweep(view.evaluate, params, name, values, progress)


def _open_blue_whale(view: View) -> None:
    """On the open data if it has one, else on the real AwA2, else on the simulated animals."""
    session = view.session
    if positions([_WHALE], view.data.class_names)[0] < 0:
        with st.spinner("Loading the data…"):
            session.open_data("awa2" if "awa2" in session.host.offered else "animals")
    names, opening = session.workspace().data.class_names, session.opening()
    # K = 2 is the paper's figure, whatever K the search prefers.
    session.apply(Setting(opening.params.replace(n_neighbors=min(2, len(names) - 2) or 1)))
    session.put("class", names[positions([_WHALE], names)[0]])
    controls.go_to("meta-classes")
