"""What the pages show, on awkward data and with every model, in Streamlit's own test runner."""

import io
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from bzsl_app.export.tables import score_text
from bzsl_app.hosting.host import Host
from bzsl_core import Explorer, Params
from bzsl_core.families import FAMILIES
from bzsl_core.io.load import Request
from bzsl_core.metrics import by_letter
from tests.app.pages import charts_of, footer_of, marks_of, scores_of, sliders_in, visit
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.slow

TABS = {
    "explore": ("curves", "overview one all"),
    "confusion": ("confusion", "groups matrix pairs classes"),
    "meta-classes": ("meta_tab", "map diagnosis class"),
    "tune": ("tune", "landscape trade search trials"),
    "correction": ("correction", "search priors terms ablations stacking"),
    "compare": ("compare", "pins models splits shots imagenet"),
    "data": ("data_tab", "overview attributes options"),
}
EVERY_TAB = [(page, {key: tab}) for page, (key, tabs) in TABS.items() for tab in tabs.split()]
FIRST_TABS = [(page, {}) for page in TABS]
MODELS = [kinds for kinds, family in FAMILIES.items() if not family.is_baseline]
AWKWARD = {
    "no test rows": lambda: toy(sizes=[1, 2, 3] * 4, test_rows=0),
    "one feature": lambda: toy(features=1),
    "one unseen class, one test row each": lambda: toy(unseen=1, test_rows=1),
    "two seen classes": lambda: toy(sizes=(9, 9), unseen=2),
}


def host_of(folder, data, is_local=True, **options):
    return Host(Request((write_tables(folder, *as_tables(data)),)), is_local, **options)


def button(app, label):
    return next(each for each in app.button if each.label.startswith(label))


def written(result):
    return list(map(score_text, by_letter(result).values()))


def table_of(chart):
    return pd.read_csv(io.StringIO(chart["csv"]), dtype={"class": str})


