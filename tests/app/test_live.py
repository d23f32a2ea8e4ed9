"""The server's half of the sliders: which stops it fills, for whom, and when."""

import gc
import json
from types import SimpleNamespace

import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.viewer.frames import Question, Source
from bzsl_app.widgets import class_picture, live
from bzsl_app.widgets.live import OFFERED
from bzsl_app.widgets.routes import ROUTES
from bzsl_core import Explorer, InputError, Params
from bzsl_core.io import Request
from bzsl_core.support import ByteCache
from tests.app.browser.visitor import as_shown
from tests.app.pages import components, visit
from tests.samples import as_tables, toy, write_tables


@pytest.fixture
def host(tmp_path):
    return Host(Request((write_tables(tmp_path / "data", *as_tables(toy())),)), True)


def question(display, along, stops, **moves):
    asked = {"source": display["source"], "values": display["values"] | moves}
    return Question.read(asked | {"along": along, "stops": stops, "urgency": "near"}, OFFERED)


def scores_at(display, along, stop, **moves):
    answer = question(display, along, [stop], **moves).slow_answer()
    return json.loads(answer["parts"][0])


@pytest.mark.slow
def test_a_stop_is_scored_with_the_browsers_other_values(host):
    app = visit(host, "confusion", m="9", rows="test")
    (strip,), evaluate = components(app, "scores"), Explorer(host.served.data).evaluate
    found = scores_at(strip, "s", 0.1, kappa1=0.001, alpha=1)
    assert found["texts"] == as_shown(evaluate(Params(s=0.1, kappa1=0.001, alpha=1, m=9)))
    assert ["Not strictly zero-shot", "warning"] in found["marks"]
    # m/D takes over from m, as it does when it is let go.
    assert scores_at(strip, "m_ratio", 50)["texts"] == as_shown(evaluate(Params()))


@pytest.mark.slow
def test_what_the_browser_keeps_outlasts_a_move_and_nothing_else(host):
    app = visit(host, "confusion", rows="test")
    session = app.session_state["session"]

    def source_after(name, value):
        session.move(name, value)
        return components(app.run(), "scores")[0]["source"]

    first = components(app, "scores")[0]["source"]
    assert source_after("s", 7) == first
    assert source_after("ties", "order") != first
    assert components(visit(host, "confusion", rows="test"), "scores")[0]["source"] != first
    gc.collect()
    assert first not in OFFERED


@pytest.mark.slow
def test_kept_charts_are_those_that_would_be_drawn_afresh(host, monkeypatch):
    links = [{}, {"alpha": "1"}, {"s": "10"}, {"rows": "test"}, {"pca": "2"}]

    def charts(link):
        return [chart["parts"] for chart in components(visit(host, "explore", **link), "chart")]

    kept = list(map(charts, links))
    with monkeypatch.context() as patch:
        patch.setattr(class_picture, "meta_class_chart", None)  # Nothing is left to draw.
        assert list(map(charts, links)) == kept
    monkeypatch.setattr(live, "_SENT", ByteCache(0))
    assert list(map(charts, links)) == kept


def test_only_an_offered_function_is_called():
    route = next(route for route in ROUTES if "look-up" in route.path)
    offers = {"twice": lambda value: 2 * value, "chart": Source(None, None, {})}
    OFFERED.update(offers)
    asked = [
        SimpleNamespace(path_params={"name": name}, query_params={"value": "21"})
        for name in (*offers, "other")
    ]
    assert [route.endpoint(request).body for request in asked] == [b"42", b"null", b"null"]


def test_only_offered_sources_and_stops_are_read():
    source = OFFERED["known"] = Source(None, None, {"k": (1, 2, 3), "s": (0.5, 1.0)})
    display = {"source": "known", "values": {"k": 1, "s": 1}}
    assert question(display, "k", [3.0, 99, 2, 2]) == Question(
        source, {"k": 1, "s": 1.0}, "k", [3, 2], "near"
    )
    assert question(display, "k", [2], s=1e9) is None
    assert question(display, "other", [2]) is None
    assert question(display | {"source": "unknown"}, "k", [2]) is None
    assert [Question.read(given, OFFERED) for given in (None, [], {}, 3)] == [None] * 4


def test_slow_stops_wait_for_the_hand_and_a_refused_one_has_no_parts():
    def at(values, along):
        raise InputError("Not at this value.")

    source = Source(at, lambda values, along: values["k"] < 3, {"k": (1, 2, 3)})
    asked = Question(source, {"k": 1}, "k", [3, 2], "idle")
    assert asked.quick_answer() == {"parts": [], "frames": [(2, None)]}
    assert asked.slow_answer() == {"parts": [], "frames": [(3, None)]}
    source.seconds = 5
    assert asked.quick_answer()["frames"] == []
