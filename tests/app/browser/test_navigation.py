"""Addresses, Back and reload."""

import pytest

pytestmark = pytest.mark.browser


def test_back_undoes_a_change_of_page_in_one_press(visit):
    visitor = visit("/confusion?data=animals").press("s")
    query = visitor.query
    visitor.open_page("Tune").open_page("Data")
    assert (visitor.path, visitor.query) == ("/data", query)
    assert (visitor.back().path, visitor.query) == ("/tune", query)
    assert (visitor.back().path, visitor.query) == ("/confusion", query)
    assert visitor.back().query["s"] != query["s"]


def test_the_first_page_opens_at_its_own_path_too(visit):
    visitor = visit("/explore?data=animals&s=2")
    assert "Page not found" not in visitor.page.locator("body").inner_text()
    assert (visitor.query["data"], visitor.query["s"]) == ("animals", "2")
