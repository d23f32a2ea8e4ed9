"""What a link may claim about where its setting was chosen."""

from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.state.link import Setting
from bzsl_app.state.session import Session
from bzsl_app.state.sources import upload_name
from bzsl_core import Params
from bzsl_core.io import Request
from tests.samples import as_tables, toy, write_tables

#: Addresses that the first release wrote: `letters` as it opens, then moved and with a pin.
OPENING, MOVED = (
    dict(parse_qsl(line))
    for line in Path(__file__).with_name("links_version_1.txt").read_text().splitlines()
)


@pytest.fixture
def host(tmp_path):
    return Host(Request((write_tables(tmp_path / "toy", *as_tables(toy())),)), is_local=True)


def opened(host, link):
    session = Session(host)
    session.follow(link)
    return session


@pytest.mark.parametrize("origin", ["search", "stopped", "published", "validation", "defaults"])
def test_a_claim_holds_for_another_visitor_until_the_address_is_edited(host, origin):
    session = Session(host)
    session.apply(Setting(Params(s=7), "auto", origin))
    link = session.address()
    assert opened(host, link).setting().origin == origin
    for edit in ({"s": "1"}, {"pca": "2"}, {"normalize": "l2"}, {"data": "animals"}):
        assert opened(host, link | edit).setting().origin == "given"


def test_the_word_alone_cannot_be_edited_into_a_link(host):
    session = Session(host)
    session.move("s", 7, "validation")
    for origin in ("search", "stopped", "published", "defaults"):
        assert opened(host, session.address() | {"origin": origin}).setting().origin == "given"


def test_tuning_on_test_is_not_washed_out_by_an_edit(host):
    session = Session(host)
    session.move("s", 7, "test")
    assert opened(host, session.address() | {"s": "1"}).setting().origin == "test"


def test_links_of_the_first_release_keep_their_setting_origin_and_pins(host):
    opening = opened(host, OPENING).setting()
    assert (opening.origin, opening.params.s) == ("search", 7)
    moved = opened(host, MOVED)
    assert moved.setting() == Setting(opening.params.replace(s=2), "auto", "validation")
    assert (moved.pins(), moved.on_validation) == ([opening], True)
    assert opened(host, OPENING | {"s": "1"}).setting().origin == "given"
    assert upload_name({"a.csv": b"1", "b.csv": b"2"}) == "upload-4295f72eeb1e3507"


def test_a_pins_origin_holds_only_on_the_data_that_it_was_chosen_on(host):
    session = Session(host)
    session.pin(Setting(Params(s=7), "auto", "search"))
    session.change_data()
    assert [pin.origin for pin in session.pins()] == ["search"]
    session.change_data(normalize="l2")
    assert session.pins() == [Setting(Params(s=7), "auto", "given")]
