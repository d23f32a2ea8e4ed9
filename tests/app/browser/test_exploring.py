import re

import pytest

from benchmarks.driver import await_stops, drag_to, hold
from bzsl_app.dashboard import PAGES
from bzsl_app.lessons import LESSONS
from bzsl_core import Explorer
from bzsl_core.encoders import Encoder, has_extra
from bzsl_core.inspection.sweeps import sliders_of, stops
from bzsl_core.io.builtin import BUILT_IN, opening_params
from tests.app.browser.visitor import as_shown
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.browser


def answers_in(visitor):
    return [row.split("\t") for row in visitor.page.locator(".bzsl-prose tr").all_inner_texts()]


def test_with_no_argument_real_sentences_are_answered_and_follow_a_drag(own_server, built_in):
    data, params = built_in("intents"), opening_params("intents")
    explorer = Explorer(data)
    visitor = own_server().visit(viewport={"width": 1440, "height": 900})
    assert visitor.scores == as_shown(explorer.validate(params))
    picture = visitor.page.locator(".bzsl-plot").last.get_attribute("aria-label")
    assert "ticket, built from transport traffic, transport taxi" in picture.replace("_", " ")
    assert "test rows" not in visitor.text
    assert "encoder may have met these classes" in visitor.text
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
    visitor = visit("/?data=intents&rows=validation", viewport={"width": 1440, "height": 900})
    visitor.type("Your own sentence", text).page.get_by_text("Among all 64").wait_for()
    assert answers_in(visitor)[-1] == ["play game (unseen)"]
    assert visitor.settle().pixels_to_scroll == 0


def test_the_data_page_leads_to_the_one_form_for_a_new_class(visit):
    visitor = visit("/data?data=intents&data_tab=attributes").click("Add a class")
    assert visitor.path == "/classify"
    assert "Add it to the data set" in visitor.text


def test_the_introduction_counts_the_classes_that_the_footer_counts(visit):
    visitor = visit("/?data=letters&rows=validation")
    (seen,) = re.findall(r"letters: (\d+) seen", visitor.text)
    assert int(seen) < 20
    assert f"learns {seen} seen" in visitor.text
    assert "from their attributes alone" in visitor.text
    assert "learns 20 seen" in visitor.click("Test", "radio").text


def test_the_blue_whale_offers_hand_set_sliders_back_on_data_that_has_one(visit):
    visitor = visit("/?data=animals").press("kappa1")
    moved = visitor.query["kappa1"]
    assert visitor.click("See the blue whale").query["kappa1"] != moved
    assert visitor.click("Bring mine back").query["kappa1"] == moved


def test_the_first_screen_says_what_this_is_and_holds_three_views(visit, built_in):
    visitor = visit(viewport={"width": 1440, "height": 900})
    assert visitor.scores == as_shown(
        Explorer(built_in("letters")).validate(opening_params("letters"))
    )
    for words in ("bzsl", "seen classes of letters", "right on unseen classes", "Drag any"):
        assert words in visitor.text
    assert "".join(visitor.page.locator(".bzsl-scores small").all_inner_texts()) == ""
    boxes = [plot.bounding_box() for plot in visitor.page.locator(".bzsl-plot").all()]
    assert len(boxes) == 3
    assert max(box["y"] + box["height"] for box in boxes) > 780
    assert visitor.pixels_to_scroll == 0


def test_the_charts_leave_room_for_the_notes_on_ones_own_data(own_server, tmp_path):
    samples, attributes = as_tables(toy())
    samples.loc[0, "f0"] = None
    write_tables(tmp_path / "own", samples, attributes)
    server = own_server(tmp_path / "own", "--fill-gaps", "--normalize=l2")
    for path in ("/", "/confusion"):
        visitor = server.visit(path, viewport={"width": 1440, "height": 900})
        assert "Filled 1 gaps" in visitor.text
        assert "The attributes are normalised" in visitor.text
        assert visitor.pixels_to_scroll == 0


