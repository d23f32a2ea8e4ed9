"""Every slider of every page and lesson: what is drawn under the hand is what stays."""

from urllib.parse import urlencode

import pytest

from benchmarks.driver import await_stops, drag_to, hold, slider, type_value
from bzsl_app.dashboard import PAGES
from bzsl_app.lessons import LESSONS
from bzsl_app.lessons.controls import Choice, Slider
from bzsl_app.viewer.course import scenes
from tests.app.browser.pictures import Finger, differences, drag_and_compare, pictures, slider_keys

pytestmark = pytest.mark.browser

WINDOW = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 1600}, "has_touch": True, "is_mobile": True}
#: Where charts follow the sliders. The digits' classes are named by numbers, and not in order.
LIVE_PAGES = ["", "confusion?confusion=groups", "confusion?confusion=matrix", "meta-classes"]


def on_digits(path):
    return f"/{path}{'&' if '?' in path else '?'}data=digits&rows=test"


def lesson_links():
    """One for each set of sliders and figure that a lesson's choices lead to."""
    for name, kind in LESSONS.items():
        for scene in scenes(kind):
            controls = kind.controls(scene.state)
            if any(isinstance(control, Slider) for control in controls):
                choices = [control.key for control in controls if isinstance(control, Choice)]
                yield urlencode({"lesson": name} | {f"{name}.{k}": scene.state[k] for k in choices})


def drag_all(visitor, keys=None, **how):
    page, keys = visitor.page, keys or slider_keys(visitor.page)
    assert keys
    return [drag_and_compare(page, key, visitor.settle, **how) for key in keys]


@pytest.mark.parametrize("path", LIVE_PAGES)
def test_a_pages_charts_are_painted_as_they_are_then_drawn(visit, path):
    drags = drag_all(visit(on_digits(path), **WINDOW))
    assert len(drags) >= 7
    assert all(drags)
    assert sum(any(picture.is_sketch for picture in held) for held in drags) >= 5


@pytest.mark.parametrize(
    "path",
    [*(p for p in PAGES if p not in ("explore", "confusion", "meta-classes")), "?curves=all"],
)
def test_the_other_pages_scores_follow(visit, path):
    # The panels of All sliders are blank in mid-drag, but for the one along the slider held.
    assert len(drag_all(visit(on_digits(path), **WINDOW), charts="curves" not in path)) >= 7


def test_the_folded_sliders_too(visit):
    visitor = visit(on_digits("meta-classes?prototype_weight=0.5&adapt_steps=2"), **WINDOW)
    main = slider_keys(visitor.page)
    for fold in visitor.page.get_by_test_id("stSidebar").locator("summary").all():
        fold.click()
        visitor.settle()
    drags = drag_all(visitor, [key for key in slider_keys(visitor.page) if key not in main])
    assert len(drags) >= 5
    assert all(drags)


@pytest.mark.parametrize("query", list(lesson_links()))
def test_a_lessons_figure_is_painted_as_it_is_then_drawn(visit, query):
    visitor = visit(f"/learn?{query}", **WINDOW)
    assert all(drag_all(visitor)) or visitor.page.locator(".bzsl-prose").count()


@pytest.mark.parametrize(
    ("path", "key"), [(on_digits(""), "play-kappa1"), ("/learn?lesson=predictive", "predictive.s")]
)
def test_a_finger_drags_as_a_mouse_does(visit, path, key):
    visitor = visit(path, **PHONE)
    (held,) = drag_all(visitor, [key], hand=Finger(visitor.page))
    # A chart that the viewer cannot paint would still be right, but four times slower.
    assert {picture.is_sketch for picture in held} == {True}


def test_the_comparison_tells_two_stops_apart(visit):
    page = visit("/learn?lesson=predictive", **WINDOW).page
    before = pictures(page)[0]
    await_stops(page, "predictive.s")
    hold(page, "predictive.s")
    drag_to(page, "predictive.s", 6)
    held = pictures(page)[0]
    held.texts = before.texts
    assert "pixels differ" in differences(held, before)[0]


def test_a_typed_value_moves_a_lessons_handle_and_figure(visit):
    visitor = visit("/learn?lesson=predictive")
    await_stops(visitor.page, "predictive.n_neighbors")
    type_value(visitor.page, "predictive.n_neighbors", "4")
    assert visitor.settle().query["predictive.n_neighbors"] == "4"
    assert slider(visitor.page, "predictive.n_neighbors").input_value() == "3"
    assert visitor.chart.get_attribute("aria-busy") == "false"
