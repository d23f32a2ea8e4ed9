"""Each claim that a lesson makes, checked on that lesson's data."""

import re
from itertools import pairwise
from unittest import mock

import numpy as np
import plotly.graph_objects as go
import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.lessons import LESSONS, lesson_data
from bzsl_app.lessons.controls import Picks, Slider
from bzsl_app.lessons.flatland import contours_in_features
from bzsl_app.lessons.lesson import sections_of
from bzsl_app.state.view import View
from bzsl_core import InputError, Params, load_dataset
from bzsl_core.io import Request
from tests.app.pages import charts_of, visit


def facts(lesson, **changes):
    return LESSONS[lesson].scene(**changes).facts()


def table(lesson, **changes):
    return LESSONS[lesson].scene(**changes).chart().table


def falls(values):
    return all(earlier > later for earlier, later in pairwise(values))


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_the_answer_is_computed_at_each_controls_ends(name):
    lesson, answers = LESSONS[name], set()
    start = {"search": "all"} if name == "generalized" else {}
    for control in lesson.controls(start):
        if isinstance(control, Picks):
            ends = [(), control.options]
        else:
            ends = list(control.stops if isinstance(control, Slider) else control.options)
        for value in (ends[0], ends[-1]):
            scene = lesson.scene(**start | {control.key: value})
            assert go.Figure(scene.chart().spec).data  # Plotly checks it against its schema.
            answers.add(scene.answer())
    assert len(answers) > 1
    assert not any(re.search(r"\bnan\b|-\d", answer) for answer in answers)


@pytest.mark.parametrize("name", [*LESSONS, "fooling-plane"])
def test_a_lesson_asks_first_and_sets_its_formulas_apart(name):
    prose = sections_of(name)
    assert list(prose) == ["title", "intro", "Predict", "Try", "Answer", "Formula"]
    assert prose["Predict"].endswith("?")
    # Markdown takes a formula of several lines only between fences on lines of their own.
    assert {line for line in prose["Formula"].splitlines() if "$$" in line} == {"$$"}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("zero-shot", {"traits": ["paws", "filter feeder"]}),
        ("zero-shot", {"traits": []}),
        ("hierarchy", {"kappa0": 1, "kappa1": 0.1}),
        ("predictive", {}),
        ("bias", {"share": 35}),
        ("hull", {}),
        ("names", {"words": "descriptions"}),
    ],
)
def test_a_spec_rebuilds_the_lessons_data(name, changes):
    scene = LESSONS[name].scene(**changes)
    assert lesson_data(scene.spec).digest == scene.data.digest
    assert (lesson_data(name).digest == scene.data.digest) == (not changes)


@pytest.mark.parametrize(
    "spec", ["", "nothing", "bias?share=21", "bias?alpha=1", "bias?share", "zero-shot?traits=wings"]
)
def test_a_spec_outside_the_controls_is_refused(spec):
    with pytest.raises(InputError, match="lesson"):
        lesson_data(spec)


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_the_dashboard_opens_at_a_lessons_data_setting_and_rows(name):
    scene, app = (
        LESSONS[name].scene(),
        visit(Host(Request(("digits",)), True), "learn", lesson=name),
    )
    assert charts_of(app)[name]["description"] == scene.chart().description
    with mock.patch("bzsl_app.widgets.controls.go_to") as go_to:
        next(each for each in app.button if each.label == "Open in the dashboard").click().run()
    go_to.assert_called_once_with(scene.destination[0])
    view = View.of(app.session_state["session"])
    assert (view.data.digest, view.params, view.rows) == (
        scene.data.digest,
        scene.params,
        scene.rows,
    )
    assert view.setting.origin == scene.provenance.origin


def test_a_cats_description_loses_the_whale():
    scene = LESSONS["zero-shot"].scene()
    assert (scene.data.seen.sum(), (~scene.data.seen).sum()) == (24, 6)
    assert scene.facts()["members"] == "humpback whale and killer whale"
    assert scene.facts()["found"] > 90
    cat = facts("zero-shot", traits=["large", "furry", "paws", "hunter", "whiskers", "legs"])
    assert set(cat["members"].split(" and ")) <= {"lion", "tiger", "bobcat"}
    assert cat["found"] < 10


def test_every_sea_animal_is_nearer_the_whale_than_any_land_animal():
    scene = LESSONS["zero-shot"].scene()
    distances = scene.chart().table.set_index("class")["distance"]
    at_sea = scene.data.attributes.loc[distances.index, "aquatic"] == 1
    assert at_sea.sum() == 6
    assert distances[at_sea].max() < distances[~at_sea].min()


