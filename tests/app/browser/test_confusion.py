"""The Confusion page, and the photos or texts behind its cells."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.driver import place_of
from bzsl_core import Explorer
from bzsl_core.io.builtin import opening_params
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "phone"])
def test_a_click_anywhere_in_a_cell_opens_that_cell(visit, built_in, device):
    confusion = Explorer(built_in("digits")).confusion(opening_params("digits"))
    order, names = np.argsort(~confusion.seen, kind="stable").tolist(), confusion.class_names
    errors = confusion.cells.query("true != predicted")
    filled = tuple(errors[["true", "predicted"]].iloc[0])
    empty = next((filled[0], c) for c in order if not len(confusion.in_cell(filled[0], c)))
    visitor = visit("/confusion?data=digits&confusion=matrix", **device)
    press = visitor.chart.tap if device else visitor.chart.click
    for (true, predicted), offset, words in (
        (filled, -0.42, "Wrong: {} was taken for {}."),
        (empty, 0.42, "no example of {} is taken for {}."),
    ):
        column, row = order.index(predicted) + offset, order.index(true) + offset
        press(position=place_of(visitor.chart, column, row))
        visitor.page.wait_for_url(re.compile(f"test_cell={true}-{predicted}"))
        assert words.format(names[true], names[predicted]) in visitor.settle().text


@pytest.mark.parametrize("rows", ["test", "validation"])
def test_the_bars_that_are_right_are_u_and_s(visit, rows):
    visitor = visit(f"/confusion?data=digits&rows={rows}")
    written = visitor.chart.locator(".trace.bars").first.locator("text").all_text_contents()
    assert written == visitor.scores[:2]
    assert "Every class counts equally" in visitor.text
    assert f"Scored on {rows} rows" in visitor.download("CSV").read_text("utf-8-sig")


def test_on_validation_the_matrix_and_its_explanations_hold_every_fold(visit, built_in):
    explorer, params = Explorer(built_in("digits")), opening_params("digits")
    confusion = explorer.confusion(params, "validation")
    in_last_fold = confusion.folds == confusion.folds.max()
    wrong = np.flatnonzero(in_last_fold & (confusion.labels != confusion.predicted))[0]
    true, predicted = confusion.labels[wrong], confusion.predicted[wrong]
    visitor = visit(
        "/confusion?data=digits&rows=validation&confusion=matrix"
        f"&validation_cell={true}-{predicted}&example={confusion.positions[wrong]}"
    )
    table = pd.read_csv(visitor.download("CSV"))
    assert confusion.folds.max() > 0
    assert table["rows"].sum() == explorer.summary(params, "validation").n_rows
    names = [confusion.class_names[c].removesuffix(" (as unseen)") for c in (true, predicted)]
    assert "Wrong: {} was taken for {}.".format(*names) in visitor.text


def test_confused_pairs_mark_their_groups_and_the_share_lost_to_seen_classes(visit, built_in):
    data, params = built_in("digits"), opening_params("digits")
    predicted = Explorer(data).log_likelihood(params).argmax(axis=1)
    visitor = visit("/confusion?data=digits&confusion=pairs")
    table = pd.read_csv(visitor.download("CSV"), dtype={"true": str, "predicted": str})
    for side in ("true", "predicted"):
        assert (table[f"{side} group"] == "unseen").equals(table[side].isin(["3", "6"]))
    into_seen = 100 * data.seen[predicted[data.test_labels == 3]].mean()
    shown = table.loc[table["true"] == "3", "% of it into any seen class"]
    assert shown.iloc[0] == pytest.approx(into_seen)
    assert "true group" in visitor.page.locator("[role=columnheader]").all_text_contents()
    bars = visitor.click("Seen and unseen", "tab").page.locator(".bzsl-plot").nth(1)
    assert f"{into_seen:.1f}% into a seen class" in bars.get_attribute("aria-label")


def test_every_unseen_class_has_its_name_beside_its_bar(own_server, tmp_path):
    data = toy(unseen=30)
    write_tables(tmp_path / "own", *as_tables(data))
    visitor = own_server(tmp_path / "own").visit("/confusion?rows=test")
    named = visitor.page.locator(".bzsl-plot").last.locator(".ytick").all_text_contents()
    assert sorted(named) == sorted(np.array(data.class_names)[~data.seen])
