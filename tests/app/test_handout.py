"""What a handout and the course hold, against the core, and what their command refuses."""

import base64
import gzip
import itertools
import json
import re
from dataclasses import replace
from importlib.resources import files
from unittest import mock

import pytest
from bs4 import BeautifulSoup

import bzsl_app
from bzsl_app.cli import handout as command
from bzsl_app.cli import main
from bzsl_app.hosting.host import Host
from bzsl_app.lessons import LESSONS
from bzsl_app.lessons.controls import Slider
from bzsl_app.viewer.course import as_html, course_files, scenes
from bzsl_app.viewer.frames import PartList, Prose
from bzsl_app.viewer.grid import tabulate
from bzsl_app.viewer.overview import Overview
from bzsl_core import Explorer, InputError, Params
from bzsl_core.io import Request
from bzsl_core.metrics import by_letter
from bzsl_core.support import no_progress
from tests.app.pages import visit
from tests.samples import toy

LESSON_FILES = sorted(files("bzsl_app.lessons").glob("*.md"))


@pytest.fixture(scope="module")
def explorer():
    return Explorer(toy())


def data_in(page):
    (packed,) = re.findall(rb'<script id="frames" type="text/plain">(.*?)<', page)
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def frames_of(data, name, scene=0, along=0):
    """A display's frames, by the sliders' values."""
    scene = data["scenes"][scene]
    (display,) = (each for each in scene["displays"] if each["name"] == name)
    settings = itertools.product(*(slider["stops"] for slider in scene["sliders"]))
    frames = ([data["parts"][place] for place in frame] for frame in display["frames"][along])
    return dict(zip(settings, frames, strict=True))


def test_every_combination_holds_the_cores_scores_and_marks(explorer, tmp_path):
    params, shares = Params(kappa1=4.25), []
    path = bzsl_app.write_handout(
        explorer, tmp_path / "h.html", params, sliders=" Alpha, K", progress=shares.append
    )
    data = data_in(path.read_bytes())
    assert [slider["name"] for slider in data["scenes"][0]["sliders"]] == ["alpha", "n_neighbors"]
    scores, curves = frames_of(data, "scores"), frames_of(data, "curves", along=1)
    stops = explorer.stops(params, "n_neighbors", "validation")
    assert len(scores) == 21 * len(stops)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    for (alpha, k), (frame,) in scores.items():
        result = explorer.validate(params.replace(alpha=alpha, n_neighbors=k))
        assert json.loads(frame)["values"] == list(by_letter(result).values())
        assert ("Not strictly zero-shot" in frame) == (alpha > 0)
        assert json.loads(curves[alpha, k][5])["y"][stops.index(k)] == result.harmonic
    provenance = frames_of(data, "provenance")
    assert "given by hand" in provenance[0, 2][0]
    assert "chosen by hand on validation" in provenance[0, 1][0]
    along_alpha, along_k = (frames_of(data, "curves-provenance", along=n)[0, 2][0] for n in (0, 1))
    assert "Not strictly zero-shot" in along_alpha
    assert "Not strictly zero-shot" not in along_k
    assert "κ1 = 4.25" in path.read_text("utf-8")


class Sentences:
    kind = "text"

    def text(self, row):
        return f"secret {row}"


@pytest.mark.parametrize("examples", [True, False, None])
def test_only_the_examples_drawn_are_revealed_and_only_on_request(tmp_path, examples):
    data = replace(toy(), examples=Sentences(), name="digits")
    path = tmp_path / "h.html"
    bzsl_app.write_handout(Explorer(data), path, sliders="K", examples=examples)
    examples = bool(examples)
    held = data_in(path.read_bytes())
    traces = [json.loads(t) for frame in frames_of(held, "meta-class").values() for t in frame[3:]]
    drawn = {row for trace in traces for row in trace.get("customdata", [])}
    assert bool(drawn) == examples
    assert held["tooltips"] == {str(row): f"secret {row}" for row in drawn}
    markers = [len(trace["x"]) for trace in traces if trace["mode"] == "markers"]
    assert (max(markers) > 1) == examples
    assert ("with its text" in path.read_text("utf-8")) == examples


def test_no_step_of_the_progress_scores_more_settings_than_another(tmp_path):
    explorer, swept = Explorer(toy()), []
    explorer.sweep = sweep = mock.Mock(wraps=explorer.sweep)
    explorer.confusion = scored = mock.Mock(wraps=explorer.confusion)

    def note(share):
        swept.append((sweep.call_count, scored.call_count))

    bzsl_app.write_handout(explorer, tmp_path / "h.html", sliders="K,ρ", progress=note)
    # Past the opening curves, none is drawn until every setting has been scored alone.
    assert {curves for curves, settings in swept if settings < scored.call_count} == {2}


def test_the_time_left_does_not_count_the_building_of_tables(bzsl, tmp_path, monkeypatch):
    now, curve, estimates = [0.0], Overview.curve, []

    def slow_at_first(*arguments):
        now[0] = max(now[0], 1000)
        return curve(*arguments)

    def tick():
        now[0] += 1
        return now[0]

    def display(bar, *_, **__):
        if (rate := bar.format_dict["rate"]) and bar.n:
            estimates.append((bar.total - bar.n) / rate)

    monkeypatch.setattr(Overview, "curve", slow_at_first)
    monkeypatch.setattr("tqdm.std.time", tick)
    monkeypatch.setattr("tqdm.std.tqdm.display", display)
    bzsl("handout", "digits", tmp_path / "h.html", "--sliders", "s")
    assert 0 < max(estimates) < 200


