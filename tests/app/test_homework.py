"""Until it is handed in, a homework shows no test score and no searched setting."""

from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from bzsl_app.dashboard import PAGES
from bzsl_app.hosting.host import Host
from bzsl_app.state.link import Setting, setting_link
from bzsl_app.state.session import Session
from bzsl_app.widgets.homework import HOMEWORK_PAGES, homework_query
from bzsl_core import InputError, Params
from bzsl_core.io import Request
from tests.app.pages import charts_of, scores_of, sliders_in, visit
from tests.app.test_pages import EVERY_TAB, button, host_of
from tests.samples import toy

LINK = dict(parse_qsl(homework_query("digits", "one")))


def digits(is_local=True):
    return Host(Request(("digits",)), is_local)


def student(host, browser="a", link=LINK):
    session = Session(host, browser)
    session.follow(link)
    session.setting()
    return session


@pytest.mark.parametrize("is_local", [True, False])
def test_a_homework_stays_on_validation_and_each_browser_hands_it_in_once(is_local):
    first = student(digits(is_local), link=LINK | {"rows": "test", "s": "2"})
    assert (first.on_validation, first.handed_in()) == (True, None)
    first.hand_in()
    first.move("s", 7)
    first.hand_in()
    host = digits(is_local)
    again, other = student(host), student(host, "b")
    assert (again.in_homework, again.handed_in().params.s) == (False, 2)
    assert (other.in_homework, other.handed_in()) == (True, None)


def test_an_answer_that_was_kept_without_its_browser_still_counts():
    session = student(digits())
    session.saved.put("homework one", setting_link(Setting(Params(s=2))))
    assert session.handed_in().params.s == 2


def test_a_link_that_gives_no_setting_opens_untuned():
    session = student(digits(), link={"data": "digits", "homework": "one"})
    assert session.setting() == Setting(Params(), "auto", "defaults")


def test_no_example_opens_on_a_homework_even_by_way_of_other_data():
    session = student(digits())
    for name in (None, "digits", "animals"):
        with pytest.raises(InputError, match="handed in"):
            session.open_afresh(name)
    session.open_data("animals")
    assert (session.has_homework("digits"), session.has_homework("animals")) == (True, False)
    with pytest.raises(InputError, match="handed in"):
        session.open_afresh("digits")
    session.open_data("digits")
    session.hand_in()
    session.open_afresh("digits")
    assert session.setting().origin == "search"


@pytest.mark.slow
def test_reset_returns_to_the_untuned_setting():
    app = visit(digits(), "confusion", **LINK | {"s": "9"})
    sliders = sliders_in(button(app, "Reset").click().run())
    assert sliders == {name: getattr(Params(), name) for name in sliders}


@pytest.mark.slow
def test_the_pages_that_search_or_reach_test_rows_wait_for_the_hand_in():
    host = digits()
    for page in PAGES.keys() - HOMEWORK_PAGES:
        app = visit(host, page, **LINK)
        assert [each.label for each in app.main.button] == ["Score it on test"]
        assert not app.main.tabs
    app = visit(host, "tune", **LINK)
    assert button(button(app, "Score it on test").click().run(), "Search on validation")


@pytest.mark.slow
def test_every_open_page_is_the_same_when_the_test_rows_are_noise(tmp_path):
    data = toy()
    features = data.features.copy()
    features[data.test_rows] = np.random.default_rng(0).normal(size=data.X_test.shape)
    link = {"homework": "one", "rows": "test", "reveal": "1", "alpha": "1", "what_if": "1"}

    def shown(data, name):
        (tmp_path / name).mkdir()
        host, found = host_of(tmp_path / name / "data", data), []
        for page, tab in (each for each in EVERY_TAB if each[0] in HOMEWORK_PAGES):
            app = visit(host, page, **link | tab)
            assert not app.error
            found += [each.value.to_csv() for each in (*app.table, *app.dataframe)]
            found += [each.value for each in (*app.markdown, *app.caption)]
            found += [scores_of(app), *(chart["csv"] for chart in charts_of(app).values())]
        return found

    assert shown(data, "clean") == shown(replace(data, features=features), "noisy")


@pytest.mark.slow
@pytest.mark.parametrize("lesson", ["bias", "hierarchy"])
def test_a_lesson_on_the_homeworks_data_waits_and_no_lesson_leaves_the_homework(lesson):
    app = visit(digits(), "learn", **LINK, lesson=lesson)
    assert bool(charts_of(app)) == (lesson == "hierarchy")
    assert all(each.disabled for each in app.button if each.label.startswith("Open"))
