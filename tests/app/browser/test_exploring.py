import pytest

from benchmarks.driver import await_stops, drag_to, hold
from bzsl_app.dashboard import PAGES
from bzsl_app.figures.meta_class import describe
from bzsl_app.lessons import LESSONS
from bzsl_core import Explorer
from bzsl_core.encoders import Encoder, has_extra
from bzsl_core.io.builtin import opening_params
from tests.app.browser.visitor import as_shown

pytestmark = pytest.mark.browser

LAPTOP = {"width": 1280, "height": 800}


def answers_in(visitor):
    return [row.split("\t") for row in visitor.page.locator(".bzsl-prose tr").all_inner_texts()]


def test_with_no_argument_real_sentences_are_answered_and_follow_a_drag(shared, built_in):
    data, params = built_in("intents"), opening_params("intents")
    explorer = Explorer(data)
    visitor = shared().visit(viewport=LAPTOP)
    assert visitor.scores == as_shown(explorer.validate(params))
    picture = visitor.page.locator(".bzsl-plot").last.get_attribute("aria-label")
    assert picture == describe(explorer.meta_class(params, "transport_ticket", rows="validation"))
    assert "test rows" not in visitor.text
    assert "Pretrained encoder" in visitor.text
    assert visitor.pixels_to_scroll == 0

    def assert_answers_are_the_cores(setting):
        found = explorer.confusion(setting, "validation")
        own = found.labels == found.class_names.index("transport_ticket")
        texts = map(data.examples.text, found.positions[own])
        expected = dict(zip(texts, found.predicted[own], strict=True))
        (_, count), *rows = answers_in(visitor)
        assert f" {(found.predicted == found.labels)[own].sum()} of {own.sum()} " in count
        assert len(rows) == 5
        for text, answer in rows:
            assert found.class_names[expected[text]].replace("_", " ") in answer
        return rows

    before = assert_answers_are_the_cores(params)
    await_stops(visitor.page, "kappa1")
    hold(visitor.page, "kappa1")
    drag_to(visitor.page, "kappa1", explorer.stops(params, "kappa1").index(100))
    visitor.page.get_by_text("✗").nth(3).wait_for()
    assert assert_answers_are_the_cores(params.replace(kappa1=100)) != before
    assert visitor.query["kappa1"] == "10"  # The mouse is still down.


@pytest.mark.skipif(not has_extra(), reason="needs bzsl[encode]")
def test_a_typed_sentence_gets_the_fitted_models_answer(visit, built_in):
    data, text = built_in("intents"), "shall we play a game of chess"
    features = Encoder.from_record(data.encoder).encode_texts([text]).features
    assert Explorer(data).fit(opening_params("intents")).predict(features) == ["play_game"]
    visitor = visit("/?data=intents&rows=validation", viewport=LAPTOP)
    visitor.type("Your own sentence", text).page.get_by_text("Among all 64").wait_for()
    assert answers_in(visitor)[-1] == ["play game (unseen)"]
    assert visitor.settle().pixels_to_scroll == 0


def test_the_data_page_leads_to_the_one_form_for_a_new_class(visit):
    visitor = visit("/data?data=intents&data_tab=attributes").click("Add a class")
    assert visitor.path == "/classify"
    assert "Add it to the data set" in visitor.text


def test_the_first_screen_says_what_this_is_and_holds_three_views(visit, built_in):
    visitor = visit(viewport=LAPTOP)
    assert visitor.scores == as_shown(
        Explorer(built_in("letters")).validate(opening_params("letters"))
    )
    for words in ("bzsl", "seen classes of letters", "right on unseen classes", "Drag any"):
        assert words in visitor.text
    assert "".join(visitor.page.locator(".bzsl-scores small").all_inner_texts()) == ""
    boxes = [plot.bounding_box() for plot in visitor.page.locator(".bzsl-plot").all()]
    assert len(boxes) == 3
    assert visitor.page.get_by_role("slider", name="κ1").count() == 1
    assert max(box["y"] + box["height"] for box in boxes) > 700
    assert visitor.pixels_to_scroll == 0


