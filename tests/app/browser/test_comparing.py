"""Tune and Compare in a browser: the rows behind each number, stopping, keeping and uploads."""

import json
import re
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.shapes import Shape, simulate
from benchmarks.simulated_imagenet import write_imagenet
from bzsl_app.export.files import write_for_others
from bzsl_core import Explorer, load_dataset
from bzsl_core.io import opening_params
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.browser

PATIENCE = 180_000  # milliseconds
_IS_WHOLE = "cell => cell.scrollWidth <= cell.clientWidth && cell.scrollHeight <= cell.clientHeight"
_PIXELS = """(plot, [x, y]) => {
    const box = plot.querySelector(".nsewdrag").getBoundingClientRect();
    const share = (value, { range: [low, high] }) => (value - low) / (high - low);
    const { xaxis, yaxis } = plot.layout;
    return [box.left + box.width * share(x, xaxis), box.bottom - box.height * share(y, yaxis)];
}"""


def table(visitor, name):
    return visitor.page.locator(f".st-key-reading-{name}")


def cells(visitor, name):
    """A table's text, indexed by its first column. An interval is left out."""
    table(visitor, name).locator("td").first.wait_for(timeout=PATIENCE)
    visitor.settle()
    header, *rows = table(visitor, name).evaluate(
        "t => [...t.querySelectorAll('tr')].map(r => [...r.children].map(c => c.innerText.trim()))"
    )
    rows = [[cell.split("\n")[0].replace("−", "-") for cell in row] for row in rows]
    return pd.DataFrame(rows, columns=header).set_index(header[0])


def exported(visitor, file):
    button = visitor.page.locator(f".st-key-download-{file}-csv button").first
    if not button.is_visible():
        visitor.click("Export")
    with visitor.page.expect_download() as started:
        button.click()
    return pd.read_csv(started.value.path())


def test_two_pins_are_compared_on_every_fold_and_exported_as_numbers(visit, built_in):
    pins = json.dumps([{"kappa1": "1"}, {"kappa1": "2"}])
    visitor = visit(f"/compare?data=animals&rows=validation&kappa1=30&pins={pins}")
    visitor.choose("To", "Pin 2")
    explorer, opening = Explorer(built_in("animals")), opening_params("animals")
    settings = [opening.replace(kappa1=value) for value in (1, 2)]
    first, second = (explorer.predictions(params, "validation") for params in settings)
    assert len(first.folds) > 1
    low, high = second.change_from(first)["H"]
    assert f"{low:.1f} to {high:.1f}" in visitor.text
    shown = cells(visitor, "pins").loc["Pin 1"]
    assert shown["Unseen only"] == f"{explorer.unseen_only(settings[0], 'validation'):.1f}"
    saved = exported(visitor, "pins").set_index("Name").loc["Pin 2"]
    assert saved[["H gain low", "H gain high"]].tolist() == pytest.approx([low, high])
    assert saved["H gain"] == pytest.approx(second.result.harmonic - first.result.harmonic)


def test_a_stopped_search_says_so_and_gains_are_on_the_rows_shown(own_server):
    visitor = own_server().visit(
        "/tune?data=letters&tune=search&rows=validation&prototypes=1&search_pca=1"
    )
    visitor.click("Search on validation")
    visitor.page.get_by_text(re.compile(r"The search: [1-9]")).wait_for(timeout=PATIENCE)
    visitor.page.get_by_role("button", name="Stop", exact=True).click()
    shown, before = cells(visitor, "tuned").loc["H"], visitor.scores[2]
    assert "Stopped early" in visitor.text
    saved = exported(visitor, "tuned").set_index("Score").loc["H"]
    assert "was stopped" in saved["provenance"]
    assert "Scored on validation rows" in saved["provenance"]
    assert saved["Gain over the sliders low"] <= saved["Gain over the sliders high"]
    visitor.click("Apply to the sliders")
    assert (shown["Sliders"], shown["Choice"]) == (before, visitor.scores[2])
    assert saved["Gain over the sliders"] == pytest.approx(saved["Choice"] - saved["Sliders"])
    assert visitor.query["origin"] == "stopped"


def test_a_stopped_comparison_keeps_its_rows_under_a_mark(own_server):
    visitor = own_server().visit("/compare?data=digits&rows=test&compare=models&with_ablation=1")
    visitor.click("Tune and compare")
    table(visitor, "so-far").get_by_text("Full covariance").first.wait_for(timeout=PATIENCE)
    visitor.page.get_by_role("button", name="Stop", exact=True).click()
    rows = cells(visitor, "models")
    assert "Stopped early" in visitor.text
    provenance = exported(visitor, "models")["provenance"][0]
    assert provenance.startswith(f"Stopped early, after {len(rows)} of 14 rows")
    assert "Stopped early" in visitor.download("LaTeX").read_text(encoding="utf-8")


