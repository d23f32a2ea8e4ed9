"""`bzsl report` and `write_report`: what they write, and what they refuse."""

import io
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from bzsl_app.export.folder import write_folder
from bzsl_app.report import write_report
from bzsl_core import Dataset, Explorer, InputError, Params, load_dataset
from tests.stand_in import use_stand_in, write_colours, write_photos

pytest.importorskip("matplotlib")

from bzsl_app.report.confusion import confusion_figure
from bzsl_app.report.curves import curves_figure
from bzsl_app.report.meta_class import meta_class_figure
from bzsl_app.report.style import images_of, paper_style

PARAMS = Params(kappa1=1)
AWKWARD = ("$\\frac{$", "<script>x", "=1+1", "a_b & 5%", "../up", "鯨")


def small(names="abcdef"):
    """Six classes around a circle, of which the last two are unseen."""
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(6), 20)
    angles = np.radians([0, 90, 180, 270, 45, 225])
    centers = 3 * np.column_stack([np.cos(angles), np.sin(angles)])
    is_test = (labels > 3) | (np.arange(len(labels)) % 4 == 0)
    return Dataset(
        features=centers[labels] + rng.standard_normal((len(labels), 2)),
        labels=labels,
        attributes=pd.DataFrame(centers, list(names), ["x", "y"]),
        train_rows=np.flatnonzero(~is_test),
        test_rows=np.flatnonzero(is_test),
        name="<b>small",
        simulated=True,
    )


@pytest.fixture(scope="module")
def explorer():
    return Explorer(small())


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    explorer, folder = Explorer(small(AWKWARD)), tmp_path_factory.mktemp("report") / "new"
    params = PARAMS.replace(alpha=0.5, adapt_steps=1)
    return explorer, write_report(explorer, folder, params, classes=["../up"])


@pytest.mark.slow
def test_bands_are_the_curves_intervals(explorer):
    curve = explorer.sweep(PARAMS, "kappa1", [0.1, 1, 10], rows="test", intervals=True)
    with paper_style():
        (axes,) = curves_figure([curve], curve.provenance, 3.3).axes
    table = curve.to_frame()
    for letter, line, band in zip("USH", axes.lines, axes.collections, strict=False):
        assert line.get_ydata().tolist() == table[letter].tolist()
        ends = {*table[f"{letter} low"], *table[f"{letter} high"]}
        assert set(band.get_paths()[0].vertices[:, 1]) == ends
    assert axes.lines[-1].get_xdata()[0] == PARAMS.kappa1


def test_each_cells_number_stands_at_its_true_and_predicted_class():
    data = small()
    record = Explorer(replace(data, labels=5 - data.labels)).confusion(PARAMS)  # unseen first
    with paper_style():
        axes = confusion_figure(record, 3.3).axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names == list("cdefab")
    drawn = {tuple(names[i] for i in t.get_position()[::-1]): t.get_text() for t in axes.texts}
    cells = record.to_frame().set_index(["true", "predicted"])["percent"]
    assert drawn == {pair: f"{share:.0f}" for pair, share in cells.items()}


@pytest.mark.slow
def test_printed_labels_do_not_overlap(built_in):
    explorer = Explorer(built_in("animals"))
    for name in np.array(explorer.data.class_names)[~explorer.data.seen]:
        record = explorer.meta_class(Params(n_neighbors=3), name)
        with paper_style():
            figure = meta_class_figure(record, 3.3)
            boxes = [text.get_window_extent() for text in figure.axes[0].texts]
        assert len(boxes) >= 5
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.slow
def test_photos_show_the_class_its_main_rival_and_its_members(tmp_path, monkeypatch):
    use_stand_in(monkeypatch, tmp_path)
    write_colours(write_photos(tmp_path / "photos"))
    data = load_dataset(tmp_path / "photos")
    record = Explorer(data).meta_class(PARAMS, data.class_names[np.argmin(data.seen)])
    with paper_style():
        figure = meta_class_figure(record, 3.3)
        svg = images_of(figure)["svg"]
    names = list(dict.fromkeys([record.name, record.rivals[0], *record.members]))
    assert [axes.get_xlabel() for axes in figure.axes[2:]] == names
    assert svg.count(b"<image") == len(names)


