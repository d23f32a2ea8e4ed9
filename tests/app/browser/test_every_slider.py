"""One slider for each kind of chart: what is drawn under the hand is what stays."""

from urllib.parse import urlencode

import pytest

from benchmarks.driver import await_stops, drag_to, hold, slider, type_value
from bzsl_app.lessons import LESSONS
from bzsl_app.lessons.controls import Choice, Slider
from bzsl_app.viewer.course import scenes
from tests.app.browser.pictures import Finger, differences, drag_and_compare, pictures, slider_keys

pytestmark = pytest.mark.browser

WINDOW = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 1600}, "has_touch": True, "is_mobile": True}
#: The digits' classes are named by numbers, and not in order.
DIGITS = "data=digits&rows=test"


def lesson_scenes():
    """Each lesson's first scene with a slider, for each kind of figure that it has."""
    for name, kind in LESSONS.items():
        by_figure = {}
        for scene in scenes(kind):
            if any(isinstance(control, Slider) for control in kind.controls(scene.state)):
                by_figure.setdefault(scene.state.get("show"), scene)
        yield from (pytest.param(scene, id=name) for scene in by_figure.values())


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("/?", "kappa1"),
        ("/confusion?confusion=groups&alpha=1&", "s"),
        ("/confusion?confusion=matrix&", "s"),
        ("/meta-classes?meta_tab=class&", "n_neighbors"),
    ],
)
def test_a_pages_charts_are_painted_as_they_are_then_drawn(visit, path, key):
    visitor = visit(path + DIGITS, **WINDOW)
    held = drag_and_compare(visitor.page, key, visitor.settle)
    # A diagnosis waits until the slider is let go.
    waiting = visitor.page.locator(".st-key-chart-remedies").count()
    assert len(held) == visitor.page.locator(".bzsl-chart").count() - waiting
    assert any(picture.is_sketch for picture in held)


def test_a_folded_slider_too(visit):
    visitor = visit(f"/?{DIGITS}", **WINDOW).unfold("extensions")
    assert drag_and_compare(visitor.page, "prototype_weight", visitor.settle)


@pytest.mark.parametrize("scene", list(lesson_scenes()))
def test_a_lessons_figure_is_painted_as_it_is_then_drawn(visit, scene):
    choices = [each.key for each in scene.controls(scene.state) if isinstance(each, Choice)]
    query = {"lesson": scene.name} | {f"{scene.name}.{key}": scene.state[key] for key in choices}
    visitor = visit(f"/learn?{urlencode(query)}", **WINDOW)
    assert len(drag_and_compare(visitor.page, slider_keys(visitor.page)[0], visitor.settle)) == 1


@pytest.mark.parametrize(
    ("path", "key"), [(f"/?{DIGITS}", "play-kappa1"), ("/learn?lesson=predictive", "predictive.s")]
)
def test_a_finger_drags_as_a_mouse_does(visit, path, key):
    visitor = visit(path, **PHONE)
    held = drag_and_compare(visitor.page, key, visitor.settle, Finger(visitor.page))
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
