"""The Prior correction page, whose numbers must all rest on the rows that it names."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from bzsl_core import Explorer, Params
from bzsl_core.calibration import CorrectionStudy, read_scores
from tests.app.browser.visitor import as_shown
from tests.samples import toy

pytestmark = pytest.mark.browser

SETTING = "data=letters&kappa0=1&kappa1=10&m_ratio=50&s=3&n_neighbors=2"
PATIENCE = 60_000  # ms


def table_of(visitor):
    """U, S, H and A by row, from the copy of the table that is there for screen readers."""
    rows = visitor.page.get_by_test_id("stDataFrame").locator("tbody tr")
    expect(rows).to_have_count(3, timeout=PATIENCE)
    for _ in range(100):  # The copy follows the table after a delay.
        cells = [row.locator("td").all_text_contents() for row in rows.all()]
        table = {name: [f"{float(x):.1f}" if x else "n/a" for x in row] for name, *row in cells}
        if table["Sliders"] == visitor.scores:
            break
        visitor.page.wait_for_timeout(50)
    return table


def with_scores(visit, path, **marks):
    data = toy(test_rows=40)
    np.savez(path, scores=Explorer(data).log_likelihood(), labels=data.test_labels, **marks)
    return visit(f"/correction?{SETTING}&scores_of=upload").upload(path)


def test_on_validation_the_table_and_the_strip_rest_on_the_same_rows(visit, built_in):
    explorer = Explorer(built_in("letters"))
    visitor = visit(f"/correction?{SETTING}&alpha=1&beta=1&rows=validation")
    table = table_of(visitor)
    expected = as_shown(explorer.validate(Params(alpha=1, beta=1)))
    assert table["Sliders"] == visitor.scores == expected
    assert table["Uncorrected"] == as_shown(explorer.validate(Params()))
    rows = pd.read_csv(visitor.download("Predictions: Sliders"))
    right = (rows["class"] == rows["corrected"]).groupby(rows["fold"]).mean()
    assert f"{100 * right.mean():.1f}" == expected[3]
    assert "acts in opposite directions" in visitor.page.locator(".bzsl-footer").text_content()
    assert "opposite directions" in visitor.page.get_by_test_id("stSidebar").inner_text()
    assert "opposite directions" not in visitor.go(f"/correction?{SETTING}&rows=test").text


def test_the_search_s_predictions_name_the_strengths_that_it_used(visit):
    visitor = visit(f"/correction?{SETTING}&rows=test&alpha=0.3&beta=-0.7")
    rows = pd.read_csv(visitor.download("Predictions: Algorithm 1"))
    used, note = set(zip(rows["alpha"], rows["beta"], strict=True)), rows["provenance"][0]
    assert (0.3, -0.7) not in used
    for alpha, beta in used:
        assert f"α = {alpha:g}, β = {beta:g}" in note
        assert f"α = {alpha:g}, β = {beta:g}" in visitor.page.locator(".bzsl-footer").text_content()
    assert "β = -0.7" not in note


def test_uploaded_scores_have_strengths_of_their_own(visit, tmp_path):
    visitor = with_scores(visit, tmp_path / "scores.npz", unseen=[6, 7, 8])
    before = visitor.query
    expect(visitor.page.get_by_text("of these scores (33% unseen)")).to_be_visible()
    visitor.press("their.alpha")
    expect(visitor.page.get_by_test_id("stMain").get_by_text("★").first).to_be_visible(
        timeout=PATIENCE
    )
    assert not visitor.page.get_by_test_id("stSidebar").get_by_role("slider").count()
    assert visitor.query["their.alpha"] == "0.1"
    visitor.click_point(10, 12)
    after = visitor.query
    changed = {key for key in after if after[key] != before.get(key)}
    assert changed == {"their.alpha", "their.beta"}
    study = CorrectionStudy.fit([read_scores(tmp_path / "scores.npz")[0]])
    expected = study.at(float(after["their.alpha"]), float(after["their.beta"])).result
    assert table_of(visitor)["Sliders"] == visitor.scores == as_shown(expected)


def test_uploaded_scores_with_no_unseen_class_ask_for_one(visit, tmp_path):
    visitor = with_scores(visit, tmp_path / "scores.npz")
    assert "Choose the unseen classes" in visitor.text
    visitor.page.get_by_test_id("stMultiSelect").get_by_role("combobox").click()
    visitor.page.get_by_role("option").last.click()
    assert "Choose the unseen classes" not in visitor.settle().text
    before = table_of(visitor)
    assert "n/a" not in before["Uncorrected"]

    (tmp_path / "scores.npz").write_text("no scores")
    visitor.go(visitor.page.url).unfold("Files of scores")
    assert visitor.upload(tmp_path / "scores.npz").errors
    assert table_of(visitor) == before  # Neither a reload nor a refused file loses anything.
