"""The manual's code runs, and its links lead somewhere."""

import re
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_page(name):
    text, names = (ROOT / "docs" / name).read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    return names


@pytest.mark.slow
def test_the_tutorial_goes_from_tables_to_a_figure_and_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_page("tutorial.md")
    assert "lemon" in names["lime"].to_frame()["source"].tolist()
    assert "lime" in Path("lime.html").read_text(encoding="utf-8")
    table = pd.read_csv("models.csv", index_col="Model")
    assert table.loc["Extended (ours)", "H"] == pytest.approx(names["result"].harmonic)
    assert names["answers"].index.tolist() == [397, 398, 399]


@pytest.mark.slow
def test_the_api_pages_example_saves_the_model_that_it_chose(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_page("api.md")
    data, expected = names["explorer"].data, names["explorer"].evaluate(names["search"].params)
    found = names["load_model"]("model.npz").score(data.X_test, data.y_test)
    assert 100 * found == pytest.approx(expected.accuracy)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
