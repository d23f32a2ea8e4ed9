"""The Tune and Compare pages and their figures, without a browser."""

import json
import shlex
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bzsl_app import figures
from bzsl_app.hosting.host import Host
from bzsl_app.views.compare.kept import KEPT_COMPARISON, KeptComparison
from bzsl_app.views.gains import gain_text
from bzsl_app.widgets.text import literal
from bzsl_core import Explorer, Params, load_dataset
from bzsl_core.inspection import HeatMap
from bzsl_core.io import Request
from bzsl_core.selection import Method
from tests.app.pages import charts_of, scores_of, sliders_in, visit
from tests.samples import as_tables, toy, write_tables

DATA = toy(sizes=(12,) * 5, unseen=2)
QUICK = ["flat", "v1"]
LANDSCAPE = Explorer.landscape


@pytest.fixture
def folder(tmp_path):
    return write_tables(tmp_path / "data", *as_tables(DATA))


@pytest.fixture
def host(folder):
    return Host(Request((folder,)), True)


def press(app, label):
    return next(each for each in app.button if each.label.startswith(label)).click().run()


def press_key(app, label):
    return next(each for each in app.button if each.label.startswith(label)).key


def finish(app, label, kind):
    """Starts a job, and draws the page again once it has ended."""
    assert press(app, label).session_state["session"].jobs.latest(kind).ended.wait(300)
    assert not app.run().exception
    assert not app.error
    return app


def trace(figure, name):
    return next(each for each in figure.data if (each.name or "").startswith(name))


@pytest.mark.parametrize("splits", [None, pytest.param(2, marks=pytest.mark.slow)])
def test_a_comparison_is_kept_whole_and_drawn_from_its_table(splits):
    comparison = Explorer(DATA).compare(QUICK, splits=splits)
    run = KeptComparison("auto", {"models": QUICK}, comparison)
    kept = KEPT_COMPARISON.from_json(
        json.loads(json.dumps(KEPT_COMPARISON.to_json(run)))
    ).comparison
    pd.testing.assert_frame_equal(kept.to_frame("v1"), comparison.to_frame("v1"))
    assert (kept.provenance, kept.rows[1].params) == (
        comparison.provenance,
        run.comparison.rows[1].params,
    )

    table, figure = kept.to_frame(), figures.comparison(kept)
    assert [label.text for label in figure.layout.annotations] == list(table["Model"])
    gain = trace(figure, "Gain over UBZSL, no meta-classes")
    assert gain.x[0] - gain.error_x.arrayminus[0] == pytest.approx(table["H gain low"][1])
    if splits:
        assert sorted(trace(figure, "One split").x) == sorted(kept.by_split()["H"])
    assert figures.comparison(replace(kept, n_models=9)).layout.title.text == "Stopped early"


@pytest.mark.parametrize(
    ("file", "ties", "seen", "conditions"),
    [
        ("kept_comparison.json", "closest", [65, 60], "PCA = 3. Test scores"),
        ("kept_comparison_v2.json", "order", [55, 60], "PCA = auto, Tie rule = order. Dimensions"),
    ],
)
def test_a_released_comparison_opens_with_its_scores_and_tie_rule(file, ties, seen, conditions):
    path = Path(__file__).parents[1] / "released" / file
    run = KEPT_COMPARISON.from_json(json.loads(path.read_text(encoding="utf-8")))
    kept = run.comparison
    assert list(kept.to_frame()["S"]) == seen
    assert conditions in kept.provenance
    assert run.keywords["ties"] == kept.rows[0].params.ties == ties
    assert Explorer(DATA, run.n_components).evaluate(kept.rows[0].params) == kept.rows[0].result


@pytest.mark.parametrize(
    ("gain", "interval", "words"),
    [
        (3.0, (0.5, 5.0), "by +3.0 (95% paired interval: 0.5 to 5.0). The gain is real"),
        (-3.0, (-5.0, -0.5), "The loss is real"),
        (3.0, (0.0, 5.0), "may be the luck"),
        (0.0, (0.0, 0.0), "does not change"),
        (3.0, (np.nan, np.nan), "one group give no interval"),
        (np.nan, (np.nan, np.nan), "no H"),
    ],
)
def test_a_difference_is_judged_in_words(gain, interval, words):
    assert words in gain_text(gain, interval)


