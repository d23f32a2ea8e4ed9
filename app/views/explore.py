"""The page that opens: what this is, and the curves, the confusion and a meta-class together."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from bzsl_core import Dataset, Params
from bzsl_core.data import positions
from bzsl_core.families import family_of
from bzsl_core.inspection import Curve, sliders_of
from bzsl_core.metrics import Result
from bzsl_core.params import PARAMETERS, moved

from ..figures.chart import Chart
from ..figures.confusion import outcomes_chart
from ..figures.curves import all_curves_chart, curve_chart
from ..state.link import Setting
from ..state.view import View
from ..widgets import controls
from ..widgets.chart import show_chart
from ..widgets.export_menu import ask, mention
from ..widgets.live import live_params
from ..widgets.meta_class import NO_META_CLASSES, choose_class, show_meta_class
from ..widgets.progress import working
from ..widgets.scores import has_rows, room_for_notes, show_model_notes, show_scores
from ..widgets.slider import setting_slider
from ..widgets.text import literal

_TABS = {"overview": "Overview", "one": "Along one slider", "all": "All sliders"}
_OUTCOMES_HEIGHT = 140
_FOR_OUTCOMES = _OUTCOMES_HEIGHT + 30  # pixels, with their buttons
_WHALE = "blue whale"
_MOST_NAMED = 3
_LONGEST_NAME = 24
ChartAt = Callable[[Params, str], Chart]

_BUTTON_PIXELS = 46
_UNKNOWN = Result(math.nan, math.nan, math.nan, math.nan)


@dataclass
class _ExampleClick:
    """Whether an example in the picture was clicked, and has yet to be explained."""

    is_pending: bool = False


def show(view: View) -> None:
    """Draw the page."""
    _show_welcome(view)
    show_scores(view)
    if not has_rows(view):
        return
    tab, area = controls.tabs("curves", _TABS)
    with area:
        if tab == "overview":
            _overview(view)
        elif tab == "one":
            _show_curve(view, _choose_slider(view), height=300, fill=room_for_notes(view))
        else:
            _show_all_curves(view, fill=room_for_notes(view))
    show_model_notes(view)


def _overview(view: View) -> None:
    """The three views, with the slider last moved at hand: on a phone the sidebar is folded."""
    along = _followed_slider(view)
    left, right = st.columns([11, 10], gap="medium")
    with left, st.container(gap="xsmall"):
        setting_slider(view, along, play=True)
        _show_curve(view, along, height=210, fill=_FOR_OUTCOMES + room_for_notes(view))
        _outcomes(view)
    with right, st.container(gap="xsmall"):
        _meta_class(view)


def _outcomes(view: View) -> None:
    """Seen–unseen confusion."""

    def chart_at(params: Params, along: str) -> Chart:
        """The bars at any setting."""
        confusion = view.explorer.confusion(params, view.rows)
        return outcomes_chart(confusion, height=_OUTCOMES_HEIGHT)

    mention(view, "confusion", figure="confusion")
    live = live_params(view, chart_at, also=_OUTCOMES_HEIGHT, key=lambda params: params)
    show_chart("outcomes", live, view.provenance())


def _meta_class(view: View) -> None:
    """One class's meta-class. A click on an example has it explained on Meta-classes."""
    if family_of(view.params).is_baseline:
        st.info(NO_META_CLASSES)
        return
    session = view.session
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**How it pictures**", width="content")
        name = choose_class(view.data, "Class", label_visibility="collapsed")
    mention(view, "meta_class", name, figure="contours")
    reveal = not session.in_homework
    click = session.state(_ExampleClick)
    if click.is_pending:
        click.is_pending = False
        session.put("reveal", str(int(reveal)))
        controls.go_to("meta-classes")

    def explain(row: int) -> None:
        """A callback cannot change the page, so the run that follows it does."""
        session.put("example", str(row))
        click.is_pending = True

    show_meta_class(view, name, reveal, explain, fill=room_for_notes(view), compact=True)


# The introduction


def _show_welcome(view: View) -> None:
    """The title and its sentence, beside the way to the blue whale."""
    words, hook = st.container(key="welcome").columns([4, 1], vertical_alignment="center")
    title = "#### bzsl: recognising what was never seen"
    words.markdown(f"{title}\n{_task(view.data)}", anchors=False)
    with hook, st.container(gap="xxsmall", horizontal_alignment="right"):
        is_clicked = st.button("See the blue whale", type="primary", icon=":material/waves:")
        st.caption("Found with no example", width="content")
    if is_clicked:
        _open_blue_whale(view)


def _task(data: Dataset) -> str:
    """What the model is asked to do with this data, in Markdown."""
    unseen = [name for name, seen in zip(data.class_names, data.seen, strict=True) if not seen]
    named = [
        name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
        for name in unseen[:_MOST_NAMED]
    ]
    examples = ", ".join(named) + ("…" if len(unseen) > len(named) else "")
    task = (
        f"A Bayesian model learns {data.seen.sum()} :blue[**seen**] classes of "
        f"{literal(data.name)} from examples"
    )
    if unseen:
        task += (
            f", and must also recognise {len(unseen)} :orange[**unseen**] ({literal(examples)}) "
            f"from their {literal(data.attribute_name)} alone"
        )
    return f"{task}. **Drag any slider**, and everything follows."


def _open_blue_whale(view: View) -> None:
    """On the open data if it has one, else on the real AwA2, else on the simulated animals."""
    session = view.session
    if positions([_WHALE], view.data.class_names)[0] < 0:
        with st.spinner("Loading the data…"):
            session.open_afresh(
                "awa2" if "awa2" in session.host.offered else "animals", rows=view.rows
            )
    names, opening = session.workspace().data.class_names, session.opening()
    # K = 2 is the paper's figure, whatever K the search prefers.
    session.apply(Setting(opening.params.replace(n_neighbors=min(2, len(names) - 2) or 1)))
    session.put("class", names[positions([_WHALE], names)[0]])
    session.put("reveal", "1")
    controls.go_to("meta-classes")


# The curves


def _followed_slider(view: View) -> str:
    """The slider last moved, if this model has it."""
    sliders = sliders_of(view.params)
    folded = [name for name in family_of(view.params).parameters if PARAMETERS[name].stops]
    return controls.linked("along", sliders + folded, "kappa1" if "kappa1" in sliders else None)


def _choose_slider(view: View) -> str:
    """A row of the sliders' symbols, of which the followed one is down."""
    along = _followed_slider(view)
    symbols = {name: PARAMETERS[name].symbol for name in (*sliders_of(view.params), along)}
    return controls.segments("Along", "along", symbols, along, label_visibility="collapsed")


def _show_curve(view: View, name: str, height: int, fill: int) -> None:
    """The curve along one slider. While another is held, it is the curve along that one."""
    every_k = "every_k" in view.session.link

    def chart_at(params: Params, along: str) -> Chart:
        """The curve along the slider being moved."""
        return curve_chart(_sweep(view, params, along, every_k), height=height)

    curve = _asked_curve(view, name, every_k)
    plot = st.container()
    fill += _offer_every_k(view, [curve])
    with plot:
        _draw_curves(view, curve_chart(curve, height=height), chart_at, fill)


def _show_all_curves(view: View, fill: int) -> None:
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
        _draw_curves(view, all_curves_chart(curves), chart_at, fill)


def _draw_curves(view: View, chart: Chart, chart_at: ChartAt, fill: int) -> None:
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
