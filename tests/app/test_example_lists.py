"""Which examples and cells the Meta-classes and Confusion pages list, and what they call them."""

import json

import pytest

from bzsl_app.hosting.host import Host
from bzsl_core.io import Request
from tests.app.pages import visit
from tests.stand_in import use_stand_in, write_colours, write_photos

pytestmark = pytest.mark.slow


@pytest.fixture
def photos(tmp_path, monkeypatch):
    use_stand_in(monkeypatch, tmp_path)
    write_colours(write_photos(tmp_path / "photos"))
    return Host(Request((tmp_path / "photos",)), True)


@pytest.fixture(scope="module")
def animals():
    return Host(Request(("animals",)), True)


def options_of(app, label):
    return next(box for box in app.selectbox if box.label == label).options[1:]


@pytest.mark.parametrize("rows", ["validation", "test"])
def test_an_unseen_classs_photos_show_only_on_the_test_rows(photos, rows):
    app = visit(photos, "meta-classes", rows=rows, **{"class": "cyan"})
    galleries = "".join(html.proto.body for html in app.get("html"))
    assert ("cyan/" in galleries) == (rows == "test")


def test_examples_are_listed_by_their_own_names_first(photos):
    options = options_of(visit(photos, "meta-classes", meta_tab="class"), "Explain one prediction")
    assert options
    assert all(option.partition(" · ")[0] in [f"{n}.png" for n in range(6)] for option in options)


def test_the_most_confused_pairs_are_errors(animals):
    cells = options_of(visit(animals, "confusion", confusion="pairs"), "Cell")
    pairs = [cell.split(" → ") for cell in cells]
    assert pairs
    assert [true for true, predicted in pairs if true == predicted] == []


def test_the_what_if_table_rounds_what_it_shows(animals):
    tables = visit(animals, "meta-classes", meta_tab="class", what_if="1").dataframe
    (editor,) = (table for table in tables if "attribute" in table.value)
    assert json.loads(editor.proto.columns)["value"]["type_config"]["format"] == "%.3g"