def test_a_baseline_has_its_own_sliders_and_no_meta_class(explorer, tmp_path):
    path, params = tmp_path / "h.html", Params(covariance_type="eszsl")
    bzsl_app.write_handout(explorer, path, params, sliders="feature-ridge", rows="test")
    names = [display["name"] for display in data_in(path.read_bytes())["scenes"][0]["displays"]]
    assert names == ["scores", "confusion", "provenance", "curves", "curves-provenance"]


def test_a_setting_that_the_model_refuses_has_no_frame():
    def contents_at(values):
        if values["k"] == 2:
            raise InputError("No.")
        return {"words": [Prose("same")]}

    (display,) = tabulate([Slider("k", "K", (1, 2, 3), 1)], contents_at, PartList(), no_progress)
    assert display["frames"] == [[[0], None, [0]]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("digits h.html --sliders kappa0,kappa1,beta", "25 × 25 × 41 = 25,625 combinations"),
        ("digits h.html --sliders s,K,alpha,beta", "1 to 3 sliders, not 4"),
        ("digits h.html --sliders kapa1", "no slider 'kapa1'. Use: "),
        ("digits h.html --sliders m_ratio --m 100", "no slider 'm_ratio'"),
        ("digits h.html --class 33", "There is no class '33'"),
        ("digits h.pdf", "End its name with .html"),
        ("digits nowhere/h.html", "Name a file in a folder that exists"),
        ("lessons course --kappa1 3", "Leave out the flags"),
    ],
)
def test_what_cannot_be_made_is_refused_before_any_scoring(
    words, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Explorer, "evaluate", None)
    assert main(["handout", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("h.*"))


def test_the_command_takes_evals_flags_and_says_what_the_file_reveals(tmp_path, capsys, built_in):
    path = tmp_path / "h.html"
    flags = ["--sliders=K", "--kappa1=3", "--pca=8", "--class=6", "--rows=test"]
    assert main(["handout", "digits", str(path), *flags]) == 0
    assert "reveals each example that it draws" in capsys.readouterr().err
    data = data_in(path.read_bytes())
    result = Explorer(built_in("digits"), 8).evaluate(Params(kappa1=3, n_neighbors=5))
    scores = json.loads(frames_of(data, "scores")[(5,)][0])["values"]
    assert scores == pytest.approx(list(by_letter(result).values()))
    assert "meta-class of 6" in frames_of(data, "meta-class")[(5,)][0]


def test_the_course_holds_each_scene_of_a_lesson_with_its_own_answer():
    data = data_in(course_files(lessons={"zero-shot": LESSONS["zero-shot"]})["zero-shot.html"])
    whale, cat, _ = (frames_of(data, "answer", scene)[()][0] for scene in range(3))
    assert "<strong>humpback whale and killer whale</strong>" in whale
    assert "whale and" not in cat


@pytest.mark.parametrize("path", LESSON_FILES, ids=lambda path: path.stem)
def test_every_formula_of_the_course_is_set_with_no_source_left(path):
    source = path.read_text("utf-8")
    page = BeautifulSoup(as_html(source), "html.parser")
    formulas = page.find_all("math")
    assert len(formulas) == source.replace("$$", "$").count("$") // 2
    for formula in formulas:
        assert not re.search(r"[\\&$_{}]|align|begin", formula.get_text())


def test_a_lessons_scenes_begin_at_its_defaults_and_follow_its_choices():
    assert all(next(scenes(kind)).state == kind.scene().state for kind in LESSONS.values())
    assert [list(scene.state) for scene in scenes(LESSONS["fooling"])] == [
        ["trap", "tried", "rows"],
        *[["trap", "picture"]] * 3,
    ]


def test_the_course_is_written_again_without_harm_to_an_edited_page(tmp_path, monkeypatch, capsys):
    files = course_files(lessons={"zero-shot": LESSONS["zero-shot"]})
    monkeypatch.setattr(command, "course_files", lambda progress: files)
    words, index = ["handout", "lessons", str(tmp_path / "new")], tmp_path / "new" / "index.html"
    assert main(words) == main(words) == 0
    links = set(re.findall(r'href="([\w.-]+)"', index.read_text("utf-8")))
    assert links == {page.name for page in index.parent.glob("*.html")}
    index.write_text("mine")
    assert main(words) == 2
    assert index.read_text() == "mine"


@pytest.mark.parametrize("query", [{"rows": "test"}, {"class": "C"}])
def test_export_offers_the_class_on_screen_and_a_built_in_sets_examples(query):
    app = visit(Host(Request(("letters",)), True), "explore", **query)
    app.session_state["export"] = True
    lists = {each.label: each.value for each in app.run().selectbox}
    assert lists["Meta-class of"] == lists["Class"] == query.get("class", "R")
    assert next(each.value for each in app.checkbox if each.label == "Include the examples")