@pytest.mark.slow
def test_figures_are_vectors_at_column_width_with_provenance_beside_them(awkward):
    _, report = awkward
    folder = report.page.parent
    assert sorted(report.files) == sorted(folder.iterdir())
    for name in ("map", "remedies", "meta-class-1-up", "leads-1-up", "curves", "confusion"):
        drawing = (folder / f"{name}.svg").read_text("utf-8")
        assert 'width="237.6pt"' in drawing
        assert "<image" not in drawing
        assert "Simulated data · Not strictly zero-shot · Transductive" in drawing
        assert "training rows" not in drawing
        assert "training rows" in (folder / f"{name}.txt").read_text("utf-8")
        assert b"/Type3" not in (folder / f"{name}.pdf").read_bytes()


@pytest.mark.slow
def test_the_page_is_whole_and_users_text_stays_text(awkward):
    explorer, report = awkward
    page = report.page.read_text("utf-8")
    assert len(re.findall('src="data:image/svg', page)) == page.count("src=") == 7
    assert not re.search("<script|<b>|href=|url\\(", page)
    assert "Zero-shot learning on <b>small" in unescape(page)
    assert f"<td>{explorer.evaluate(report.params).harmonic:.1f}<small>[" in page
    assert any("draws boxes" in notice and "鯨" in notice for notice in report.notices)
    assert "'=1+1" in (report.page.parent / "confusion.csv").read_text("utf-8")


