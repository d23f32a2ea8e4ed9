"""The lessons, as a class would use them."""

import json
import re

import pytest

from benchmarks.driver import await_stops, drag_to, hold
from bzsl_app.lessons import LESSONS
from bzsl_core import Explorer
from tests.app.browser.visitor import as_shown

pytestmark = pytest.mark.browser

_QUERIES = [*LESSONS, "fooling&fooling.trap=plane"]
_PHONE = {"viewport": {"width": 390, "height": 844}}
#: KaTeX keeps each formula's source, unseen, for screen readers.
_TEXT_ON_SHOW = """(main) => {
    main.querySelectorAll(".katex-mathml").forEach((source) => (source.style.display = "none"));
    return main.innerText;
}"""


@pytest.mark.parametrize("query", _QUERIES)
def test_every_folded_section_opens_with_its_formulas_set(visit, query):
    page = visit(f"/learn?lesson={query}").page
    folds = page.get_by_test_id("stExpander").locator("details")
    assert folds.count() == 2
    for fold in folds.all():
        assert fold.get_attribute("open") is None
        fold.locator("summary").click()
        fold.get_by_test_id("stExpanderDetails").locator("p").first.wait_for()
    page.locator(".katex-display").first.wait_for()
    text = page.get_by_test_id("stMain").evaluate(_TEXT_ON_SHOW)
    assert page.locator(".katex-error").count() == 0
    assert re.findall(r"\\[a-zA-Z]+|[${}]|\*\*", text) == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_phone_shows_the_controls_and_the_figure_together(visit, name):
    visitor = visit(f"/learn?lesson={name}", **_PHONE)
    controls = visitor.page.locator(".st-key-lesson-controls").bounding_box()
    chart = visitor.chart.bounding_box()
    assert 0 < chart["y"] + chart["height"] - controls["y"] < 844 - 60  # under the page's header


def test_the_figure_answers_while_a_slider_is_still_held(visit):
    visitor = visit("/learn?lesson=hull")
    name, query = "hull.prototype_weight", visitor.query
    assert "inside the hull" in visitor.chart.get_attribute("aria-label")
    await_stops(visitor.page, name)
    hold(visitor.page, name)
    drag_to(visitor.page, name, 10)
    visitor.page.locator(".bzsl-plot[aria-label*='outside the hull']").wait_for()
    assert visitor.query == query
    visitor.page.mouse.up()
    assert visitor.settle().query[name] == "1"


@pytest.mark.parametrize(
    ("name", "changes"), [("hierarchy", {"kappa1": 3}), ("predictive", {}), ("bias", {"share": 20})]
)
def test_the_link_and_the_python_rebuild_a_lessons_data(visit, name, changes):
    keys = "".join(f"&{name}.{key}={value}" for key, value in changes.items())
    visitor = visit(f"/learn?lesson={name}{keys}").click("Open in the dashboard")
    scene = LESSONS[name].scene(**changes)
    expected = Explorer(scene.data).evaluate(scene.params)
    assert visitor.scores == visit(visitor.page.url).scores == as_shown(expected)

    code = visitor.click("Export").page.get_by_test_id("stCode").filter(has_text="lesson_data")
    exec(re.match(r".*\nexplorer = [^\n]*", code.text_content(), re.DOTALL)[0], names := {})
    assert names["explorer"].data.digest == scene.data.digest
    assert names["params"] == scene.params


def test_pins_survive_opening_a_lesson(visit):
    pins = json.dumps([{"kappa1": "2"}], separators=(",", ":"))
    visitor = visit(f"/?data=letters&pins={pins}").press("kappa0").open_page("Learn")
    assert visitor.click("Generalized", "tab").click("Open in the dashboard").query["pins"] == pins
    visitor.open_page("Learn").click("The hierarchy", "tab").click("Open in the dashboard")
    assert visitor.choose("Data set", "letters").query["pins"] == pins
