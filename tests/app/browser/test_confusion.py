"""The Confusion page, and the photos or texts behind its cells."""

import re

import numpy as np
import pytest

from benchmarks.driver import place_of
from bzsl_core import Explorer
from bzsl_core.io.builtin import opening_params

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "phone"])
def test_a_click_anywhere_in_a_cell_opens_that_cell(visit, built_in, device):
    confusion = Explorer(built_in("digits")).confusion(opening_params("digits"))
    order, names = np.argsort(~confusion.seen, kind="stable").tolist(), confusion.class_names
    errors = confusion.cells.query("true != predicted")
    filled = tuple(errors[["true", "predicted"]].iloc[0])
    empty = next((filled[0], c) for c in order if not len(confusion.in_cell(filled[0], c)))
    visitor = visit("/confusion?data=digits&rows=test&confusion=matrix", **device)
    press = visitor.chart.tap if device else visitor.chart.click
    for (true, predicted), offset, words in (
        (filled, -0.42, "Wrong: {} was taken for {}."),
        (empty, 0.42, "no example of {} is taken for {}."),
    ):
        column, row = order.index(predicted) + offset, order.index(true) + offset
        press(position=place_of(visitor.chart, column, row))
        visitor.page.wait_for_url(re.compile(f"test_cell={true}-{predicted}"))
        assert words.format(names[true], names[predicted]) in visitor.settle().text
        assert visitor.page.get_by_test_id("stImage").count() == ((true, predicted) == filled)


def test_every_unseen_class_has_its_name_and_numbers_that_can_be_read(visit, built_in):
    data = built_in("intents")
    bars = visit("/confusion?data=intents&rows=test").page.locator(".bzsl-plot").last
    named = bars.locator(".ytick").all_text_contents()
    assert sorted(named) == sorted(np.array(data.class_names)[~data.seen])
    heights = "all => all.map((text) => text.getBoundingClientRect().height)"
    assert min(bars.locator(".bartext").evaluate_all(heights)) >= 12