def test_the_notes_are_folded_behind_one_line(visit):
    visitor = visit("/?data=digits", viewport=LAPTOP)
    assert "Dropped, as constant" not in visitor.text
    assert "Dropped, as constant" in visitor.unfold("notes").text


def test_the_blue_whale_is_one_click_away_and_a_point_on_explore_is_explained(visit):
    visitor = visit().click("See the blue whale")
    picture = visitor.chart.get_attribute("aria-label")
    assert all(f"{name} whale" in picture for name in ("blue", "humpback", "killer"))
    assert "Simulated data" in visitor.text
    chart = visitor.open_page("Explore").page.locator(".bzsl-plot").last
    points = "plot => plot.data.findLast((trace) => trace.name === 'blue whale')"
    x, y = map(chart.evaluate(points).get, "xy")
    visitor.click_point(x[0], y[0], chart)
    assert visitor.path == "/meta-classes"
    assert "more nats" in visitor.text


def test_zoom_survives_a_move_on_the_same_chart(visit):
    visitor = visit("/meta-classes?data=animals&meta_tab=class")
    state = "plot => [plot.marked, ...plot.layout.xaxis.range]"
    visitor.chart.evaluate("plot => { plot.marked = true }")
    whole, box, mouse = (
        visitor.chart.evaluate(state),
        visitor.chart.bounding_box(),
        visitor.page.mouse,
    )
    mouse.move(box["x"] + 200, box["y"] + 120)
    mouse.down()
    mouse.move(box["x"] + 400, box["y"] + 300, steps=4)
    mouse.up()
    zoomed, before = visitor.settle().chart.evaluate(state), visitor.drawn
    assert visitor.press("s").chart.evaluate(state) == zoomed != whole
    assert visitor.drawn != before


def test_a_lesson_opens_in_the_dashboard(visit):
    visitor, scene = visit("/learn?lesson=hull"), LESSONS["hull"].scene()
    expected = as_shown(scene.explorer.evaluate(scene.params, scene.rows))
    assert visitor.click("Open in the dashboard").scores == expected
    assert ("Simulated data" in visitor.text) == scene.data.simulated


def test_no_move_is_lost_when_the_page_or_a_sliders_range_changes(visit):
    visitor = visit("/confusion?kappa0=0.05&kappa1=4").open_page("Explore")
    assert visitor.press("kappa0").query["kappa0"] == "0.1"
    assert [visitor.press("kappa1").query["kappa1"] for _ in range(2)] == ["5", "10"]
    visitor.page.get_by_role("combobox", name="Data set").fill("digits")
    visitor.click("digits", "option")
    assert visitor.press("n_neighbors").query["n_neighbors"] == "6"


def test_every_page_keeps_the_setting_and_so_does_a_copied_link(visit, built_in):
    visitor = visit("/?data=digits&rows=test").press("kappa1").press("alpha")
    scores = visitor.scores
    assert "Not strictly zero-shot" in visitor.text
    for title in [*PAGES.values(), "Learn"]:
        assert visitor.open_page(title).errors == []
        assert visitor.scores in (scores, []), title
    assert visit(visitor.open_page("Confusion").page.url).scores == scores
    opening = Explorer(built_in("digits")).validate(opening_params("digits"))
    assert visitor.click("Validation", "radio").click("Reset").scores == as_shown(opening)


def test_the_main_chart_fits_a_projector_and_a_phone(visit):
    visitor = visit()
    for title in ("Explore", "Confusion", "Meta-classes", "Prior correction", "Learn"):
        visitor.page.set_viewport_size({"width": 1280, "height": 720})
        box = visitor.settle().open_page(title).chart.bounding_box()
        assert box["y"] + box["height"] <= 720, title
        visitor.page.set_viewport_size({"width": 420, "height": 800})
        narrow = visitor.settle().chart.bounding_box()
        assert 300 < narrow["width"] <= 420, title
