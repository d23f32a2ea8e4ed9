"""From the map or the diagnosis to one class, and steering it."""

import pytest

from bzsl_core import Explorer, load_dataset
from bzsl_core.io import opening_params
from tests.app.browser.pictures import drag_and_compare
from tests.app.browser.visitor import as_shown

pytestmark = pytest.mark.browser

ANIMALS = "/meta-classes?data=animals&rows=test&n_neighbors=2"
PARAMS = opening_params("animals").replace(n_neighbors=2)


def test_the_map_and_the_rivals_plane_are_painted_and_a_click_opens_a_class(visit, built_in):
    visitor = visit(ANIMALS, viewport={"width": 1280, "height": 900})
    (held,) = drag_and_compare(visitor.page, "kappa1", visitor.settle)
    assert held.is_sketch
    explorer = Explorer(built_in("animals"))
    places = explorer.class_map(PARAMS, "test").to_frame().set_index("class")
    visitor.click_point(*places.loc["zebra", ["x", "y"]])
    assert "zebra: " in visitor.chart.inner_text()

    visitor.go(f"{ANIMALS}&meta_tab=diagnosis")
    visitor.page.get_by_test_id("stDataFrame").first.click(position={"x": 40, "y": 50})
    worst = explorer.diagnose(PARAMS, "test").to_frame()["class"][0]
    visitor.page.get_by_text(f"{worst}: ").first.wait_for()
    assert visitor.settle().query["class"] == worst


def test_an_edit_gives_the_scores_of_a_fresh_run_and_the_table_keeps_its_place(visit, tmp_path):
    visitor = visit(f"{ANIMALS}&meta_tab=class&what_if=1")
    before, editor = visitor.scores, visitor.page.get_by_test_id("stDataFrame")
    scroller = editor.locator(".dvn-scroller")
    editor.scroll_into_view_if_needed()
    scroller.evaluate("table => table.scrollTo(0, 175)")
    visitor.settle()
    editor.click(position={"x": editor.bounding_box()["width"] - 40, "y": 50})
    visitor.page.keyboard.press("Enter")
    visitor.page.locator("#portal input").fill("-40")
    visitor.page.keyboard.press("Enter")
    visitor.page.get_by_text("your edits of blue whale").wait_for()
    table = visitor.settle().download("The edited table").rename(tmp_path / "edited.csv")
    assert scroller.evaluate("table => table.scrollTop") == 175
    fresh = Explorer(load_dataset("animals", attributes=table, normalize="none"))
    assert fresh.data.attributes.loc["blue whale"].iloc[5] == -40
    assert visitor.scores == as_shown(fresh.evaluate(PARAMS)) != before
    assert visitor.reload().scores != before
    assert visitor.click("Undo").scores == before