@pytest.mark.slow
def test_the_tables_are_the_explorers_and_no_row_claims_anothers_rows(awkward):
    explorer, report = awkward
    scores, diagnosis, landscape = (
        pd.read_csv(report.page.parent / f"{name}.csv")
        for name in ("scores", "diagnosis", "landscape")
    )
    assert scores["H"][1] == pytest.approx(explorer.validate(report.params).harmonic, abs=0.06)
    assert "test rows" not in scores["provenance"][1]
    expected = explorer.diagnose(report.params, "test").to_frame()
    np.testing.assert_allclose(diagnosis["Best blend"], expected["best_blend"], atol=0.06)
    expected = explorer.landscape(report.params).to_frame()
    np.testing.assert_allclose(landscape["H"], expected["H"], atol=0.06)
    assert "on validation rows" in (report.page.parent / "landscape.txt").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_paper_that_includes_everything_compiles(awkward, tmp_path):
    _, report = awkward
    commands = {".tex": "input", ".pdf": "includegraphics"}
    body = [rf"\{commands[f.suffix]}{{{f}}}\par" for f in report.files if f.suffix in commands]
    head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text("\n".join([head, *body, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300)
    assert len(body) == 11
    assert done.returncode == 0, done.stdout[-1000:]


@pytest.mark.slow
def test_the_command_searches_on_validation_unless_a_setting_is_given(bzsl, tmp_path):
    assert str(tmp_path / "report.html") in bzsl("report", "digits", tmp_path, "--class", "6")
    scores, tuned = pd.read_csv(tmp_path / "scores.csv"), bzsl.json("tune", "digits")
    assert "chosen by the search on validation" in scores["provenance"][0]
    assert scores["H"][0] == pytest.approx(tuned["H"], abs=0.06)
    bzsl("report", "digits", tmp_path, "--class", "6", "--kappa1", "2")
    assert "κ1 = 2," in (tmp_path / "meta-class-1-6.txt").read_text("utf-8")


@pytest.mark.slow
def test_with_no_unseen_test_rows_the_report_is_on_validation(tmp_path):
    data = small()
    data = replace(data, test_rows=data.test_rows[data.seen[data.test_labels]])
    report = write_report(Explorer(data), tmp_path, PARAMS)
    assert "on validation rows" in (tmp_path / "curves.txt").read_text("utf-8")
    assert any("validation task" in notice for notice in report.notices)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"classes": ["z"]}, "There is no class 'z'"),
        ({"width": float("nan")}, "3 to 12 inches"),
        ({"params": Params(covariance_type="eszsl")}, "is a baseline"),
        ({"params": PARAMS, "prototypes": True}, "no search for prototypes"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_made(explorer, tmp_path, choices, message):
    with pytest.raises(InputError, match=message):
        write_report(explorer, tmp_path / "new", **choices)
    assert not (tmp_path / "new").exists()


def test_no_input_and_no_other_file_is_written_over(tmp_path):
    mine = tmp_path / "scores.csv"
    mine.write_text("mine")
    files = {"first.txt": b"", "scores.csv": b""}
    with pytest.raises(InputError, match="is an input"):
        write_folder(tmp_path, "report", files, [mine])
    with pytest.raises(InputError, match="is not from a report"):
        write_folder(tmp_path, "report", files, [])
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_second_write_replaces_and_removes_only_its_own_unchanged_files(tmp_path):
    write_folder(tmp_path, "report", {"a": b"1", "old": b"1", "edited": b"1"})
    (tmp_path / "edited").write_bytes(b"mine")
    (tmp_path / "notes").write_bytes(b"mine")
    (notice,) = write_folder(tmp_path, "report", {"a": b"2"}).notices
    assert notice.startswith("edited belongs to an earlier report")
    left = contents(tmp_path)
    del left["report-files.json"]
    assert left == {"a": b"2", "edited": b"mine", "notes": b"mine"}


@pytest.mark.parametrize("name", ["scores.tex", "curves.pdf"])
def test_an_edited_or_a_users_file_in_a_reports_folder_stops_the_write(tmp_path, name):
    write_folder(tmp_path, "report", {"a": b"1", "scores.tex": b"1"})
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"would replace {name} in"):
        write_folder(tmp_path, "report", {"a": b"2", "scores.tex": b"2", "curves.pdf": b"2"})
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_a_wide_figure_has_large_type_and_fits_a_slide(explorer):
    curve = explorer.sweep(PARAMS, "kappa1", [0.1, 1], rows="test", intervals=True)
    with paper_style(10):
        curves = curves_figure([curve] * 5, curve.provenance, 10)
        contours = meta_class_figure(explorer.meta_class(PARAMS, "e"), 10)
        png = images_of(contours)["png"]
    assert curves.axes[0].xaxis.label.get_fontsize() == 14
    assert min(text.get_fontsize() for text in contours.axes[0].texts) > 10
    assert [4 < figure.get_figheight() < 7.5 for figure in (curves, contours)] == [True, True]
    assert Image.open(io.BytesIO(png)).width == 3000


def test_the_command_refuses_a_place_that_would_spoil_the_data(bzsl, tmp_path):
    (tmp_path / "a.csv").write_text("x")
    assert "is a file" in bzsl.error("report", "digits", tmp_path / "a.csv")
    assert "taken for data" in bzsl.error("report", tmp_path, tmp_path / "paper")
    assert "one or the other" in bzsl.error("report", "digits", "x", "--s", "1", "--extended")


def test_without_matplotlib_one_line_says_what_to_install(bzsl, tmp_path, monkeypatch):
    monkeypatch.setattr("bzsl_app.report.write.find_spec", lambda name: None)
    (line,) = bzsl.error("report", "digits", tmp_path).splitlines()
    assert "pip install 'bzsl[report]'" in line


def test_a_matrix_too_fine_for_names_shows_its_two_groups(explorer):
    labels = np.arange(60)
    many = {"class_names": tuple(map(str, labels)), "seen": labels < 50, "predicted": labels}
    record = replace(explorer.confusion(PARAMS), labels=labels, **many)
    with paper_style():
        axes = confusion_figure(record, 3.3).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["seen", "unseen"]
    assert sorted(len(tiles.get_paths()) for tiles in axes.collections) == [10, 50]
