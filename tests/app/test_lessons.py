"""Each claim that a lesson makes, checked on that lesson's data."""

from itertools import pairwise

import numpy as np
import pytest

from bzsl_app.lessons import LESSONS
from bzsl_app.lessons.lesson import Picks, Slider, evaluator_of
from bzsl_core.inspection.confusion import outcome_shares


def facts(lesson, **changes):
    return LESSONS[lesson].scene(**changes).facts


def table(lesson, **changes):
    return LESSONS[lesson].scene(**changes).chart.table


def falls(values):
    return all(earlier > later for earlier, later in pairwise(values))


@pytest.mark.parametrize("name", LESSONS)
def test_the_answer_is_computed_at_each_controls_ends(name):
    lesson, answers = LESSONS[name], set()
    for control in lesson.controls({}):
        if isinstance(control, Picks):
            ends = [(), control.options]
        else:
            ends = list(control.stops if isinstance(control, Slider) else control.options)
        for value in (ends[0], ends[-1]):
            scene = lesson.scene(**{control.key: value})
            assert scene.chart.figure.data  # Plotly checks it against its schema.
            answers.add(lesson.prose(scene.variant)["Answer"].format(**scene.facts))
    assert len(answers) > 1
    assert not any("nan" in answer for answer in answers)


def test_a_cats_description_loses_the_whale():
    scene = LESSONS["zero-shot"].scene()
    assert (scene.data.seen.sum(), (~scene.data.seen).sum()) == (24, 6)
    assert scene.facts["members"] == "humpback whale and killer whale"
    assert scene.facts["found"] > 90
    cat = facts("zero-shot", traits=["large", "furry", "paws", "hunter", "whiskers"])
    assert set(cat["members"].split(" and ")) <= {"lion", "tiger", "bobcat"}
    assert cat["found"] < 10


def test_u_collapses_and_only_h_shows_it():
    alone, scene = facts("generalized"), LESSONS["generalized"].scene(search="all")
    assert scene.facts["unseen"] < alone["unseen"] / 4
    data = scene.data
    shares = outcome_shares(data.test_labels, evaluator_of(data).predict(scene.params), data.seen)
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


def test_a_large_k_drifts_to_the_middle():
    data = LESSONS["predictive"].scene().data
    near, far = (table("predictive", n_neighbors=k).iloc[-1][["x", "y"]] for k in (2, 4))
    real, middle = data.X_test[data.y_test == "New"].mean(axis=0), data.X_train.mean(axis=0)
    assert np.linalg.norm(far - middle) < np.linalg.norm(near - middle)
    assert np.linalg.norm(far - real) > np.linalg.norm(near - real) + 1


def test_u_peaks_in_kappa1_and_is_flat_in_kappa0():
    by_kappa1, by_kappa0 = (
        table("kappa", along=k).set_index("value")["U"] for k in ("kappa1", "kappa0")
    )
    assert 0.1 < by_kappa1.idxmax() < 10
    assert max(by_kappa1[0.001], by_kappa1[1000]) < by_kappa1.max() / 4
    assert np.ptp(by_kappa0.loc[:1]) == facts("kappa")["swing"] < 2
    assert by_kappa0[30] < by_kappa0[1] - 10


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


def test_tuning_on_test_overstates_and_more_rows_help():
    on_test = table("fooling").query("`tuned on` == 'test'")
    gaps = (on_test["reported"] - on_test["fresh"]).tolist()
    assert min(gaps[1:]) > abs(gaps[0]) + 1
    assert facts("fooling")["test"] > 5 > 2 > abs(facts("fooling")["validation"])
    assert falls(facts("fooling", rows=rows)["test"] for rows in (3, 10, 50))


def test_the_plane_hides_what_separates_the_letters():
    found = facts("fooling", trap="plane")
    assert found["in_two"] < found["in_all"] / 2
