"""The landscape of settings, and the map of any two. Both are always on validation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import streamlit as st

from bzsl_core import Params
from bzsl_core.inspection import HeatMap, Landscape, controls_of
from bzsl_core.params import DEFAULTS, STRENGTHS
from bzsl_core.support import ByteCache, Progress, no_progress

from ...figures.chart import Chart
from ...figures.heat_map import heat_map_chart
from ...figures.landscape import importance_chart, pair_name, trade_chart
from ...hosting.jobs import Job
from ...state.view import View
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.export_menu import mention, provenance_of
from ...widgets.live import live_params
from ...widgets.progress import is_running, working
from ...widgets.text import literal

_POLL_SECONDS = 1.5
_OUTLINE = (
    "The outline holds the cells whose paired 95% interval over the rows cannot tell them from the "
    "best. It leaves out the luck of the choice of classes."
)
#: Maps by all that they hold fixed, so that a move along one of a map's own axes scores nothing.
_MAPS = ByteCache(64 * 2**20)


def show_landscape(view: View) -> list[str]:
    """Draw the ranked settings beside the map of a pair, and return notes for the footer."""
    landscape, is_filling = _landscape(view)
    mention(view, "landscape", figure="importance", rows="validation")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.fragment(_show_ranking, run_every=_POLL_SECONDS if is_filling else None)(landscape)
    with right:
        _show_map(replace(view, on_validation=True), landscape)
    return [_OUTLINE, str(landscape.provenance)]


def _landscape(view: View) -> tuple[Landscape, bool]:
    """As much of the view's landscape as there is, and whether a job is filling it in."""
    jobs, params = view.session.jobs, view.params.replace(alpha=0, beta=0)
    landscape = view.explorer.stored_landscape(params)

    def begin() -> None:
        explorer = view.background_explorer()
        job = Job("The landscape", landscape.key, landscape, gives_way=True)
        jobs.start(
            "landscape", job, lambda p: explorer.landscape(params, progress=p, into=landscape)
        )

    if landscape.finished:
        return landscape, False
    if not (job := jobs.latest("landscape")) or job.subject != landscape.key:
        begin()
        job = jobs.latest("landscape")
    is_filling = is_running(job)
    if job:  # It holds the scores even where the cache folder cannot.
        landscape = job.output
    if not is_filling and not landscape.finished:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Go on", on_click=controls.guarded(begin))
            st.markdown(":orange-badge[Stopped early]")
    return landscape, is_filling


def _show_ranking(landscape: Landscape) -> None:
    """The sentence of findings, and the shares behind it."""
    if not landscape.scores:
        st.caption(f"Scoring {landscape.size:,} settings on validation…")
        return
    part = "" if landscape.finished else f"{len(landscape.scores):,} of "
    st.markdown(
        f"**{part}{landscape.size:,} settings on validation.** {literal(landscape.findings)}"
    )
    note = f"{part}{landscape.size:,} settings. {landscape.provenance}"
    show_chart("importance", importance_chart(landscape), note, fixed=True)


def _show_map(view: View, landscape: Landscape) -> None:
    """The map of a pair, at the other sliders. A click on a cell moves the pair's two."""
    with st.container(horizontal=True, vertical_alignment="center"):
        across, up = _choose_pair(view, landscape)
        letters = dict(zip("USH", "USH", strict=True))
        score = controls.segments("Score", "score", letters, "H", label_visibility="collapsed")
        st.caption("Click a cell to set both.", width="stretch")
    explorer = view.explorer

    def map_at(params: Params, progress: Progress = no_progress) -> HeatMap:
        held = params.replace(**{name: getattr(DEFAULTS, name) for name in (across, up)})
        key = (view.data.digest, view.data.class_names, explorer.n_components, held, across, up)
        return _MAPS.get(key, lambda: explorer.heat_map(held, across, up, progress=progress))

    def chart_at(params: Params, along: str) -> Chart:
        return heat_map_chart(map_at(params), f"Validation {score}", score, params)

    with working("Scoring the map…") as progress:
        record = map_at(view.params, progress)

    def move(column: int, row: int) -> None:
        view.session.move(across, record.across_values[column], "validation")
        view.session.move(up, record.up_values[row], "validation")

    mention(view, "heat_map", across, up, figure="heat_map", rows="validation")
    live = live_params(view, chart_at, also=(across, up))
    live = replace(live, is_quick=lambda values, along: along in (across, up))
    show_chart("heat-map", live, provenance_of(view, record), on_cell=move)


def _choose_pair(view: View, landscape: Landscape) -> list[str]:
    """Draw a list of the pairs of sliders, with the strongest first, and return the chosen one."""
    sliders = [
        each.name
        for group in controls_of(view.params, view.data.shares_space).values()
        for each in group
        if each.stops and (not each.needs or getattr(view.params, each.needs))
    ]
    ranked = landscape.interactions()[["first", "second"]].to_numpy().tolist()
    if not landscape.finished and {"s", "kappa1"} <= landscape.axes.keys():
        ranked.insert(0, ["s", "kappa1"])  # It is the strongest on most data, so the map can stay.
    pairs: dict[frozenset[str], Sequence[str]] = {}
    for pair in (*ranked, STRENGTHS, *combinations(sliders, 2)):
        if set(pair) <= set(sliders):
            pairs.setdefault(frozenset(pair), pair)
    # A link's pair keeps its axes, however it is ranked. Links of version 1 name them one by one.
    link, default = view.session.link, None
    linked = link.get("pair", f"{link.get('across')},{link.get('up')}").split(",", 1)
    if frozenset(linked) in pairs:
        pairs[frozenset(linked)], default = linked, ",".join(linked)
    options = {",".join(pair): pair_name(*pair) for pair in pairs.values()}
    key = controls.select("Map", "pair", options, default, label_visibility="collapsed", width=150)
    return key.split(",")


def show_trade(view: View) -> list[str]:
    """Draw S against U for every setting, and return notes for the footer."""
    landscape, is_filling = _landscape(view)
    mention(view, "landscape", figure="trade", rows="validation")
    view, explorer = replace(view, on_validation=True), view.explorer

    def chart_at(params: Params, along: str) -> Chart:
        stops = {n: sorted({*values, getattr(params, n)}) for n, values in landscape.axes.items()}
        return trade_chart(landscape, [explorer.sweep(params, *axis) for axis in stops.items()])

    def apply(setting: dict[str, float]) -> None:
        for name in landscape.axes:
            view.session.move(name, setting[name], "validation")

    def draw() -> None:
        if landscape.scores:
            live = live_params(view, chart_at, also=len(landscape.scores))
            # The paths go through the sliders' setting, which may have a correction on.
            note = landscape.provenance and landscape.provenance.covering([view.params])
            show_chart("trade", live, str(note), None if is_filling else apply)

    # A click inside a fragment would redraw only the fragment, and not the sliders or the scores.
    (st.fragment(draw, run_every=_POLL_SECONDS) if is_filling else draw)()
    st.caption(
        "Each line moves one slider from the ring. One that runs along the frontier only trades U "
        "for S; one that heads for it gains on both. Click the frontier to set the sliders."
    )
    return [str(landscape.provenance)]
