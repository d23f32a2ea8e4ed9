"""What the picture of a class, its leads, the diagnosis and the map draw."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.path import Path

from benchmarks.classes import simulate
from bzsl_app import figures
from bzsl_app.figures.chart import CLICKABLE, NEUTRAL
from bzsl_app.figures.class_map import class_map_chart
from bzsl_app.figures.diagnosis import diagnosis_chart
from bzsl_app.figures.labels import LabelArea
from bzsl_app.figures.meta_class import class_colors, leads_chart, meta_class_chart
from bzsl_core import Explorer, InputError, Params

PARAMS = Params(kappa0=0.1, kappa1=3, n_neighbors=2)


@pytest.fixture(scope="module")
def explorer(built_in):
    return Explorer(built_in("animals"))


@pytest.fixture(scope="module")
def whale(explorer):
    return explorer.meta_class(PARAMS, "blue whale")


def points(trace):
    return np.column_stack([trace["x"], trace["y"]])


def texts(chart):
    return [note["text"].replace("<br>", " ") for note in chart.spec["layout"]["annotations"]]


def clickable(chart):
    return [trace for trace in chart.spec["data"] if trace.get("meta") == CLICKABLE]


@pytest.mark.parametrize("params", [PARAMS, PARAMS.replace(beta=2, alpha=1)])
@pytest.mark.parametrize("draw", [meta_class_chart, leads_chart])
def test_each_point_reports_its_row_and_is_marked_by_the_models_answer(explorer, params, draw):
    data, record = explorer.data, explorer.meta_class(params, "blue whale")
    confusion, colors, drawn = explorer.confusion(params), class_colors(record), []
    answers = dict(zip(confusion.positions, confusion.predicted, strict=True))
    for trace in clickable(draw(record)):
        hover = np.broadcast_to(trace["hovertext"], len(trace["x"]))
        for row, text in zip(trace["customdata"], hover, strict=True):
            true, answer = data.labels[row], answers[row]
            assert trace["marker"]["color"] == colors.get(answer, NEUTRAL)
            assert trace["marker"]["symbol"] == ("circle" if answer == true else "x")
            assert text == f"{data.class_names[true]} → {data.class_names[answer]}"
            drawn.append(data.class_names[true])
    assert drawn.count("blue whale") == record.n_rows


def test_the_picture_names_its_members_rivals_and_every_source_with_weight(explorer):
    record = explorer.meta_class(PARAMS.replace(kappa0=30, prototype_weight=0.2), "blue whale")
    found, weights = (
        texts(meta_class_chart(record)),
        record.to_frame().set_index("source")["weight"],
    )
    assert {"its meta-class", "its test rows", "prototype 20%"} < set(found)
    assert f"global prior {weights['(global prior)']:.0f}%" in found
    assert f"blue whale: {record.accuracy:.0f}% of 50 rows right" in found
    assert found[-1].endswith(f"agrees with the model on {record.agreement:.0f}% of its rows")
    for name in record.members:
        assert any(text.startswith(f"{name} member {weights[name]:.0f}%") for text in found)
    for name in record.rivals:
        assert any(text.startswith(name) and text.endswith("rival") for text in found)


def test_with_one_member_both_whales_are_drawn_and_the_words_give_the_weights(explorer):
    chart = meta_class_chart(explorer.meta_class(Params(n_neighbors=1, kappa0=50), "blue whale"))
    assert all(any(text.startswith(name) for text in texts(chart)) for name in ("killer", "humpb"))
    assert "built from (global prior) 85%, humpback whale 15%." in chart.description


def test_a_region_is_where_its_class_wins_in_the_plane(explorer):
    record = explorer.meta_class(PARAMS, "blue whale", plane="rivals")
    spots = np.random.default_rng(0).uniform(*record.plane.bounds, (400, 2))
    winners = record.plane_scores(spots).argmax(axis=1)
    for place, trace in enumerate(meta_class_chart(record).spec["data"][:3]):
        assert np.mean(Path(points(trace)[:-1]).contains_points(spots) == (winners == place)) > 0.99


def test_the_quadrants_of_the_leads_hold_the_shares_that_they_name(whale):
    chart = leads_chart(whale)
    x, y = np.vstack(list(map(points, clickable(chart)))).T
    assert texts(chart)[1:] == [
        f"Right: {whale.accuracy:.0f}%",
        f"Lost to a seen class: {np.mean((x < 0) & (y > 0)):.0%}",
        f"Lost to an unseen class: {np.mean((x > 0) & (y < 0)):.0%}",
        f"Lost to both: {np.mean((x < 0) & (y < 0)):.0%}",
    ]


def test_without_reveal_nothing_from_the_scored_rows_is_drawn(whale):
    chart = meta_class_chart(whale, reveal=False)
    assert clickable(chart) == []
    assert not any(word in str(texts(chart)) + chart.description for word in ("rival", "right"))
    assert set(chart.table["kind"]) == {"meta-class", "predictive", "source"}


def test_a_class_with_no_rows_has_its_meta_class_in_both_planes(explorer):
    data = replace(explorer.data, test_rows=explorer.data.test_rows[:0])
    for plane in ("pca", "rivals"):
        figure = figures.contours(Explorer(data).meta_class(PARAMS, "blue whale", plane=plane))
        assert figure.layout.annotations[-1].text == "The meta-class of blue whale"


def test_names_stay_text(explorer):
    table = explorer.data.attributes.rename({"killer whale": "<a href=x>orca"})
    odd = Explorer(replace(explorer.data, attributes=table, other_attributes={}))
    record = odd.meta_class(PARAMS, "blue whale")
    assert any(text.startswith("&lt;a href=x&gt;orca") for text in texts(meta_class_chart(record)))
    for trace in class_map_chart(odd.class_map(PARAMS, "test")).spec["data"]:
        assert "<a" not in str([trace.get("text"), trace.get("hovertext")])


def test_labels_never_overlap_and_one_with_no_room_is_left_out():
    area, boxes, size = LabelArea(np.array([[0, 0], [200, 120]]), (200, 120), 12), [], (70, 15)
    for target in np.random.default_rng(0).uniform(0, (200, 120), size=(30, 2)):
        if label := area.place(("a long name",), target):
            boxes.append(label[0] - label[1] * size)
    assert 4 <= len(boxes) < 30
    assert all((abs(a - b) >= size).any() for a, b in combinations(boxes, 2))


def test_the_chart_of_a_diagnosis_has_the_means_of_its_table(explorer):
    record = explorer.diagnose(PARAMS, "test")
    means = record.to_frame().drop(columns=["class", "rival", "verdict"]).mean()
    assert [text.split()[0] for text in texts(diagnosis_chart(record))] == [
        f"{m:.0f}" for m in means
    ]
    assert "Not strictly zero-shot" in figures.diagnosis(record).layout.title.text


def test_the_map_joins_each_unseen_class_to_its_members_and_reports_names(explorer):
    record = explorer.class_map(PARAMS, "test")
    chart = class_map_chart(record)
    at = {
        tuple(point): name
        for trace in clickable(chart)
        for point, name in zip(points(trace).tolist(), trace["customdata"], strict=True)
    }
    arcs = points(chart.spec["data"][0])[1:].reshape(2 * len(record.members), -1, 2).tolist()
    drawn = {(at[tuple(arc[-2])], at[tuple(arc[0])]) for arc in arcs}
    unseen = {name for name, _ in drawn}
    assert len(unseen) == 6
    assert drawn == {(n, m) for n in unseen for m in explorer.meta_class(PARAMS, n).members}
    with pytest.raises(InputError, match="Did you mean 'zebra'"):
        figures.class_map(record, find="zebr")


def test_a_large_map_names_only_the_classes_around_the_one_that_is_found():
    record = Explorer(simulate(300, 4, 8)).class_map(Params(covariance_type="tied"), "test")

    def named(focus):
        traces = class_map_chart(record, focus).spec["data"]
        return [name for trace in traces if "textposition" in trace for name in trace["text"]]

    assert named(None) == []
    assert "150" in named("150")
    assert len(named("150")) < 130
