"""The Meta-classes page: its three tabs, and steering a class."""

import json

import pytest

from bzsl_app.hosting.host import Host
from bzsl_core import Explorer
from bzsl_core.io import Request, opening_params
from tests.app.browser.visitor import as_shown
from tests.app.pages import charts_of, marks_of, scores_of, visit

PARAMS = opening_params("animals").replace(n_neighbors=2)
WHALE = {"class": "blue whale", "rows": "test", "n_neighbors": "2"}


@pytest.fixture
def host():
    return Host(Request(("animals",)), is_local=True)


def test_it_opens_on_the_map_unless_the_link_names_a_class(host):
    assert list(charts_of(visit(host, "meta-classes", rows="test"))) == ["class-map"]
    assert {"meta-class", "leads"} < set(charts_of(visit(host, "meta-classes", **WHALE)))


def test_the_diagnosis_is_the_explorers_and_is_marked(host):
    app = visit(host, "meta-classes", meta_tab="diagnosis", **WHALE)
    expected = Explorer(host.served.data).diagnose(PARAMS, "test").to_frame()
    assert app.dataframe[0].value.equals(expected)
    assert "Not strictly zero-shot" in charts_of(app)["diagnosis"]["csv"]


def test_on_validation_the_picture_is_of_a_class_that_acts_as_unseen(host):
    app = visit(host, "meta-classes", **WHALE | {"rows": "validation"})
    data, picture = host.served.data, charts_of(app)["meta-class"]
    rows = [row for trace in picture["traces"] for row in trace.get("customdata", [])]
    assert set(rows) < set(data.train_rows)
    assert "its validation rows" in str(picture["layout"]["annotations"])
    assert any("only Test has it" in caption.value for caption in app.caption)


def test_a_swap_of_a_member_is_a_what_if_in_the_link_that_can_be_undone(host):
    app, explorer = visit(host, "meta-classes", **WHALE), Explorer(host.served.data)
    next(box for box in app.selectbox if box.label == "Member 2").select("seal")
    app = rerun(app)
    members = {"blue whale": ["humpback whale", "seal"]}
    assert scores_of(app) == as_shown(explorer.with_members(members).evaluate(PARAMS))
    assert "What-if" in marks_of(app)
    assert "members of blue whale set to humpback whale, seal" in charts_of(app)["leads"]["csv"]
    link = app.session_state["session"].link
    assert json.loads(link["edits"])[0]["members"] == members["blue whale"]
    next(button for button in app.button if button.label == "Undo").click()
    assert scores_of(rerun(app)) == as_shown(explorer.evaluate(PARAMS))


def rerun(app):
    app.run()
    assert not app.exception
    return app
