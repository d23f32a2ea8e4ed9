"""Every tab of every page, on awkward data and with every model, in Streamlit's own test runner."""

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.shapes import Shape, simulate
from benchmarks.simulated_imagenet import write_imagenet
from bzsl_app.export.files import write_for_others
from bzsl_app.figures.chart import Chart
from bzsl_app.hosting.host import Host
from bzsl_core.families.registry import FAMILIES
from bzsl_core.io.load import Request
from tests.samples import as_tables, toy, write_tables

TO_JSON = Chart.to_json
TABS = {
    "explore": ("curves", "one all"),
    "confusion": ("confusion", "groups matrix pairs classes"),
    "meta-classes": ("plane_all", "0 1"),
    "tune": ("tune", "search map trials"),
    "correction": ("correction", "search priors terms ablations stacking"),
    "compare": ("compare", "pins models shots imagenet"),
    "data": ("data_tab", "overview attributes options open benchmarks"),
}
EVERY_TAB = [(page, {key: tab}) for page, (key, tabs) in TABS.items() for tab in tabs.split()]


@pytest.fixture(autouse=True)
def figures_are_validated(monkeypatch):
    """Pages skip Plotly's check of each figure against its schema, so it is made here."""
    monkeypatch.setattr(Chart, "to_json", lambda chart: chart.figure and TO_JSON(chart))


def script(host, page):
    from unittest import mock

    import streamlit as st

    from bzsl_app import dashboard

    def open_page(pages, position):
        return pages[list(dashboard.PAGES).index(page)]

    with mock.patch.object(st, "navigation", open_page):
        dashboard.show(host)


def visit(host, page, **query):
    app = AppTest.from_function(script, args=(host, page), default_timeout=120)
    app.query_params.update(query)
    app.run()
    assert not app.exception, (page, query)
    return app


def host_of(folder, data, is_local=True, **options):
    return Host(Request((write_tables(folder, *as_tables(data)),)), is_local, **options)


def button(app, label):
    return next(each for each in app.button if each.label.startswith(label))


AWKWARD = {
    "no test rows": lambda: toy(sizes=[1, 2, 3] * 4, test_rows=0),
    "one feature": lambda: toy(features=1),
    "one unseen class, one test row each": lambda: toy(unseen=1, test_rows=1),
    "two seen classes": lambda: toy(sizes=(9, 9), unseen=2),
}


@pytest.mark.parametrize("rows", ["test", "validation"])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data(tmp_path, case, rows):
    host = host_of(tmp_path / "data", AWKWARD[case]())
    pins = '[{"s": "1", "n_neighbors": "1"}]'
    for page, tab in EVERY_TAB:
        app = visit(host, page, rows=rows, alpha="1", pins=pins, reveal="1", example="0", **tab)
        messages = [error.value for error in app.error]
        assert all("at least 3 seen classes" in message for message in messages), (page, tab)


@pytest.mark.parametrize(("kind", "ablation"), FAMILIES)
def test_every_model(tmp_path, kind, ablation):
    host = host_of(tmp_path / "data", toy())
    query = {"covariance_type": kind, "prototype_weight": "0.5", "example": "0", "test_cell": "0-0"}
    query |= {"ablation": ablation} if ablation else {}
    for page, tab in EVERY_TAB[:-5]:
        assert not visit(host, page, **query | tab).error, (page, tab)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"n_neighbors": "9"}, "at most 5"),
        ({"data": "nowhere"}, "does not offer"),
        ({"seed": "x"}, "gives seed as"),
        ({"normalize": "x"}, "Use one of"),
        ({"kappa0": "nan"}, "was ignored"),
        ({"covariance_type": "diag", "ablation": "v1"}, "Use the full covariance"),
        ({"m": "3", "rows": "validation"}, "at least 7"),
    ],
)
def test_a_bad_link_gives_a_message_and_a_way_out(tmp_path, query, message):
    app = visit(host_of(tmp_path / "data", toy()), "explore", **query)
    assert message in app.error[0].value
    app.sidebar.selectbox(key="data").select("animals").run()
    assert len(app.metric) == 4


@pytest.mark.parametrize("moved", ["alpha", "beta"])
def test_the_ablations_take_a_slider_at_zero_as_one(moved):
    host = Host(Request(("animals",)), True)

    def terms(**strengths):
        app = visit(host, "correction", correction="ablations", **strengths | {moved: "0.5"})
        return app.dataframe[0].value

    at_zero = terms(alpha="0", beta="0")
    assert at_zero.equals(terms(alpha="1", beta="1"))
    assert not at_zero.equals(terms(alpha="2", beta="2"))


def test_a_shared_server_offers_no_path_and_no_download(tmp_path):
    for is_local in (True, False):
        host = host_of(tmp_path / "data", toy(), is_local)
        for tab, label in (("open", "Open the path"), ("benchmarks", "Download")):
            labels = [each.label for each in visit(host, "data", data_tab=tab).button]
            assert (label in labels) == is_local


def test_data_over_the_budget_is_offered_as_a_sample(tmp_path):
    host = host_of(tmp_path / "data", toy(test_rows=300), budget=2**20)
    app = visit(host, "explore")
    assert not app.metric
    button(app, "Use a 30% stratified sample").click().run()
    assert "810 test rows" in app.caption[0].value
    assert any("Stratified sample" in text.value for text in app.markdown)


def test_a_benchmark_is_known_by_its_content(tmp_path):
    data = simulate(Shape(20, 12, 5932, 1483 + 7924), dimension=3)
    data.labels[data.test_rows] = [0] * 1483 + [25] * 7924
    write_for_others(data, tmp_path)
    app = visit(Host(Request((tmp_path,)), True), "compare", compare="models")
    assert app.dataframe[0].value["Published H"].tolist() == [35.4, 29.6, 4.6]
    button(app, "Use the authors' settings").click().run()
    assert app.session_state["session"].setting().params.s == 9


def test_the_comparison_fills_in_and_applies(tmp_path):
    app = visit(host_of(tmp_path / "data", toy(sizes=(9,) * 4)), "compare", compare="models")
    button(app, "Tune and compare").click().run()
    session = app.session_state["session"]
    session.job("compare", (session.workspace().request, "auto", "order")).ended.wait()
    rows = app.run().dataframe[0].value
    assert len(rows) == 8
    button(app, "Apply").click().run()
    assert app.metric[2].value == f"{rows['H'][0]:.1f}"


def test_an_imagenet_run_shows_beside_the_published_table(tmp_path, bzsl):
    write_imagenet(tmp_path / "net", 5, 9, 4, 10, 90)
    found = bzsl.json("eval", tmp_path / "net")
    app = visit(host_of(tmp_path / "data", toy()), "compare", compare="imagenet")
    ours, published = (table.value.set_index("split") for table in app.dataframe)
    assert ours.loc["hops2"].tolist() == found["splits"]["hops2"]["per_image"]
    assert published.loc["hops2"].tolist() == [2.6, 13.1, 20.3]
