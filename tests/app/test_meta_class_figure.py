"""The paper's Figure 1: what it draws, and that its labels stay clear of each other."""

from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest

from bzsl_app.figures.chart import CLICKABLE
from bzsl_app.figures.labels import LabelArea, LabelRequest
from bzsl_app.figures.meta_class import meta_class_chart
from bzsl_app.figures.meta_class_layout import MetaClassLayout
from bzsl_core import Explorer, Params

PARAMS = Params(kappa0=0.01, kappa1=3, n_neighbors=2)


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


def clashes(labels):
    """Found the slow way: by walking along each leader line, and by solving for crossings."""
    found = []
    for a, b in combinations(labels, 2):
        if (np.maximum(a.box[0], b.box[0]) < np.minimum(a.box[1], b.box[1]) - 1e-9).all():
            found.append(("overlap", a.lines, b.lines))
        directions = np.column_stack([a.target - a.end, b.end - b.target])
        shares = np.linalg.lstsq(directions, b.end - a.end)[0]
        if np.linalg.matrix_rank(directions) == 2 and (abs(shares - 0.5) < 0.4999).all():
            found.append(("crossing", a.lines, b.lines))
    for a, b in permutations(labels, 2):
        walk = np.linspace(a.end, a.target, 200)
        if ((b.box[0] + 1e-9 < walk) & (walk < b.box[1] - 1e-9)).all(axis=1).any():
            found.append(("line through text", a.lines, b.lines))
    return found


def check_every_unseen_class(explorer, params):
    data = explorer.data
    for c in np.flatnonzero(~data.seen):
        layout = MetaClassLayout(explorer.meta_class(params, data.class_names[c]))
        roles, labels = zip(*layout.labels((300, 280), 12), strict=True)
        assert clashes(labels) == []
        assert roles[:2] == ("meta-class", "own")
        # A phone has no room for more than about four long names.
        assert roles.count("member") >= min(params.n_neighbors, 4)


def test_the_figure_names_the_members_the_meta_class_and_the_real_examples(whale):
    assert texts(meta_class_chart(whale))[:4] == [
        "meta-class of blue whale",
        "blue whale (test rows)",
        "humpback whale",
        "killer whale",
    ]


def test_the_meta_class_is_drawn_at_two_standard_deviations(whale):
    (trace,) = (t for t in meta_class_chart(whale).spec["data"] if t.get("legendrank") == 2)
    ellipse = whale.contours.meta_class
    offsets = points(trace)[:-1] - ellipse.center
    squared = np.einsum("ni,ij,nj->n", offsets, np.linalg.inv(ellipse.covariance), offsets)
    np.testing.assert_allclose(squared, 4, rtol=1e-4)


def test_each_point_reports_its_own_row(whale, explorer):
    clouds = {whale.class_names[c]: cloud for c, cloud in whale.plane.clouds.items()}
    traces = clickable(meta_class_chart(whale))
    assert {trace["hovertext"] for trace in traces} == set(clouds)
    for trace in traces:
        cloud = clouds[trace["hovertext"]]
        assert trace["customdata"] == cloud.rows.tolist()
        np.testing.assert_allclose(points(trace), cloud.points, rtol=1e-6)


def test_hidden_examples_are_nowhere_and_revealing_them_moves_nothing(whale, explorer):
    hidden, shown = meta_class_chart(whale, reveal=False), meta_class_chart(whale)
    rows = [row for trace in clickable(hidden) for row in trace["customdata"]]
    assert explorer.data.seen[explorer.data.labels[rows]].all()
    assert MetaClassLayout(whale, reveal=False).table().query(
        "`class` == 'blue whale'"
    ).kind.tolist() == ["meta-class"]
    before, after = (chart.spec["layout"] for chart in (hidden, shown))
    assert before["xaxis"] == after["xaxis"]
    assert before["annotations"] == [n for n in after["annotations"] if "test" not in n["text"]]


def test_a_slider_moves_the_model_and_leaves_the_rest_alone(whale, explorer):
    moved = explorer.meta_class(PARAMS.replace(kappa0=30, prototype_weight=0.5), "blue whale")
    first, second = meta_class_chart(whale).spec, meta_class_chart(moved).spec
    assert first["layout"].pop("annotations")[1:] == second["layout"].pop("annotations")[1:]
    assert first["layout"] == second["layout"]
    assert [t.get("name") for t in first["data"]] == [t.get("name") for t in second["data"]]
    np.testing.assert_allclose(
        points(second["data"][-1])[0], moved.contours.meta_class.center, 1e-6
    )


def test_a_seen_class_gets_its_own_predictive(explorer):
    layout = MetaClassLayout(explorer.meta_class(PARAMS, "seal"), reveal=False)
    assert len(layout.predictives("own")) == len(layout.clouds("own")) == 1


@pytest.mark.parametrize(
    ("rho", "words"),
    [
        (0, "humpback whale, killer whale"),
        (0.5, "humpback whale, killer whale and, for 50%, its prototype"),
        (1, "its prototype, with no weight on humpback whale, killer whale"),
    ],
)
def test_the_words_and_arrows_credit_only_what_has_weight(explorer, rho, words):
    record = explorer.meta_class(PARAMS.replace(prototype_weight=rho), "blue whale")
    layout = MetaClassLayout(record)
    assert layout.description == f"The meta-class of blue whale, built from {words}."
    assert (len(layout.spokes()) > 0, len(layout.pull()) > 0) == (rho < 1, 0 < rho < 1)


def test_printed_labels_keep_off_the_arrows(explorer):
    for name in np.array(explorer.data.class_names)[~explorer.data.seen]:
        record = explorer.meta_class(PARAMS.replace(n_neighbors=3), name)
        contours = record.contours
        starts = [contours.predictives[c].center for c in contours.members]
        walk = np.linspace(starts, contours.meta_class.center, 100).reshape(-1, 2)
        for _, label in MetaClassLayout(record).labels((570, 340), 12, is_still=True):
            assert not ((label.box[0] < walk) & (walk < label.box[1])).all(axis=1).any()


def test_names_stay_text(whale):
    names = tuple(name.replace("killer whale", "<a href=x>orca") for name in whale.class_names)
    assert "&lt;a href=x&gt;orca" in texts(meta_class_chart(replace(whale, class_names=names)))


def test_a_label_with_no_clear_place_is_left_out():
    area = LabelArea(
        np.array([[0.0, 0], [1, 1]]), (200, 120), 12, np.zeros((0, 2)), np.zeros((0, 2))
    )
    placed = []
    for target in np.random.default_rng(0).uniform(size=(30, 2)):
        placed += filter(None, [area.place(LabelRequest(("a long name",), target, 200), placed)])
    assert 4 <= len(placed) < 30
    assert clashes(placed) == []


@pytest.mark.parametrize("params", [PARAMS, Params(n_neighbors=5, prototype_weight=1)])
def test_no_labels_overlap_on_shipped_data(explorer, params):
    check_every_unseen_class(explorer, params)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["animals39", "birds100"])
def test_no_labels_overlap_on_real_photos(real, name):
    explorer = Explorer(real(name))
    for neighbors, rho in ((2, 0), (3, 0), (3, 1), (5, 0)):
        params = Params(kappa1=10, m_ratio=50, s=3, n_neighbors=neighbors, prototype_weight=rho)
        check_every_unseen_class(explorer, params)
