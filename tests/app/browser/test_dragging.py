"""The sliders, with the mouse held down."""

import json

import numpy as np
import pytest

from benchmarks.driver import await_stops, drag_to, hold, place_of, slider, type_value
from bzsl_app.figures.meta_class import meta_class_chart
from bzsl_core import Explorer
from bzsl_core.io.builtin import opening_params
from bzsl_core.params import as_text, moved
from tests.app.browser.visitor import as_shown

pytestmark = pytest.mark.browser

PENDING = ["…"] * 4
OPENING = opening_params("digits")
_ON_SCREEN = """() => ({
    scores: [...document.querySelectorAll('.bzsl-score output')].map((each) => each.textContent),
    charts: [...document.querySelectorAll('.bzsl-plot')].map((plot) =>
        plot.ariaBusy === 'true' ? null : plot.shownTraces),
})"""
_INK_AT = """(plot, { x, y }) =>
    plot.parentElement.querySelector('canvas').getContext('2d').getImageData(x, y, 1, 1).data[3]"""


@pytest.fixture(scope="module")
def explorer(built_in):
    return Explorer(built_in("digits"))


def on_screen(page):
    """The scores and each chart's traces at one instant. A pending chart is None."""
    found = page.evaluate(_ON_SCREEN)
    return found["scores"], [chart and list(map(json.loads, chart)) for chart in found["charts"]]


def assert_overview_shows(page, explorer, params, name, rows):
    scores, (curve, outcomes, meta_class) = on_screen(page)
    result = explorer.evaluate(params, rows)
    assert scores == as_shown(result)
    marker = next(trace for trace in curve if trace["name"] == "Now")
    assert marker["x"] == [getattr(params, name)] * 2
    assert curve[2]["y"][curve[2]["x"].index(marker["x"][0])] == pytest.approx(result.harmonic)
    assert outcomes[0]["x"] == pytest.approx([result.unseen, result.seen])
    data = explorer.task(rows).folds[0].data
    centre = explorer.meta_class(
        params, data.class_names[data.seen.argmin()], rows=rows
    ).contours.meta_class.center
    assert [*meta_class[-1]["x"], *meta_class[-1]["y"]] == pytest.approx(centre, rel=1e-3, abs=1e-2)


@pytest.mark.parametrize(
    ("rows", "names"), [("test", ["n_neighbors", "alpha"]), ("validation", ["s"])]
)
def test_every_stop_in_mid_drag_is_the_cores(visit, explorer, rows, names):
    visitor, params = visit(f"/?data=digits&rows={rows}"), OPENING
    page = visitor.page
    for name in names:
        stops, address = explorer.stops(params, name), page.url
        await_stops(page, name)
        hold(page, name)
        for position in (*range(len(stops)), 2):
            drag_to(page, name, position)
            assert_overview_shows(page, explorer, moved(params, name, stops[position]), name, rows)
        assert page.url == address
        page.mouse.up()
        params = moved(params, name, stops[2])
        assert visitor.settle().query[name] == as_text(stops[2])
        assert_overview_shows(page, explorer, params, name, rows)


def test_straight_after_another_move_a_stop_is_pending_or_exact(visit, explorer):
    page = visit("/?data=digits&rows=test").page
    for name in ("s", "kappa1"):
        await_stops(page, name)
    held_back, is_held_back = [], True
    page.route(
        "**/bzsl/stops?*",
        lambda route: held_back.append(route) if is_held_back else route.continue_(),
    )
    hold(page, "kappa1")
    drag_to(page, "kappa1", 20)
    page.mouse.up()
    params = OPENING.replace(kappa1=explorer.stops(OPENING, "kappa1")[20])
    stops = explorer.stops(params, "s")
    hold(page, "s")
    drag_to(page, "s", 1)
    assert on_screen(page) == (PENDING, [None] * 3)

    is_held_back = False
    for route in held_back:
        route.continue_()
    for position, stop in enumerate(stops):
        drag_to(page, "s", position)
        exact = as_shown(explorer.evaluate(params.replace(s=stop)))
        assert on_screen(page)[0] in (PENDING, exact)
        page.wait_for_function("!document.querySelector('[class^=bzsl-][aria-busy=true]')")
        assert_overview_shows(page, explorer, params.replace(s=stop), "s", "test")


