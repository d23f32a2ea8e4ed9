"""What the Export menu holds gives what the page shows, in Streamlit's own test runner."""

import shlex

import pytest

from bzsl_app.export.tables import score_text
from bzsl_app.hosting.host import Host
from bzsl_core import Explorer, Params
from bzsl_core.evaluation import NOT_ZERO_SHOT, ZERO_SHOT
from bzsl_core.io import Request
from bzsl_core.metrics import by_letter
from tests.app.pages import charts_of, footer_of, marks_of, scores_of, visit
from tests.app.test_tables import compiled, needs_tex

pytestmark = pytest.mark.slow

SETTING = {"kappa0": "1", "kappa1": "10", "m_ratio": "50", "s": "3", "n_neighbors": "2"}


@pytest.fixture(scope="module")
def host():
    return Host(Request(("digits",)), True)


def exported(host, page, **query):
    """The page, and its menu's texts by their language."""
    app = visit(host, page, **{"data": "digits"} | SETTING | query)
    app.session_state["export"] = True
    app.run()
    return app, {code.language: code.value for code in app.code}


@pytest.mark.parametrize(
    ("page", "query", "n_figures"),
    [
        ("explore", {}, 3),
        ("explore", {"rows": "test", "ties": "order", "curves": "all"}, 7),
        ("confusion", {"seed": "2", "confusion": "matrix", "validation_cell": "0-0"}, 2),
        ("meta-classes", {"meta_tab": "map"}, 1),
        ("meta-classes", {"meta_tab": "diagnosis"}, 1),
        ("correction", {"alpha": "1", "correction": "stacking"}, 1),
    ],
)
def test_the_python_draws_its_figures_and_with_the_command_gives_the_scores(
    host, bzsl, monkeypatch, page, query, n_figures
):
    app, code = exported(host, page, **query)
    shown, names = [], {}
    monkeypatch.setattr("plotly.graph_objects.Figure.show", lambda figure: shown.append(figure))
    exec(code["python"], names | {"print": id}, names)
    assert list(map(score_text, by_letter(names["result"]).values())) == scores_of(app)
    assert len(shown) == n_figures
    assert all(figure.data for figure in shown)
    found = bzsl.json(*shlex.split(code["bash"])[1:])
    found = found if query.get("rows") == "test" else found["validation"]
    assert [score_text(found[letter]) for letter in "USHA"] == scores_of(app)


@needs_tex
def test_the_latex_compiles_and_holds_the_intervals_and_the_data_options(host, tmp_path):
    options = {"unseen": '["3","8"]', "sample": "0.5", "normalize": "zscore"}
    app, code = exported(host, "confusion", alpha="1", **options)
    data = app.session_state["session"].workspace().data
    low, high = Explorer(data).predictions(Params(alpha=1), "validation").intervals()["H"]
    cell = rf"{scores_of(app)[2]} {{\scriptsize [{low:.1f}, {high:.1f}]}}"
    for words in (cell, r"$\kappa_0$ = 1", "unseen classes chosen: 3, 8", r"50\% sample"):
        assert words in code["latex"]
    assert compiled(code["latex"], tmp_path)


@pytest.mark.parametrize(
    ("query", "uses_labels", "adapts"),
    [
        ({"along": "kappa1"}, False, False),
        ({"along": "alpha"}, True, False),
        ({"along": "beta", "curves": "one"}, True, False),
        ({"curves": "all"}, True, False),
        ({"along": "adapt_steps"}, False, True),
    ],
)
def test_curves_carry_the_marks_of_every_setting_on_them(host, query, uses_labels, adapts):
    app, code = exported(host, "explore", **query)
    chart = charts_of(app)["curves"]
    assert marks_of(app) == ["Full covariance, validation rows"]
    for text in (chart["provenance"], chart["csv"], code["python"]):
        assert (NOT_ZERO_SHOT in text, ZERO_SHOT in text) == (uses_labels, not uses_labels)
        assert ("Transductive" in text) == adapts
    axes = str(chart["layout"])
    assert ("not strictly zero-shot" in axes, "transductive" in axes) == (uses_labels, adapts)


def test_u_against_s_is_marked_by_the_correction_on_its_paths(host):
    query = {"data": "digits", "tune": "trade", "alpha": "1"} | SETTING
    app = visit(host, "tune", **query)
    job = app.session_state["session"].jobs.latest("landscape")
    while not job.output.scores:
        assert not job.ended.wait(0.1)
    provenance = charts_of(app.run())["trade"]["provenance"]
    host.jobs.stop(job)
    assert NOT_ZERO_SHOT in provenance


def test_the_encoders_caveat_is_a_mark_and_is_worded_once(host):
    app = visit(host, "confusion", data="intents")
    caveat = app.session_state["session"].workspace().data.encoder.caveat
    assert marks_of(app) == ["Full covariance, validation rows", "Pretrained encoder"]
    assert (
        footer_of(app).count(caveat) == charts_of(app)["outcomes"]["provenance"].count(caveat) == 1
    )


def test_a_notice_is_given_once_however_many_folds_have_it(host):
    assert footer_of(visit(host, "confusion", data="digits")).count("Dropped, as constant") == 1
