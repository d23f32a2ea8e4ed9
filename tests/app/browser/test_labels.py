"""The meta-class figure's labels, measured as a browser really sets them."""

from itertools import combinations

import numpy as np
import pytest
from plotly.offline import get_plotlyjs

from bzsl_app.figures.meta_class import meta_class_chart
from bzsl_core import Explorer, Params

pytestmark = [pytest.mark.browser, pytest.mark.slow]

_BOXES = """async ([[, ...parts], width]) => {
    const [layout, annotations, ...data] = parts.map((part) => JSON.parse(part));
    Object.assign(layout, { annotations, width, font: { family: "Arial" } });
    await Plotly.newPlot("plot", data, layout);
    return [...document.querySelectorAll(".annotation-text")]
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
        boxes = page.evaluate(_BOXES, [chart.parts(), 340])
        assert len(boxes) >= 5
        assert all(0 <= box["left"] < box["right"] <= 340 for box in boxes)
        for a, b in combinations(boxes, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) <= 0, (a["text"], b["text"])