def test_the_matrix_is_painted_under_the_hand(visit, explorer):
    visitor = visit("/confusion?data=digits&rows=test&confusion=matrix")
    await_stops(visitor.page, "s")
    hold(visitor.page, "s")
    drag_to(visitor.page, "s", 0)
    confusion = explorer.confusion(OPENING.replace(s=0.1))
    order = np.argsort(~confusion.seen, kind="stable")
    for row, true in enumerate(order):
        corners = [place_of(visitor.chart, x - 0.4, row - 0.4) for x in range(len(order))]
        inks = [visitor.chart.evaluate(_INK_AT, corner) for corner in corners]
        counts = [len(confusion.in_cell(true, predicted)) for predicted in order]
        assert np.sign(inks).tolist() == np.sign(counts).tolist()
        assert counts[np.argmax(inks)] == max(counts)


def test_a_k_that_changes_the_plane_is_painted_in_it(visit, explorer):
    visitor = visit("/meta-classes?meta_tab=class&data=digits&rows=test")
    await_stops(visitor.page, "n_neighbors")
    drawn = "plot => plot.layout.xaxis.range"
    before, titles = visitor.chart.evaluate(drawn), visitor.chart.locator(".xtitle")
    hold(visitor.page, "n_neighbors")
    drag_to(visitor.page, "n_neighbors", 6)
    layout = meta_class_chart(explorer.meta_class(OPENING.replace(n_neighbors=7), "3")).spec[
        "layout"
    ]
    assert titles.text_content() == layout["xaxis"]["title"]["text"]
    assert visitor.chart.evaluate(drawn) == before != layout["xaxis"]["range"]
    visitor.page.mouse.up()
    assert visitor.settle().chart.evaluate(drawn) == pytest.approx(layout["xaxis"]["range"])


def test_the_track_marks_the_best_stop_and_the_handle_speaks_its_scores(visit, explorer):
    page = visit("/?data=digits&rows=test").page
    await_stops(page, "kappa1")
    curve = explorer.sweep(OPENING, "kappa1", rows="test")
    handle, star = slider(page, "kappa1"), page.locator(".st-key-kappa1 .bzsl-best")
    share = star.evaluate("star => parseFloat(star.style.left) / 100")
    assert star.is_visible()
    assert round(share * (len(curve.values) - 1)) == curve.best
    assert f"{curve.results[curve.best].harmonic:.1f}" in handle.get_attribute("title")
    spoken = "{}: U {}, S {}, H {}".format(
        as_text(OPENING.kappa1), *as_shown(explorer.evaluate(OPENING))
    )
    assert handle.get_attribute("aria-valuetext") == spoken
    assert handle.get_attribute("aria-label").startswith("κ1 How close")


def test_a_value_can_be_typed_and_a_bad_one_changes_nothing(visit, explorer):
    visitor = visit("/?data=digits&rows=test")
    type_value(visitor.page, "kappa1", "4.25")
    exact = as_shown(explorer.evaluate(OPENING.replace(kappa1=4.25)))
    assert (visitor.settle().scores, visitor.query["kappa1"]) == (exact, "4.25")
    type_value(visitor.page, "kappa1", "four")
    assert (visitor.settle().scores, visitor.query["kappa1"]) == (exact, "4.25")
    type_value(visitor.page, "kappa1", "-1")
    assert "Use a number from" in visitor.settle().errors[0]
    assert visitor.scores == exact
    assert visitor.press("kappa1").query["kappa1"] == "5"


def test_quick_key_presses_are_all_kept(visit, explorer):
    visitor = visit("/?data=digits&rows=test&kappa1=0.001")
    for _ in range(8):
        slider(visitor.page, "kappa1").press("ArrowRight")
    assert visitor.settle().query["kappa1"] == "0.1"
    assert visitor.scores == as_shown(explorer.evaluate(OPENING.replace(kappa1=0.1)))


def test_on_a_phone_a_tap_moves_the_slider_beside_the_charts(visit, explorer):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    visitor = visit("/?data=digits&rows=test", **phone)
    handle = slider(visitor.page, "play-kappa1")
    handle.tap(position={"x": handle.bounding_box()["width"] - 3, "y": 18})
    visitor.page.wait_for_url("**kappa1=1000*")
    assert visitor.settle().scores == as_shown(explorer.evaluate(OPENING.replace(kappa1=1000)))


def test_the_contour_plays_from_its_prototype_to_its_examples(visit, explorer):
    visitor = visit(
        "/meta-classes?meta_tab=class&data=digits&rows=test&prototype_weight=1&play=adapt_steps"
    )
    assert "Transductive" not in visitor.text
    visitor.page.get_by_role("button", name="Play").click()
    visitor.page.wait_for_url("**adapt_steps=10*")
    assert "Transductive" in visitor.settle().text
    record = explorer.meta_class(OPENING.replace(prototype_weight=1, adapt_steps=10), "3")
    star = on_screen(visitor.page)[1][0][-1]
    assert [*star["x"], *star["y"]] == pytest.approx(
        record.contours.meta_class.center, rel=1e-3, abs=1e-2
    )
