"""Texts, from an upload to a new class, with a real encoder."""

import csv
import os
import re

import pytest
from playwright.sync_api import expect

from bzsl_core.encoders import SUGGESTED, is_downloaded
from tests.stand_in import TOPICS

pytestmark = [pytest.mark.browser, pytest.mark.slow]

PATIENT = {"timeout": 300_000}


@pytest.fixture
def server_with(own_server, cache_dir):
    """A shared server, which downloads nothing, with this test's cache of encoded examples."""

    def start(kind):
        if not is_downloaded(SUGGESTED[kind][0]):
            pytest.skip(f"{SUGGESTED[kind][0]} has not been downloaded")
        return own_server("animals", hosted=True, env={"BZSL_CACHE_DIR": os.fspath(cache_dir)})

    return start


def test_encoding_texts_is_found_after_a_reload_stops_and_takes_a_new_class(server_with, tmp_path):
    def write(each):
        with (tmp_path / "questions.csv").open("w", newline="") as file:
            rows = [(name, f"about my {name} no. {n}") for name in TOPICS for n in range(each)]
            csv.writer(file).writerows([("class", "text"), *rows])
        return tmp_path / "questions.csv"

    visitor = server_with("text").visit("/data?data_tab=open").upload(write(20_000))
    main = visitor.page.get_by_test_id("stMain")
    main.get_by_role("button", name="Open the files").click()
    expect(main.get_by_text(re.compile(r"about \d.* left"))).to_be_visible(**PATIENT)
    visitor.page.reload()
    main.get_by_role("button", name="Stop").click()
    expect(main.get_by_text("What has been encoded is kept")).to_be_visible(**PATIENT)
    assert visitor.settle().query["data"] == "animals"

    visitor.upload(write(8)).click("Open the files")
    expect(main.get_by_text("may have met the unseen classes")).to_have_count(1, **PATIENT)
    visitor.settle().click("Attributes", "tab").click("Add a class")
    visitor.type("Name of the new class", "<b>refund</b>").tick("Add it to the data set")
    visitor.type("Descriptions, one a line (optional)", "I want my money back").click(
        "Add the class"
    )
    visitor.page.wait_for_url(re.compile("new_classes"), **PATIENT)
    visitor.settle().open_page("Data").click("Attributes", "tab")
    expect(main.get_by_role("button", name="<b>refund</b>")).to_be_visible(**PATIENT)
    assert "<b>refund</b>" in visitor.settle().click("Split and scaling", "tab").unseen_classes