def test_u_collapses_and_only_h_shows_it():
    assert table("generalized")["score"].tolist() == ["U, unseen"]
    assert "not the one shown here" in LESSONS["generalized"].scene().note
    scene = LESSONS["generalized"].scene(search="all")
    assert scene.facts()["unseen"] < scene.facts()["alone"] / 4
    shares = scene.explorer.confusion(scene.params).groups()
    assert shares.loc["unseen", "Wrong, into a seen class"] > 50
    biased = facts("generalized", search="all", beta=1)
    assert biased["harmonic"] < 1
    assert biased["mean"] > 35
    assert biased["accuracy"] > 55


def test_each_kappa_tightens_its_own_level():
    by_kappa1 = [facts("hierarchy", kappa1=value) for value in (0.1, 1, 100)]
    by_kappa0 = [facts("hierarchy", kappa0=value) for value in (0.01, 1, 10)]
    assert falls(each["classes"] for each in by_kappa1)
    assert falls(each["meta"] for each in by_kappa0)
    assert by_kappa1[-1]["classes"] < by_kappa1[-1]["examples"] / 5
    assert by_kappa0[-1]["meta"] < by_kappa0[-1]["examples"] / 2
    assert np.ptp([each["examples"] for each in by_kappa0 + by_kappa1]) < 1e-9


def test_m_makes_shapes_alike_and_s_shrinks_them():
    def unlikeness(m_ratio):
        ellipses = table("predictive", m_ratio=m_ratio)[["var x", "cov", "var y"]]
        return ellipses.div(ellipses["var x"] + ellipses["var y"], axis=0).std().max()

    assert falls(map(unlikeness, (2, 20, 1000)))
    assert unlikeness(1000) < 0.01
    sizes = [table("predictive", m_ratio=1000, s=s)[["var x", "var y"]] for s in (0.2, 1, 10)]
    assert all((wide > narrow).all().all() for wide, narrow in pairwise(sizes))


def test_the_ellipses_and_regions_are_on_the_features_own_axes():
    scene = LESSONS["predictive"].scene()
    data, own_rows_alone = scene.data, Params(kappa0=1e-3, kappa1=1e-3)
    centers = contours_in_features(scene.explorer, own_rows_alone).predictives
    tiles = scene.chart().spec["data"][0]
    for c in np.flatnonzero(data.seen):
        x, y = mean = data.X_train[data.train_labels == c].mean(axis=0)
        np.testing.assert_allclose(centers[c].center, mean, atol=0.01)
        row, column = (y - tiles["y0"]) / tiles["dy"], (x - tiles["x0"]) / tiles["dx"]
        assert tiles["z"][round(row), round(column)] == c


def test_a_large_k_drifts_to_the_middle():
    data = LESSONS["predictive"].scene().data
    near, far = (table("predictive", n_neighbors=k).iloc[-1][["x", "y"]] for k in (2, 4))
    real, middle = data.X_test[data.y_test == "New"].mean(axis=0), data.X_train.mean(axis=0)
    assert np.linalg.norm(far - middle) < np.linalg.norm(near - middle)
    assert np.linalg.norm(far - real) > np.linalg.norm(near - real) + 1


@pytest.mark.slow
def test_u_peaks_in_kappa1_and_is_flat_in_kappa0():
    assert table("kappa")["value"].tolist() == [10]
    by_kappa1, by_kappa0 = (
        table("kappa", along=k, show="curves").set_index("value")["U"] for k in ("kappa1", "kappa0")
    )
    assert 0.1 < by_kappa1.idxmax() < 10
    assert max(by_kappa1[0.001], by_kappa1[1000]) < by_kappa1.max() / 4
    assert by_kappa0[100] < by_kappa0[1] - 10
    assert all(facts("kappa", kappa1=k)["swing"] < 1 for k in (0.001, 0.03, 1, 10, 1000))
    rows = np.median(LESSONS["kappa"].scene().data.train_counts)
    assert facts("kappa", kappa1=1)["weight"] == 2
    assert rows < facts("kappa", kappa1=1000)["weight"] < 2 * rows