def test_each_slider_moves_the_scores_and_the_chart(visit, built_in):
    visitor, params = visit("/?data=letters"), opening_params("letters")
    explorer = Explorer(built_in("letters"))
    assert visitor.scores == as_shown(explorer.evaluate(params))
    assert len(sliders_of(params)) == 7
    for name in sliders_of(params):
        before, values = visitor.drawn, stops(name, 20)
        params = params.replace(**{name: values[values.index(getattr(params, name)) + 1]})
        assert visitor.press(name).scores == as_shown(explorer.evaluate(params))
        assert visitor.drawn != before
        assert visitor.query["along"] == name
    assert "Not strictly zero-shot" in visitor.text
    assert visitor.click("Validation", "radio").scores == as_shown(explorer.validate(params))
    assert visitor.click("Reset").scores == as_shown(explorer.validate(opening_params("letters")))


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_page_and_lesson_then_a_copied_link(visit, name):
    visitor = visit(f"/?data={name}").press("kappa1").press("alpha")
    scores = visitor.scores
    for title in [*PAGES.values(), "Learn"]:
        tabs = visitor.open_page(title).page.get_by_role("tab")
        for tab in tabs.all_inner_texts()[1:]:
            assert visitor.click(tab, "tab").errors == []
            assert visitor.scores in (scores, [])
    assert tabs.count() == len(LESSONS) + 2
    assert visitor.open_page("Confusion").scores == scores
    assert visit(visitor.page.url).scores == scores


def test_the_blue_whale_is_one_click_away_and_explained(visit):
    visitor = visit().click("See the blue whale")
    assert "built from humpback whale, killer whale" in visitor.chart.get_attribute("aria-label")
    assert "Simulated data" in visitor.text
    rows = [line.split(",") for line in visitor.download("CSV").read_text().splitlines()]
    x, y = next(row[2:4] for row in rows if row[:2] == ["blue whale", "example"])
    assert "more nats" in visitor.click_point(float(x), float(y)).text


def test_a_cell_of_the_matrix_shows_its_digit_and_survives_a_move(visit):
    visitor = visit("/confusion?data=digits&confusion=matrix").click_point(2, 2)
    assert "Right: 2 wins" in visitor.press("kappa0", "ArrowLeft").text
    assert visitor.page.get_by_test_id("stImage").count() == 1


def test_zoom_survives_a_move_on_the_same_chart(visit):
    visitor = visit("/meta-classes?data=animals")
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


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_in_the_dashboard(visit, name):
    visitor, scene = visit(f"/learn?lesson={name}"), LESSONS[name].scene()
    expected = as_shown(
        scene.explorer.evaluate(scene.params, scene.destination()[1].get("rows", "test"))
    )
    assert visitor.click("Open in the dashboard").scores == expected
    assert ("Simulated data" in visitor.text) == scene.data.simulated


def test_tune_apply_and_click_the_heat_map(visit, built_in):
    visitor = visit("/tune?data=animals&kappa1=1000").click("Search on validation")
    visitor.page.get_by_role("button", name="Apply to the sliders").click(timeout=120_000)
    expected = Explorer(built_in("animals")).evaluate(opening_params("animals"))
    assert visitor.settle().scores == as_shown(expected)
    cells = visitor.click("All trials", "tab").page.locator("[role=gridcell][aria-colindex='3']")
    assert cells.first.text_content() == f"{opening_params('animals').m_ratio:g}"
    query = visitor.click("Heat map", "tab").click_point(2, 4).query
    assert (query["kappa1"], query["s"], query["origin"]) == ("0.01", "3", "validation")


def test_no_move_is_lost_when_the_page_or_a_sliders_range_changes(visit):
    visitor = visit("/confusion?kappa1=4").open_page("Explore")
    assert visitor.press("kappa0").query["kappa0"] == "0.1"
    assert [visitor.press("kappa1").query["kappa1"] for _ in range(2)] == ["5", "10"]
    visitor.page.get_by_role("combobox", name="Data set").fill("digits")
    visitor.click("digits", "option")
    assert visitor.press("n_neighbors").query["n_neighbors"] == "6"


def test_the_back_button_returns_to_the_earlier_view(visit):
    visitor = visit("/?data=animals")
    before = visitor.scores
    assert visitor.press("kappa1").scores != before
    visitor.page.go_back()
    assert visitor.settle().scores == before


@pytest.mark.parametrize("path", ["/", "/confusion", "/meta-classes", "/correction", "/learn"])
def test_the_main_chart_fits_a_projector_and_a_phone(visit, path):
    visitor = visit(path)
    box = visitor.chart.bounding_box()
    assert box["y"] + box["height"] <= 720
    narrow = visit(path, viewport={"width": 420, "height": 800}).chart.bounding_box()
    assert 300 < narrow["x"] + narrow["width"] <= 420
