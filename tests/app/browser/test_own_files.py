import subprocess
import sys
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from bzsl_core import Explorer, load_dataset, load_model
from tests.app.browser.visitor import as_shown
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.browser

MARKUP, FORMULA = "![x](y) <b>z</b>", "=1+1"


@pytest.fixture
def files(tmp_path):
    names = {"kind g": MARKUP, "kind a": FORMULA}
    samples, attributes = (table.replace(names) for table in as_tables(toy()))
    attributes = attributes.rename(columns=lambda name: name.replace("trait", f"{MARKUP} :smile:"))
    write_tables(tmp_path / "data", samples, attributes)
    return tmp_path / "data" / "samples.csv", tmp_path / "data" / "attributes.csv"


@pytest.fixture
def owner(visit, files):
    return visit("/data?data_tab=open").upload(*files).click("Open the files")


def test_two_files_reach_the_contour_figure_with_names_as_text(owner):
    link = {"data": owner.query["data"], "class": MARKUP, "rows": "test"}
    page = owner.go(f"/meta-classes?{urlencode(link)}").page
    assert any(MARKUP in label for label in page.locator(".annotation-text").all_text_contents())
    assert f"{MARKUP} :smile:" in owner.text.replace("\u2060", "")
    main = page.get_by_test_id("stMain")
    assert main.locator("img").count() == 0
    assert "z" not in main.locator("b").all_text_contents()  # The scores' letters are bold.
    svg = owner.download("SVG").read_text()
    assert MARKUP in "".join(ElementTree.fromstring(svg).itertext())
    assert "settings at their defaults" in svg
    assert owner.download("PNG").read_bytes().startswith(b"\x89PNG")

    owner.open_page("Confusion").click("Class matrix", "tab")
    assert MARKUP in page.locator(".ytick").all_text_contents()
    exported = set(pd.read_csv(owner.download("CSV"))["true"])
    assert {f"'{FORMULA}", MARKUP} <= exported


def test_the_generated_python_and_the_model_match_the_page(owner, files):
    owner.open_page("Explore").click("Test", "radio").press("kappa1", "ArrowLeft").click("Export")
    code = owner.page.get_by_test_id("stCode").first.text_content()
    assert "chosen by hand on test rows" in code
    script = f"{code}\nprint(*(f'{{score:.1f}}' for score in vars(result).values()))"
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=files[0].parent, text=True
    )
    assert printed.splitlines()[-1].split() == owner.scores

    model = load_model(owner.click("Model", "tab").click("Prepare the model").download("model.npz"))
    data = load_dataset(files)
    accuracy = 100 * np.mean(model.predict(data.X_test) == data.y_test)
    assert f"{accuracy:.1f}" == owner.scores[3]


def test_a_link_on_an_upload_asks_for_it(own_server, files):
    server = own_server(hosted=True)
    owner = server.visit("/data?data_tab=open").upload(*files).click("Open the files")
    owner.open_page("Explore").press("s")
    other = server.visit(owner.page.url)
    assert (other.scores, "samples.csv" in other.page.content()) == ([], False)
    assert other.upload(*files).scores == owner.scores


def test_a_bad_upload_names_its_fault_and_loses_nothing(visit, files):
    files[0].write_text(files[0].read_text().replace("train,", f"train,{MARKUP}", 1))
    visitor = visit("/data?data=animals&data_tab=open").upload(*files).click("Open the files")
    assert f"samples.csv, row 2, column 'f0' holds '{MARKUP}" in visitor.errors[0]
    assert "animals: 19 seen" in visitor.open_page("Explore").text


def test_a_question_is_answered_and_a_file_is_replaced_in_place(visit, tmp_path):
    samples, attributes = as_tables(toy(seed=5))
    samples.loc[1, "class"] = "kind a;kind b"
    folder = write_tables(tmp_path / "data", samples, attributes)
    visitor = visit("/data?data_tab=open").upload(folder / "samples.csv", folder / "attributes.csv")
    assert "row 3, column 'class' holds several classes" in visitor.errors[0]
    assert "--" not in visitor.errors[0]
    visitor.choose("Role of several classes", "ignored").click("Open the files")
    assert "Read 135 rows" in visitor.text
    assert "Left out rows (1): samples.csv, row 3" in visitor.unfold("Read 135").text.replace(
        "\u2060", ""
    )

    write_tables(folder, samples, attributes.assign(wings=range(9, 0, -1)))
    visitor.click("Open your own", "tab").upload(folder / "attributes.csv")
    assert "and keep its unseen classes" in visitor.text
    assert "5 features and 4 attributes" in visitor.click("Open the files").text
    assert "attributes.csv (2)" not in visitor.text


def test_texts_with_no_labels_lead_to_class_names(visit, tmp_path):
    (tmp_path / "unlabelled.csv").write_text("text\nwhere is my card\nwhat is this fee\n")
    visitor = visit("/data?data_tab=open").upload(tmp_path / "unlabelled.csv")
    assert "How the encoder reads words" in visitor.text
    assert "Class names" in visitor.click("Start from class names").text
    assert (visitor.query["model_from"], visitor.errors) == ("names", [])
    names = visitor.query["names"]
    assert "unlabelled.csv" in visitor.go("/data?data=animals&data_tab=kept").text
    row = visitor.page.locator("[class*=st-key-kept-]").filter(has_text="unlabelled.csv")
    row.get_by_role("button", name="Open").click()
    assert (visitor.settle().path, visitor.query["names"]) == ("/classify", names)


def test_other_side_information(visit, built_in, tmp_path):
    built_in("animals").attributes.iloc[::-1, :6].to_csv(tmp_path / "few.csv")
    visitor = visit("/data?data=animals&data_tab=attributes").upload(tmp_path / "few.csv")
    visitor.open_page("Explore").click("Reset")
    data = load_dataset("animals", attributes=tmp_path / "few.csv")
    assert visitor.scores == as_shown(Explorer(data).validate())
