"""The photo behind a point, a cell, an explanation and a meta-class."""

import pytest

from benchmarks.driver import place_of
from bzsl_app.figures.confusion import matrix_order
from bzsl_core import Explorer, Params, load_dataset
from bzsl_core.inspection import typical_rows
from tests.stand_in import use_stand_in, write_colours, write_photos

pytestmark = pytest.mark.browser


def photos_in(locator):
    return locator.locator("img").evaluate_all("images => images.map((image) => image.alt)")


def tooltip_at(visitor, x, y):
    visitor.chart.hover(position=place_of(visitor.chart, x, y))
    tooltip = visitor.page.locator(".bzsl-tooltip:visible")
    assert tooltip.locator("img").get_attribute("src").startswith("data:image/jpeg")
    return tooltip.inner_text()


def test_points_cells_and_meta_classes_show_their_photos(
    own_server, monkeypatch, tmp_path, cache_dir
):
    encoder, folder = use_stand_in(monkeypatch, tmp_path).folders["photo"], tmp_path / "photos"
    write_photos(folder, each=10)
    write_colours(folder)
    data = load_dataset(folder, encoder=str(encoder))  # The server finds the features cached.
    server = own_server(folder, "--encoder", encoder, env={"BZSL_CACHE_DIR": str(cache_dir)})
    explorer, name_of = Explorer(data), data.examples.text

    visitor = server.visit("/meta-classes?class=cyan&rows=test")
    record = explorer.meta_class(Params(), "cyan", rows="test")
    contours = record.contours
    classes = dict.fromkeys([contours.target, record.rival_classes[0], *contours.members])
    galleries = visitor.page.locator(".bzsl-gallery").all()
    assert list(map(photos_in, galleries)) == [
        list(map(name_of, typical_rows(data, c, 3))) for c in classes
    ]
    points = visitor.chart.evaluate("plot => plot.data.findLast(({ name }) => name === 'cyan')")
    shown = tooltip_at(visitor, points["x"][0], points["y"][0])
    assert shown in map(name_of, data.test_rows[data.test_labels == contours.target])
    visitor.page.mouse.down()
    visitor.page.mouse.up()
    visitor.page.wait_for_url("**example=*")
    assert photos_in(visitor.settle().page.locator(".bzsl-example").last) == [shown]

    confusion = explorer.confusion()
    true, predicted = confusion.cells[["true", "predicted"]].iloc[0].tolist()
    in_cell = list(map(name_of, confusion.positions[confusion.in_cell(true, predicted)]))
    visitor.go(f"/confusion?rows=test&confusion=matrix&test_cell={true}-{predicted}")
    assert photos_in(visitor.page.locator(".bzsl-gallery")) == in_cell
    order = matrix_order(confusion)
    assert tooltip_at(visitor, order.index(predicted), order.index(true)) == in_cell[0]