def assert_shows_the_cores(app, explorer, params, rows):
    """Checks the scores, and whichever charts of the three exploring pages are there."""
    result, charts = explorer.evaluate(params, rows), charts_of(app)
    assert scores_of(app) in (written(result), [])
    if "curves" in charts:
        table = table_of(charts["curves"])
        is_here = table["value"] == [getattr(params, name) for name in table["parameter"]]
        assert is_here.sum() == table["parameter"].nunique()
        np.testing.assert_allclose(table["H"][is_here], result.harmonic)
    if "outcomes" in charts:
        right = table_of(charts["outcomes"]).set_index("true group")["Right"]
        right = right[~right.index.str.endswith("uncorrected")]
        expected = pd.Series([result.unseen, result.seen]).dropna()
        np.testing.assert_allclose(right, expected)
    if "confusion-matrix" in charts:
        n_rows = explorer.summary(params, rows).n_rows
        assert table_of(charts["confusion-matrix"])["rows"].sum() == n_rows
    if "meta-class" in charts:
        star = charts["meta-class"]["traces"][-1]
        name = app.selectbox(key="link-class").value
        centre = explorer.meta_class(params, name, rows=rows).contours.meta_class.center
        np.testing.assert_allclose([*star["x"], *star["y"]], centre, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize("rows", ["test", "validation"])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_shows_the_cores_numbers_or_says_why_not(tmp_path, case, rows):
    host = host_of(tmp_path / "data", AWKWARD[case]())
    explorer, params = Explorer(host.served.data), host.served.opening[0].replace(alpha=1)
    query = {"rows": rows, "alpha": "1", "example": "0"}
    query["pins"] = '[{"s": "1", "n_neighbors": "1"}]'
    for page, tab in EVERY_TAB if rows == "test" else FIRST_TABS:
        app = visit(host, page, **query | tab)
        host.jobs.stop_all()  # Tune starts on its landscape.
        if app.error:
            assert case == "two seen classes", (page, tab)
            assert "at least 3 seen classes" in app.error[0].value
        elif scores_of(app):
            assert_shows_the_cores(app, explorer, params, rows)
        else:
            assert page in ("correction", "compare", "data"), tab


@pytest.mark.parametrize(("kind", "ablation"), MODELS)
def test_every_model_shows_the_cores_numbers(tmp_path, kind, ablation):
    host = host_of(tmp_path / "data", toy())
    params = Params(covariance_type=kind, ablation=ablation, prototype_weight=0.5)
    query = {"covariance_type": kind, "prototype_weight": "0.5", "test_cell": "0-0"}
    data = host.served.data
    query["example"] = str(data.test_rows[~data.seen[data.test_labels]][0])
    query |= {"rows": "test", "meta_tab": "class"}
    query |= {"confusion": "matrix"} | ({"ablation": ablation} if ablation else {})
    for page, charts in (
        ("explore", {"curves", "outcomes", "meta-class"}),
        ("confusion", {"confusion-matrix", "explanation"}),
        ("meta-classes", {"meta-class", "leads", "explanation"}),
    ):
        app = visit(host, page, **query)
        assert set(charts_of(app)) >= charts
        assert scores_of(app)
        assert_shows_the_cores(app, Explorer(host.served.data), params, "test")


def test_the_figures_keep_to_plotlys_schema(tmp_path):
    """Pages skip Plotly's own check, which costs more than a move."""
    host = host_of(tmp_path / "data", toy())
    for page, tab in EVERY_TAB[:10]:
        for chart in charts_of(
            visit(host, page, rows="test", alpha="1", test_cell="0-0", **tab)
        ).values():
            figure = go.Figure(chart["traces"], chart["layout"])
            assert len(figure.data) == len(chart["traces"]) > 0


def test_the_sidebar_offers_our_extensions_and_no_baseline(tmp_path):
    host = host_of(tmp_path / "data", toy())
    app = visit(host, "explore", rows="test", along="shrinkage")

    def run_with_folds_open():
        app.session_state["fold-Model"] = True
        app.session_state["fold-Our extensions"] = True
        app.run()

    run_with_folds_open()
    assert len(app.selectbox(key="model").options) == len(MODELS)
    assert "shared_weight" not in sliders_in(app)
    app.selectbox(key="model").select("Tied covariance")
    app.selectbox(key="feature_transform").select("l2")
    app.toggle(key="switch-adapt_steps").set_value(True)
    run_with_folds_open()
    params = Params(covariance_type="tied", feature_transform="l2", adapt_steps=10)
    explorer = Explorer(host.served.data)
    assert_shows_the_cores(app, explorer, params, "test")
    assert {"shrinkage", "unseen_bias", "adapt_kappa", "adapt_softness"} < set(sliders_in(app))
    assert set(table_of(charts_of(app)["curves"])["parameter"]) == {"shrinkage"}
    assert marks_of(app) == [
        "Tied covariance, test rows",
        "Transductive",
        "Our extension: tied covariance, transform, unlabelled rows",
    ]


@pytest.mark.parametrize("page", ["explore", "confusion", "meta-classes", "compare"])
def test_a_reason_for_doubt_shows_beside_the_scores(tmp_path, page):
    app = visit(host_of(tmp_path / "data", toy(test_rows=2)), page, rows="test", adapt_steps="10")
    assert "Transductive" in marks_of(app)
    assert "too few to place it" in app.warning[0].value


def test_a_beta_that_will_not_carry_over_is_not_called_safe():
    def sidebar(**query):
        app = visit(host, "confusion", rows="validation", **query)
        return " ".join(caption.value for caption in app.sidebar.caption)

    host = Host(Request(("letters",)), True)
    assert "safe to tune on" in sidebar()
    warned = sidebar(beta="1")
    assert ("does not carry over" in warned, "safe" in warned) == (True, False)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"n_neighbors": "9", "rows": "test"}, "at most 5"),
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
    assert len(scores_of(app)) == 4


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
    app = visit(host, "confusion", rows="test")
    assert not scores_of(app)
    offer = button(app, "Use a ")
    share = int(re.search(r"(\d+)% stratified sample", offer.label)[1]) / 100
    offer.click().run()
    sample = app.session_state["session"].workspace().data
    assert len(sample.test_rows) == round(2700 * share) < 2700
    assert scores_of(app) == written(Explorer(sample).evaluate())
    assert "Stratified sample" in marks_of(app)


def test_a_run_that_only_redraws_a_fragment_is_known_for_a_poll():
    def script():
        import streamlit as st

        from bzsl_app.widgets.controls import _is_poll

        st.fragment(lambda: (st.button("Poll"), st.text(str(_is_poll()))))()

    app = AppTest.from_function(script, default_timeout=120).run()
    assert (app.text[0].value, app.button[0].click().run().text[0].value) == ("False", "True")


@pytest.mark.parametrize(("rows", "seen"), [("validation", range(20)), ("test", [20])])
def test_the_introduction_counts_the_classes_that_the_footer_counts(rows, seen):
    app = visit(Host(Request(("letters",)), True), "explore", data="letters", rows=rows)
    text = " ".join(each.value for each in app.main.markdown) + footer_of(app)
    (count,) = re.findall(r"learns (\d+) ", text)
    assert int(count) in seen
    assert f"{count} seen and" in text