def test_the_searchs_figure_stars_its_choice():
    search = Explorer(DATA).tune(Params(ablation="v1"))
    figure = figures.search(search)
    assert list(trace(figure, "Trial").y) == [trial.result.harmonic for trial in search.trials]
    assert search.trials[trace(figure, "Choice").x[0] - 1] is search.best
    assert "stopped" in figures.search(replace(search, finished=False)).layout.xaxis.title.text


def test_the_sliders_ring_leaves_the_star_in_sight():
    record = HeatMap("alpha", (0, 1), "beta", (0, 1), np.ones((2, 2)), Params(alpha=1))
    _, ring, star = figures.heat_map(record).data
    assert (ring.x, ring.y) == (star.x, star.y) == ((1,), (0,))
    assert ring.marker.symbol == "circle-open"
    assert ring.marker.size > star.marker.size + 2 * ring.marker.line.width


@pytest.mark.slow
def test_compare_opens_with_the_sliders_beside_the_defaults(host, folder):
    app = visit(host, "compare", rows="test", kappa1="0.1")
    defaults = Explorer(load_dataset(folder)).evaluate().harmonic
    assert list(app.table[0].value["H"]) == [f"{defaults:.1f}", scores_of(app)[2]]
    assert charts_of(app)["gains"]["traces"]
    assert any(text.value.startswith("**From Defaults to Sliders:** H ") for text in app.markdown)


@pytest.fixture
def hold(monkeypatch):
    """Makes a method of Explorer wait, once it is half done, until its job is stopped."""

    def hold(method):
        original, is_waiting = getattr(Explorer, method), threading.Event()

        def held(self, *arguments, progress, **keywords):
            def wait(share):
                while share >= 0.5:
                    is_waiting.set()
                    progress(share)
                    time.sleep(0.02)

            return original(self, *arguments, progress=wait, **keywords)

        monkeypatch.setattr(Explorer, method, held)
        return is_waiting

    return hold


def labels(widgets):
    return [each.label for each in widgets]


@pytest.mark.slow
def test_a_stopped_rerun_leaves_the_finished_table_in_sight(host, hold):
    link = {"compare": "splits", "split_models": "v1/eszsl", "splits": "2"}
    app = finish(visit(host, "compare", **link), "Redraw", "splits")
    finished, is_waiting = app.table[0].value, hold("compare")
    press(app, "Redraw")
    assert is_waiting.wait(120)
    assert app.run().table[-1].value.equals(finished)
    assert finish(app, "Stop", "splits").table[0].value.equals(finished)
    next(each for each in app.toggle if "was stopped" in each.label).set_value(True).run()
    assert any("Stopped early" in text.value for text in app.markdown)


@pytest.mark.slow
def test_the_landscape_gives_way_to_a_search(host, hold):
    is_waiting = hold("landscape")
    app = visit(host, "tune", ablation="v1")
    assert is_waiting.wait(120)
    app.query_params["tune"] = "search"
    assert finish(app.run(), "Search on", "tune").table
    assert app.session_state["session"].jobs.latest("landscape").stopped


@pytest.mark.slow
def test_a_search_can_be_stopped_after_its_switches_are_changed(host, hold):
    is_waiting = hold("tune")
    app = press(visit(host, "tune", tune="search", extended="1"), "Search on")
    assert is_waiting.wait(120)
    app.toggle(key="link-extended").set_value(False).run()
    assert any("other switches" in text.value for text in app.caption)
    assert "Stop" not in labels(finish(app, "Stop", "tune").button)


@pytest.mark.slow
def test_a_choice_that_is_already_on_the_sliders_is_measured_from_the_defaults(host, folder):
    explorer = Explorer(load_dataset(folder))
    choice = explorer.tune(Params(ablation="v1")).params
    app = visit(
        host, "tune", tune="search", rows="test", ablation="v1", n_neighbors=str(choice.n_neighbors)
    )
    gain = explorer.evaluate(choice).harmonic - explorer.evaluate().harmonic
    assert gain != 0
    shown = app.table[0].value["Gain over the defaults"][2]
    assert shown.startswith(f"{gain:.1f}".replace("-", "−"))


@pytest.mark.slow
def test_logistic_regression_is_a_pill_that_starts_off(host):
    app = visit(host, "compare", compare="models", rows="test")
    assert "logistic" not in app.session_state["link-models"]
    app = visit(host, "compare", compare="models", rows="test", models="logistic")
    table = finish(app, "Tune and compare", "compare").table[0].value
    assert table["Model"][0].startswith("Logistic regression")