def test_a_comparison_with_ones_own_scores_is_legible_and_outlives_the_server(own_server, tmp_path):
    folder = write_tables(tmp_path / "data", *as_tables(toy(sizes=(12,) * 5, unseen=2)))
    server, explorer = own_server(folder), Explorer(load_dataset(folder))
    visitor = server.visit("/compare?rows=test&compare=models&models=v1/extended")
    visitor.click("Tune and compare")
    assert "covariance" in cells(visitor, "models")["Settings"]["Extended (ours)"]
    settings, main = table(visitor, "models").locator("td").last, table(visitor, "models")
    assert settings.evaluate(_IS_WHOLE)
    cell, frame = (each.bounding_box() for each in (settings, main))
    assert cell["x"] + cell["width"] <= frame["x"] + frame["width"]

    visitor.unfold("Compare your own model")
    rows = pd.read_csv(visitor.download("The test rows"))
    rows[list(explorer.data.class_names)] = explorer.log_likelihood()
    rows.sample(frac=1, random_state=0).to_csv(tmp_path / "mine.csv", index=False)
    visitor.upload(tmp_path / "mine.csv")
    before = cells(visitor, "models")
    assert before["H"]["mine (supplied)"] == f"{explorer.evaluate().harmonic:.1f}"
    assert exported(visitor, "models")["H gain low"][1:].notna().all()
    server.restart()
    pd.testing.assert_frame_equal(cells(visitor.reload(), "models"), before)


def test_the_map_follows_the_other_sliders_and_a_click_sets_them(visit, built_in):
    visitor = visit("/tune?data=digits&ablation=flat&pair=kappa0,s")
    whole = visitor.page.get_by_text(re.compile(r"^[\d,]+ settings on validation"))
    whole.wait_for(timeout=PATIENCE)
    plot = visitor.settle().page.locator(".st-key-chart-heat-map .bzsl-plot")
    visitor.press("m_ratio", "End")
    params = opening_params("digits").replace(ablation="flat", m_ratio=1000)
    record = Explorer(built_in("digits")).heat_map(params, "kappa0", "s")
    np.testing.assert_allclose(plot.evaluate("plot => plot.data[0].z"), record.harmonic)

    def click(plot, x, y):
        at = plot.evaluate(_PIXELS, [x, y])
        with visitor.awaiting_run():
            visitor.page.mouse.move(at[0] + 1, at[1])
            visitor.page.mouse.click(*at, delay=150)

    click(plot, 2, 3)
    moved = [float(visitor.query[name]) for name in ("kappa0", "s")]
    assert moved == [record.across_values[2], record.up_values[3]]
    frontier = visitor.click("U against S", "tab").chart.evaluate("plot => plot.data[1]")
    point = [frontier[axis][-1] for axis in "xy"]
    click(visitor.chart, *point)
    assert [float(score) for score in visitor.scores[:2]] == pytest.approx(point, abs=1.5)


@pytest.fixture
def mirror(tmp_path):
    """A server on loopback whose archive holds simulated features in the shape of aPY."""
    data = simulate(Shape(20, 12, 5932, 1483 + 7924), dimension=3)
    data.labels[data.test_rows] = [0] * 1483 + [25] * 7924
    write_for_others(data, tmp_path)
    with zipfile.ZipFile(tmp_path / "xlsa17.zip", "w") as archive:
        for file in tmp_path.glob("*.mat"):
            archive.write(file, f"xlsa17/data/APY/{file.name}")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_downloaded_benchmark_shows_its_published_figures_beside_ours(own_server, mirror):
    server = own_server("digits", env={"BZSL_MIRROR": mirror})
    visitor = server.visit("/data?data_tab=benchmarks&benchmark=apy").click("Download")
    visitor.page.get_by_role("button").filter(has_text="Open").click(timeout=PATIENCE)
    visitor.page.wait_for_url(re.compile("data=apy"), timeout=PATIENCE)
    visitor.go("/compare?data=apy&rows=test&compare=models&models=eszsl")
    assert "This is aPY. Published figures" in visitor.text
    ours = cells(visitor.click("Tune and compare"), "models")["H"]["ESZSL"]
    published = cells(visitor, "published")
    assert list(published["Published H"]) == ["35.4", "29.6", "4.6"]
    assert list(published["Our H, tuned"]) == ["n/a", "n/a", ours]
    visitor.click("Use the authors' settings")
    assert visitor.query.items() >= {"s": "9", "n_neighbors": "4", "origin": "published"}.items()


def test_imagenet_results_show_beside_the_table_of_their_own_model(
    own_server, tmp_path, bzsl, cache_dir
):
    write_imagenet(tmp_path / "net", 5, 9, 4, 10, 90)
    diagonal = bzsl.json("eval", tmp_path / "net", "--covariance", "diag")
    server = own_server(env={"BZSL_CACHE_DIR": str(cache_dir)})
    visitor = server.visit("/compare?data=animals&compare=imagenet")
    ours = [f"{score:.1f}" for score in diagonal["splits"]["hops2"]["per_image"]]
    assert list(cells(visitor, "imagenet").loc["hops2"]) == ours
    assert list(cells(visitor, "table-4").loc["hops2"]) == ["3.9", "15.0", "22.8"]
    assert "This run Simulated data" in visitor.text
    assert "as published by the authors" in exported(visitor, "imagenet")["provenance"][0]

    tied = bzsl("eval", tmp_path / "net", "--covariance", "tied", "--json")
    (tmp_path / "tied.json").write_text(tied, encoding="utf-8")
    (tmp_path / "cut.json").write_text(tied[:50], encoding="utf-8")
    assert "no figures are published" in visitor.upload(tmp_path / "tied.json").text
    assert "cut.json" in visitor.upload(tmp_path / "cut.json").errors[0]
    assert "no figures are published" in visitor.reload().text
    assert not table(visitor, "table-4").count()

    visitor.upload(Path(__file__).parents[2] / "released" / "imagenet_result.json")
    assert list(cells(visitor, "imagenet").loc["hops2"]) == ["0.7", "13.2", "29.4"]
    assert list(cells(visitor, "table-4").loc["hops2"]) == ["2.6", "13.1", "20.3"]
