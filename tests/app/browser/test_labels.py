"""The figures' labels, measured as a browser really sets them."""

from itertools import combinations

import numpy as np
import pytest
from plotly.offline import get_plotlyjs

from bzsl_app.figures.confusion import matrix_chart, unseen_outcomes_chart
from bzsl_app.figures.curves import all_curves_chart
from bzsl_app.figures.meta_class import meta_class_chart
from bzsl_core import Explorer, Params
from tests.samples import toy

pytestmark = [pytest.mark.browser, pytest.mark.slow]

_BOXES = """async ([[, ...parts], width, selector]) => {
    const [layout, annotations, ...data] = parts.map((part) => JSON.parse(part));
    Object.assign(layout, { annotations, width, font: { family: "Arial" } });
    await Plotly.newPlot("plot", data, layout);
    return [...document.querySelectorAll(selector)]
        .map((label) => ({ ...label.getBoundingClientRect().toJSON(), text: label.textContent }));
}"""


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        opened.set_content('<body style="margin: 0"><div id="plot"></div>')
        opened.add_script_tag(content=get_plotlyjs())
        yield opened


@pytest.mark.parametrize("name", ["animals", "animals39", "birds100"])
def test_no_label_of_an_unseen_class_covers_another_on_a_phone(page, name, request):
    data = request.getfixturevalue("built_in" if name == "animals" else "real")(name)
    explorer, params = Explorer(data), Params(kappa1=10, m_ratio=50, s=3, n_neighbors=3)
    for c in np.flatnonzero(~data.seen):
        record = explorer.meta_class(params, data.class_names[c])
        chart = meta_class_chart(record, compact=bool(c % 2))
        boxes = page.evaluate(_BOXES, [chart.parts(), 340, ".annotation-text"])
        assert len(boxes) >= 5
        assert [box for box in boxes if not 0 <= box["left"] < box["right"] <= 340] == []
        for a, b in combinations(boxes, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) <= 0, (a["text"], b["text"])


def test_the_legend_of_all_sliders_is_clear_of_the_ticks(page):
    explorer = Explorer(toy())
    chart = all_curves_chart([explorer.sweep(Params(), name, [1, 2]) for name in ("s", "kappa1")])
    tick, legend = page.evaluate(_BOXES, [chart.parts(), 900, ".y2tick:last-child, .legend .bg"])
    assert tick["text"] == "100"
    assert legend["bottom"] <= tick["top"]


@pytest.mark.parametrize(("draw", "count"), [(matrix_chart, 40), (unseen_outcomes_chart, 34)])
def test_each_of_forty_classes_has_a_name_that_can_be_read(page, draw, count):
    chart = draw(Explorer(toy(unseen=34)).confusion(Params()))
    names = page.evaluate(_BOXES, [chart.parts(), 900, ".ytick > text"])
    assert len(names) == count
    assert min(name["height"] for name in names) >= 12
    assert min(np.diff(sorted(name["top"] for name in names))) >= 12