@pytest.mark.slow
def test_a_compared_model_goes_on_the_sliders(host):
    app = visit(host, "compare", compare="models", models="flat/v1/eszsl", rows="test")
    table = finish(app, "Tune and compare", "compare").table[0].value
    assert len(table) == 3
    assert app.selectbox[-1].options[-1] != "ESZSL"
    assert table["H"][0].startswith(scores_of(press(app, "Apply to"))[2])


@pytest.mark.slow
def test_validation_shows_no_score_of_the_test_rows(tmp_path):
    """Whatever is shown must be the same on data whose test rows are noise."""
    features = DATA.features.copy()
    features[DATA.test_rows] = np.random.default_rng(0).normal(size=DATA.X_test.shape)

    def shown(data, name):
        (tmp_path / name).mkdir()
        host = Host(Request((write_tables(tmp_path / name / "data", *as_tables(data)),)), True)
        link = {"rows": "validation", "ablation": "v1", "seen_only": "0"}
        link |= {"models": "v1", "split_models": "v1", "splits": "2"}
        apps = [visit(host, "compare", compare=tab, **link) for tab in ("pins", "shots")]
        for page, tab, label, kind in (
            ("tune", "search", "Search on", "tune"),
            ("compare", "models", "Tune and compare", "compare"),
            ("compare", "splits", "Redraw", "splits"),
        ):
            apps.append(finish(visit(host, page, **{page: tab}, **link), label, kind))
        assert all(app.table or charts_of(app) for app in apps)
        return [
            [table.value.to_csv() for table in app.table]
            + [text.value for text in (*app.markdown, *app.caption)]
            + [chart["csv"] for chart in charts_of(app).values()]
            for app in apps
        ]

    assert shown(DATA, "clean") == shown(replace(DATA, features=features), "noisy")


@pytest.mark.slow
def test_the_extended_search_stays_when_its_choice_is_applied(host, folder):
    app = visit(host, "tune", tune="search", extended="1", transductive="1", rows="test")
    before = finish(app, "Search on", "tune").table[0].value
    choice = before["Choice"][2]
    search = Explorer(load_dataset(folder)).stored_search(extended=True, transductive=True)
    assert any("[Transductive]" in text.value for text in app.markdown)
    press(app, "Apply to")
    assert app.session_state["session"].setting().params == search.params
    assert choice.startswith(scores_of(app)[2])
    after = press(app, "Apply to").table[0].value  # A second press forgets nothing.
    assert list(after["Start"]) == list(before["Sliders"]) != list(after["Choice"])
    assert list(after["Gain over your start"]) == list(before["Gain over the sliders"])


@pytest.mark.slow
def test_export_gives_the_comparison_with_the_server_s_own_method(
    host, tmp_path, monkeypatch, bzsl
):
    monkeypatch.chdir(tmp_path)
    source = "from bzsl_core.selection.baselines import DirectAttributePrediction as mine"
    Path("own.py").write_text(source)
    host.methods = {"mine": Method.of("mine", f"{tmp_path / 'own.py'}:mine")}
    app = visit(host, "compare", compare="models", models="v1/mine/own.py:other", rows="test")
    shown = finish(app, "Tune and compare", "compare").table[0].value
    assert not sliders_in(app)
    app.session_state["export"] = True
    python, command, latex = (each.value for each in app.run().code)
    assert "params" not in python
    exec(python.replace(".show()", ""), names := {})
    table = names["compare"].to_frame()
    assert list(table["Name"]) == ["v1", "mine", "mine-stacking"]
    assert [cell.split()[0] for cell in shown["S"]] == [f"{score:.1f}" for score in table["S"]]
    assert bzsl(*shlex.split(command)[1:], "--format=latex") == latex.strip() + "\n"


@pytest.mark.slow
def test_an_error_goes_once_the_choice_that_caused_it_has_changed(host):
    app = press(visit(host, "compare", compare="models", models="/"), "Tune and compare")
    assert app.session_state["session"].jobs.latest("compare").ended.wait(60)
    assert "nothing to compare" in app.run().error[0].value
    assert not app.toggle(key="link-with_transductive").set_value(True).run().error


