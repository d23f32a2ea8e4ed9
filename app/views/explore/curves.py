"""U, S and H along the slider last moved, or along all of them."""

import math
from collections.abc import Callable

import streamlit as st

from bzsl_core import Params
from bzsl_core.families import family_of
from bzsl_core.inspection import Curve, sliders_of
from bzsl_core.metrics import Result
from bzsl_core.params import PARAMETERS, moved

from ...figures.chart import Chart
from ...figures.curves import all_curves_chart, curve_chart
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.export_menu import ask
from ...widgets.live import live_params
from ...widgets.progress import working

ChartAt = Callable[[Params, str], Chart]

_BUTTON_PIXELS = 46
_UNKNOWN = Result(math.nan, math.nan, math.nan, math.nan)


def followed_slider(view: View) -> str:
    """The slider last moved, if this model has it."""
    sliders = sliders_of(view.params)
    folded = [name for name in family_of(view.params).parameters if PARAMETERS[name].stops]
    return controls.linked("along", sliders + folded, "kappa1" if "kappa1" in sliders else None)


def choose_slider(view: View) -> str:
    """A row of the sliders' symbols, of which the followed one is down."""
    along = followed_slider(view)
    symbols = {name: PARAMETERS[name].symbol for name in (*sliders_of(view.params), along)}
    return controls.segments("Along", "along", symbols, along, label_visibility="collapsed")


def show_curve(view: View, name: str, height: int, fill: int) -> None:
    """The curve along one slider. While another is held, it is the curve along that one."""
    every_k = "every_k" in view.session.link

    def chart_at(params: Params, along: str) -> Chart:
        """The curve along the slider being moved."""
        return curve_chart(_sweep(view, params, along, every_k), height=height)

    curve = _asked_curve(view, name, every_k)
    plot = st.container()
    fill += _offer_every_k(view, [curve])
    with plot:
        _show(view, curve_chart(curve, height=height), chart_at, fill)


def show_all_curves(view: View, fill: int) -> None:
    """One panel a main slider."""
    every_k, names = "every_k" in view.session.link, sliders_of(view.params)

    def chart_at(params: Params, along: str) -> Chart:
        """A drag changes every curve but its own, so the others are blank until it ends."""
        panels = [
            _sweep(view, params, name, every_k) if name == along else _blank(view, params, name)
            for name in names
        ]
        return all_curves_chart(panels)

    curves = [_asked_curve(view, name, every_k) for name in names]
    plot = st.container()
    fill += _offer_every_k(view, curves)
    with plot:
        _show(view, all_curves_chart(curves), chart_at, fill)


def _show(view: View, chart: Chart, chart_at: ChartAt, fill: int) -> None:
    """Draw curves, on which a click goes to that point."""
    show_chart(
        "curves",
        chart,
        view.provenance(),
        lambda point: view.session.move(*point),
        live=live_params(view, chart_at),
        fill=fill,
    )


def _offer_every_k(view: View, curves: list[Curve]) -> int:
    """A button if a curve leaves out some K. Returns the pixels that it takes."""
    stops = view.explorer.stops
    if all(curve.values == stops(view.params, curve.name, view.rows) for curve in curves):
        return 0
    st.button("Compute every K", on_click=view.session.put, args=("every_k", "1"))
    return _BUTTON_PIXELS


def _values(view: View, params: Params, name: str, every_k: bool) -> tuple[float, ...] | None:
    """The K that can be scored at once, if that is not all of them; None for all the stops."""
    if name != "n_neighbors" or every_k:
        return None
    explorer, stops = view.explorer, view.explorer.stops(params, name, view.rows)
    at_hand = tuple(
        k
        for k in stops
        if k == params.n_neighbors or explorer.is_quick(moved(params, name, k), view.rows)
    )
    return None if at_hand == stops else at_hand


def _sweep(view: View, params: Params, name: str, every_k: bool) -> Curve:
    """The curve through any setting."""
    return view.explorer.sweep(params, name, _values(view, params, name, every_k), rows=view.rows)


def _asked_curve(view: View, name: str, every_k: bool) -> Curve:
    """The curve through the view's own setting, with a progress bar and a line in the export."""
    values = _values(view, view.params, name, every_k)
    arguments = [name] if values is None else [name, values]
    with working(f"Scoring along {PARAMETERS[name].symbol}…") as progress:
        return ask(view, "sweep", *arguments, figure="curves", progress=progress)


def _blank(view: View, params: Params, name: str) -> Curve:
    """A curve's axis, with no scores."""
    stops = view.explorer.stops(params, name, view.rows)
    return Curve(name, stops, (_UNKNOWN,) * len(stops), getattr(params, name), view.rows)
