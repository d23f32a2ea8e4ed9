"""The Learn page in a browser. test_lessons.py of the folder above checks what lessons claim."""

import re

import pytest

from benchmarks.driver import await_stops, drag_to, hold

pytestmark = pytest.mark.browser

#: KaTeX keeps each formula's source, unseen, for screen readers.
_TEXT_ON_SHOW = """(main) => {
    main.querySelectorAll(".katex-mathml").forEach((source) => (source.style.display = "none"));
    return main.innerText;
}"""


def test_on_a_phone_the_figure_answers_beside_a_held_slider_and_the_formulas_are_set(visit):
    visitor = visit("/learn?lesson=hull", viewport={"width": 390, "height": 844})
    page, name, query = visitor.page, "hull.prototype_weight", visitor.query
    controls = page.locator(".st-key-lesson-controls").bounding_box()
    chart = visitor.chart.bounding_box()
    assert 0 < chart["y"] + chart["height"] - controls["y"] < 844 - 60  # under the page's header

    assert "inside the hull" in visitor.chart.get_attribute("aria-label")
    await_stops(page, name)
    hold(page, name)
    drag_to(page, name, 10)
    page.locator(".bzsl-plot[aria-label*='outside the hull']").wait_for()
    assert visitor.query == query
    page.mouse.up()
    assert visitor.settle().query[name] == "1"

    visitor.unfold("What happened, and why?").unfold("The formula")
    page.locator(".katex-display").first.wait_for()
    text = page.get_by_test_id("stMain").evaluate(_TEXT_ON_SHOW)
    assert re.findall(r"\\[a-zA-Z]+|[${}]|\*\*", text) == []