@pytest.mark.slow
def test_a_second_click_removes_no_second_pin_and_a_removal_can_be_undone(host):
    app = visit(host, "compare", pins=json.dumps([{"s": "1"}, {"s": "5"}]))
    session, key = app.session_state["session"], press_key(app, "Remove Pin 1")
    assert key != press_key(press(app, "Remove Pin 1"), "Remove Pin 1")
    assert [pin.params.s for pin in session.pins()] == [5]
    press(app, "Undo the removal")
    assert [pin.params.s for pin in session.pins()] == [1, 5]


@pytest.mark.slow
def test_pins_carry_the_marks_of_their_provenance():
    app = visit(Host(Request(("intents",)), True), "compare", alpha="1")
    marks = ["Pretrained encoder", r"Not strictly zero\-shot\, Pretrained encoder"]
    assert list(app.table[0].value["Marks"]) == marks


@pytest.mark.slow
def test_the_search_shows_one_validation_score_with_its_spread(host, folder):
    explorer = Explorer(load_dataset(folder))
    search = explorer.tune(Params(ablation="v1"))
    app = visit(host, "tune", tune="search", ablation="v1")
    harmonic = f"{explorer.validate(search.params).harmonic:.1f}"
    assert any(f"H {harmonic} on validation" in text.value for text in app.markdown)
    assert app.table[0].value["Choice"][2].startswith(harmonic)
    assert any(literal(search.steadiness) in text.value for text in app.caption)

    app = finish(app.toggle(key="link-unseen_only").set_value(True).run(), "Search on", "tune")
    choice = explorer.stored_search(Params(ablation="v1"), unseen_only=True).params
    accuracy = f"{explorer.unseen_only(choice, 'validation'):.1f}"
    assert any(f"unseen-only accuracy {accuracy} on" in text.value for text in app.markdown)
    assert app.table[0].value["Choice"].iloc[-1] == accuracy


def test_the_outline_goes_round_the_cells_that_cannot_be_told_from_the_best():
    record = Explorer(toy(sizes=(40,) * 5, unseen=2)).heat_map(Params(), "kappa1", "s")
    alike = record.like_best("S")
    assert 0 < alike.mean() < 1
    outline = figures.heat_map(record, score="S").data[-1]
    edges = np.reshape([outline.x, outline.y], (2, -1, 3))[..., :2].astype(float)
    upright = edges[:, edges[0, :, 0] == edges[0, :, 1]].mean(axis=2)
    for (row, column), is_inside in np.ndenumerate(alike):  # A ray from inside crosses it oddly.
        assert ((upright[1] == row) & (upright[0] < column)).sum() % 2 == is_inside


@pytest.mark.slow
def test_tune_opens_on_the_landscape_which_can_be_stopped_and_goes_on(
    host, folder, hold, monkeypatch
):
    is_waiting = hold("landscape")
    app = visit(host, "tune", s="7", rows="test")
    assert is_waiting.wait(120)
    assert "importance" in charts_of(app.run())
    assert any("Stopped early" in text.value for text in finish(app, "Stop", "landscape").markdown)
    monkeypatch.setattr(Explorer, "landscape", LANDSCAPE)
    charts = charts_of(finish(app, "Go on", "landscape"))

    explorer = Explorer(load_dataset(folder))
    landscape = explorer.stored_landscape()
    assert charts["importance"]["description"] == landscape.findings
    assert charts["importance"]["traces"][0]["x"] == list(landscape.importance()["alone"])
    strongest = landscape.interactions().iloc[0, :2]
    expected = explorer.heat_map(Params(s=7), *strongest).harmonic
    np.testing.assert_allclose(charts["heat-map"]["traces"][0]["z"], expected)
    assert "α × β" in app.selectbox(key="link-pair").options
    corrected = charts_of(visit(host, "tune", pair="alpha,beta", score="U"))["heat-map"]
    assert "Not strictly zero-shot" in corrected["provenance"]
    assert corrected["description"].startswith("Validation U over α and β")

    _, frontier, *paths, ring = charts_of(visit(host, "tune", tune="trade", s="7"))["trade"][
        "traces"
    ]
    now = explorer.validate(Params(s=7))
    assert frontier["x"] == list(landscape.frontier()["U"])
    assert (ring["x"], ring["y"]) == ([now.unseen], [now.seen])
    assert [now.unseen in path["x"] for path in paths] == [True] * 5
