"""No choice is lost without a word: across data sets, Apply, refusals, reloads and restarts."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from bzsl_core import Explorer, load_dataset
from tests.app.browser.visitor import as_shown
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.browser

UPLOAD = "samples.csv + attributes.csv"


def write(folder, samples, attributes, **options):
    write_tables(folder, samples, attributes, **options)
    return folder / "samples.csv", folder / "attributes.csv"


@pytest.fixture
def files(tmp_path):
    """With no split, so that the seed chooses the unseen classes."""
    samples, attributes = as_tables(toy())
    return write(tmp_path / "data", samples.drop(columns="split"), attributes.drop(columns="role"))


def opening(visit, files):
    return visit("/data?data_tab=open").upload(*files).click("Open the files")


def choose_unseen(visitor, *names):
    visitor.click("Split and scaling", "tab").click("Clear all")
    for name in names:
        visitor.page.get_by_test_id("stMultiSelect").locator("input").fill(name)
        visitor.page.get_by_role("option", name=name, exact=True).click()
    visitor.page.keyboard.press("Escape")
    return visitor.click("Apply")


def test_an_upload_keeps_its_choices_across_data_sets_and_a_restart(own_server, files):
    server = own_server("letters")
    visitor = choose_unseen(opening(server.visit, files), "kind a", "kind b")
    visitor.open_page("Compare").press("s").click("Pin this setting").open_page("Confusion")
    query, scores = visitor.query, visitor.scores
    assert json.loads(query["unseen"]) == ["kind a", "kind b"]
    assert visitor.choose("Data set", "letters").scores != scores
    assert "pins" not in visitor.query
    assert (visitor.choose("Data set", UPLOAD).scores, visitor.query) == (scores, query)

    visitor.choose("Data set", "letters")
    server.restart()
    visitor.go("/confusion").choose("Data set", UPLOAD)
    del query["data_tab"]  # An open tab belongs to no data set.
    assert (visitor.scores, visitor.query) == (scores, query)

    visitor.open_page("Data").click("Kept work", "tab")
    row = visitor.page.locator("[class*=st-key-kept-]").filter(has_text=UPLOAD)
    row.get_by_role("button", name="Delete").click()
    visitor.click("Delete for good")
    assert (visitor.query["data"], list(server.kept.rglob("*.csv"))) == ("letters", [])
    assert UPLOAD not in visitor.options("Data set")


def test_apply_changes_only_what_was_changed_in_the_form(visit, files):
    visitor = opening(visit, files).open_page("Compare").click("Pin this setting")
    visitor.click("Test", "radio").open_page("Data").click("Split and scaling", "tab")
    query, unseen, data = visitor.query, visitor.unseen_classes, load_dataset(files)
    assert (query["rows"], "pins" in query) == ("test", True)
    assert unseen == [
        name for name, seen in zip(data.class_names, data.seen, strict=True) if not seen
    ]
    assert visitor.click("Apply").query == query

    assert (load_dataset(files, seed=1).seen != data.seen).any()
    visitor.type("Seed, for what the file leaves open", 1).click("Apply")
    assert (visitor.query["seed"], visitor.unseen_classes) == ("1", unseen)


def test_a_refused_upload_of_the_open_files_leaves_them_open(visit, tmp_path):
    samples, attributes = as_tables(toy())
    samples.loc[0, "f0"] = np.nan
    files = write(tmp_path / "gap", samples, attributes)
    visitor = visit("/data?data_tab=open").upload(*files).click("Open the files")
    assert "“Fill gaps with means” below" in visitor.errors[0]
    assert "--" not in visitor.errors[0]
    visitor.tick("Fill gaps").click("Open the files").click("Open your own", "tab")
    visitor.upload(*reversed(files)).tick("Fill gaps").click("Open the files")
    assert len(visitor.errors) == 1
    visitor.click("Discard").open_page("Confusion").reload()
    assert visitor.scores == as_shown(Explorer(load_dataset(files, fill_gaps=True)).validate())


def test_the_preview_sets_the_encoding_and_a_columns_role(visit, tmp_path):
    tables = (table.replace("kind g", "кошка") for table in as_tables(toy()))
    files = write(tmp_path / "cyrillic", *tables, encoding="cp1251")
    visitor = visit("/data?data_tab=open").upload(*files).choose("Text encoding", "cp1251")
    assert visitor.page.get_by_role("combobox", name="Role of samples.csv:f4").count() == 0
    visitor.type("Find a column by name", "f4").choose("Role of samples.csv:f4", "ignored")
    assert "4 features" in visitor.click("Open the files").text
    assert "кошка" in visitor.click("Split and scaling", "tab").unseen_classes
    data = load_dataset(files, encoding="cp1251", roles={"f4": "ignored"})
    assert visitor.open_page("Confusion").scores == as_shown(Explorer(data).validate())


def test_a_reload_finds_the_running_search(visit):
    visitor = visit("/tune?data=letters&tune=search&prototypes=1&search_pca=1")
    stop = visitor.page.get_by_test_id("stMain").get_by_role("button", name="Stop")
    visitor.page.get_by_role("button", name="Search on validation").click()
    expect(stop).to_be_visible(timeout=60_000)
    visitor.page.reload()
    expect(visitor.page.get_by_text(re.compile(r"The search: \d+%"))).to_be_visible(timeout=60_000)
    stop.click()
    expect(stop).to_be_hidden(timeout=60_000)


def test_the_blue_whale_offers_back_the_setting_that_it_replaces(visit):
    visitor = visit("/?data=animals").press("s")
    mine = visitor.query["s"]
    visitor.choose("Data set", "letters").click("See the blue whale")
    assert (visitor.query["data"], visitor.query["s"] == mine) == ("animals", False)
    assert visitor.reload().click("Bring mine back").query["s"] == mine


def test_visitors_of_a_shared_server_keep_their_work_to_themselves(own_server, files):
    server = own_server("animals", "--quota=1", hosted=True)
    owner = opening(server.visit, files).open_page("Confusion").press("s")
    scores = owner.scores
    assert owner.reload().scores == scores
    [cookie] = [each for each in owner.page.context.cookies() if each["name"] == "bzsl_visitor"]
    assert cookie["httpOnly"]
    assert cookie["value"] not in owner.page.url + owner.page.content()

    other = server.visit(owner.page.url)
    assert (other.scores, "Upload the same files" in other.text) == ([], True)
    assert UPLOAD not in other.options("Data set")
    assert "Nothing is kept yet" in other.go("/data?data_tab=kept").text
    assert "Open the path" not in other.click("Open your own", "tab").text
    for name in ("a.zip", "b.zip"):
        (files[0].parent / name).write_bytes(name.encode() * 140_000)
        other.upload(files[0].parent / name)
    assert "1 MB for each visitor" in other.errors[0]
    assert "does not offer" in other.go(f"/data?data={files[0].parent}").errors[0]
    assert owner.reload().scores == scores


def test_an_open_tab_works_on_after_a_restart_and_a_double_click_counts_once(own_server):
    server = own_server("animals")
    visitor = server.visit("/confusion")
    before = visitor.query["s"]
    with visitor.awaiting_run():
        server.restart()
    assert visitor.download("CSV").stat().st_size > 0
    assert visitor.press("s").query["s"] != before

    visitor.open_page("Compare").click("Pin this setting").press("s").click("Pin this setting")
    visitor.page.get_by_role("button", name="Remove").first.hover()
    for count in (1, 2):  # The second comes after the page is redrawn.
        visitor.page.mouse.down(click_count=count)
        visitor.page.mouse.up(click_count=count)
        visitor.settle()
    assert len(json.loads(visitor.query["pins"])) == 1


def test_two_servers_add_to_one_store_and_a_kill_loses_nothing(own_server):
    first = own_server("animals")
    second = own_server("animals", env={"BZSL_DATA_DIR": str(first.kept)})
    one, other = (server.visit("/compare") for server in (first, second))
    one.press("s").click("Pin this setting")
    other.press("kappa1").click("Pin this setting")
    one.press("s").click("Pin this setting")
    first.process.kill()
    assert len(json.loads(other.go("/compare").query["pins"])) == 3
    one.page.close()
    one.faults.clear()  # It has lost its server.


def test_uploads_leave_the_servers_memory_once_they_are_kept(shared, files):
    visitor = shared("letters").visit("/data?data_tab=open").upload(*files)
    statistics = visitor.page.request.get(f"{visitor.server}/_stcore/metrics").text()
    assert "cache_memory_bytes" in statistics
    assert not re.search(r"UploadedFileManager.* [1-9]", statistics)