@pytest.mark.slow
def test_better_words_raise_u_for_free_and_no_kappa_makes_up_for_wrong_ones():
    found = facts("names")
    assert found["best_shuffled"] < 20 < 50 < found["best_names"] < found["best_descriptions"] - 4
    names, described = (
        table("names", words=words).set_index("value").loc[0.1:]
        for words in ("names", "descriptions")
    )
    assert (described["U"] > names["U"] + 3).all()
    assert (described["S"] > names["S"] - 4).all()
    best = names.loc[names["H"].idxmax()]
    assert (names["S"][names["U"] > best["U"] + 2] < best["S"] - 10).all()
    for words in (
        "shuffled",
        "names",
        "descriptions",
    ):  # The lesson opens well short of its answer.
        assert found[words].harmonic < found[f"best_{words}"] - 4
    scene = LESSONS["names"].scene(words="descriptions")
    assert scene.explorer.validate(scene.params) == found["descriptions"]
    assert "test rows" not in str(scene.provenance)
    assert scene.data.digest == load_dataset("intents", attributes="descriptions").digest


@pytest.mark.slow
def test_alpha_beta_and_the_temperature():
    start = facts("bias")
    assert start["believed"] < start["share"] - 10
    assert start["temperature"] > 10
    assert facts("bias", alpha=0.5)["after"] - 5 > start["before"] > facts("bias", alpha=2)["after"]
    many, few = (table("bias", share=share).set_index("value")["H"] for share in (80, 20))
    assert many[0.7] > many[0] + 5
    assert few[0.7] < few[0] - 5
    assert np.ptp(table("bias", temperature="1")["H"]) < np.ptp(many) / 5
    assert facts("bias", share=20)["share"] == pytest.approx(20, abs=1)


@pytest.mark.slow
def test_tuning_on_test_overstates_and_more_rows_help():
    def gaps(way, **changes):
        rows = table("fooling", tried=64, **changes).set_index("tuned on").loc[way]
        return (rows["reported"] - rows["fresh"]).tolist()

    assert table("fooling")["settings"].max() == 1
    assert min(gaps("test")[1:]) > abs(gaps("test")[0]) + 1
    assert gaps("test")[-1] > 5
    ends = [facts("fooling", rows=rows) for rows in LESSONS["fooling"].controls({})[2].stops]
    assert falls(end["test"] for end in ends)
    assert all(end["test"] > 0.3 and end["test"] > 3 * end["validation"] for end in ends)


@pytest.mark.slow
def test_a_smaller_kappa1_needs_a_larger_s():
    curves = [table("together", kappa1=k).set_index("value")["H"] for k in (1, 0.3, 0.1, 0.01)]
    assert falls(-curve.idxmax() for curve in curves)
    found = facts("together")
    assert found["kept_h"] < 5 < 40 < min(found["wide_h"], found["narrow_h"])
    assert LESSONS["together"].scene().params.s != found["narrow_s"]


@pytest.mark.slow
def test_the_price_of_width_is_what_the_model_charges():
    # As s falls to 0, distances vanish from the scores, and only the price is left.
    scene = LESSONS["together"].scene(kappa1=0.1)
    (fold,) = scene.explorer.scores(scene.params.replace(s=1e-4), "validation")
    charged = fold.scores[:, fold.seen].mean() - fold.scores[:, ~fold.seen].mean()
    assert scene.facts()["price"] == pytest.approx(charged, rel=0.02)


def test_only_a_prototype_leaves_the_hull_and_unlabelled_rows_finish_the_way():
    averages = [facts("hull", n_neighbors=k) for k in range(1, 6)]
    assert {each["where"] for each in averages} == {"inside"}
    prototype = facts("hull", prototype_weight=1)
    both = LESSONS["hull"].scene(prototype_weight=1, adapt_steps=3)
    assert prototype["where"] == "outside"
    assert min(each["miss"] for each in averages) > 5 > prototype["miss"] > 2
    assert both.facts()["miss"] < 0.5 < 5 < facts("hull", adapt_steps=3)["miss"]
    assert "Transductive" in both.provenance.marks


def test_the_principal_axes_mislead_and_the_leads_do_not():
    found = facts("fooling", trap="plane")
    assert found["pca"] < 60 < 80 < min(found["accuracy"], found["rivals"])
    scene = LESSONS["fooling"].scene(trap="plane", picture="leads")
    points = scene.explorer.meta_class(scene.params, "N").points()
    centers = points.groupby("class")[["x", "y"]].mean()
    right = points.query("`class` == answer == 'N'")
    distances = np.linalg.norm(right[["x", "y"]].to_numpy()[:, None] - centers.to_numpy(), axis=2)
    assert np.mean(centers.index[distances.argmin(axis=1)] != "N") > 0.3
    leads = scene.chart().table[["lead_seen", "lead_unseen"]]
    assert 100 * (leads > 0).all(axis=1).mean() == pytest.approx(found["accuracy"])
