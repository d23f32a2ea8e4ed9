"""`bzsl eval`, `tune` and `compare`: extended and transductive runs, hints, and stopping."""

import io
import shlex
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_imagenet import write_imagenet
from bzsl_app.cli import compare, output
from bzsl_core import Explorer, Params, load_dataset, load_model
from bzsl_core.params import ADAPT_STEPS
from tests.samples import as_tables, toy, write_tables

DATA = toy(sizes=(12,) * 5, unseen=2)
QUICK = ("--models", "flat,v1")


@pytest.fixture
def folder(tmp_path):
    return write_tables(tmp_path / "my data", *as_tables(DATA))


@pytest.fixture
def ctrl_c_early(monkeypatch):
    def progress(share):
        if share > 0.02:
            raise KeyboardInterrupt

    monkeypatch.setattr(output, "progress_bar", lambda label: nullcontext(progress))


def suggested(bzsl):
    return shlex.split(bzsl.err.splitlines()[-1].rpartition(": ")[2])


def test_eval_at_the_defaults_names_the_search(bzsl, folder):
    bzsl("eval", folder, "--normalize", "l2")
    assert "These are the paper's defaults" in bzsl.err
    assert suggested(bzsl)[:3] == ["bzsl", "tune", str(folder)]
    assert "l2" in suggested(bzsl)[-1]
    bzsl("eval", folder, "--kappa1", 1)
    assert "defaults" not in bzsl.err


def test_eval_s_note_has_the_dimension_and_the_origin_of_a_searched_correction(bzsl, folder):
    note = bzsl.json("eval", folder, "--pca", 3, "--prior-correction")["provenance"]
    assert "D = 3. α and β were searched on the test rows" in note


def test_a_transductive_eval_is_marked(bzsl, folder):
    found = bzsl.json("eval", folder, "--transductive")
    expected = Explorer(load_dataset(folder)).evaluate(Params(adapt_steps=ADAPT_STEPS))
    assert (found["H"], found["transductive"]) == (expected.harmonic, True)
    assert "Transductive" in found["provenance"]
    assert "test (transductive)" in bzsl("eval", folder, "--transductive")
    assert not bzsl.json("eval", folder)["transductive"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("eval --transductive --adapt-steps 0", "Leave out one"),
        ("eval --transductive --covariance eszsl", "cannot learn from unlabelled rows"),
        ("tune --extended --ablation v1", "no extended or transductive form"),
        ("compare --models ful", "Did you mean 'full'"),
        ("compare --splits 0", "Use 1 to 100"),
    ],
)
def test_flags_that_cannot_be_honoured_are_refused(bzsl, folder, words, message):
    command, *flags = words.split()
    assert message in bzsl.error(command, folder, *flags)


@pytest.mark.slow
def test_a_plain_search_points_to_the_extended_one(bzsl, folder):
    bzsl("tune", folder, "--transductive")
    _, *words = suggested(bzsl)
    found = bzsl.json(*words)
    assert "--extended" not in bzsl.err
    search = Explorer(load_dataset(folder)).stored_search(extended=True, transductive=True)
    assert (Params(**found["params"]), found["transductive"]) == (search.params, True)
    assert all(notice in bzsl.err for notice in search.notices)


@pytest.mark.slow
def test_a_stopped_search_replaces_no_model_and_says_that_it_stopped(bzsl, folder, ctrl_c_early):
    path = folder.parent / "model.npz"
    found = bzsl.json("tune", folder, "--save", path)
    assert not found["finished"]
    assert "was stopped" in found["provenance"]
    assert "was stopped" in load_model(path).provenance

    path.write_bytes(b"an older model")
    for name in ("model-stopped.npz", "model-stopped-2.npz"):
        assert "was stopped" in bzsl("tune", folder, "--save", path, status=130)
        assert "was stopped" in load_model(path.with_name(name)).provenance
    assert path.read_bytes() == b"an older model"


@pytest.mark.slow
def test_compare_keeps_its_csv_clean_and_tells_of_each_row(bzsl, folder):
    table = pd.read_csv(io.StringIO(bzsl("compare", folder, *QUICK, "--format", "csv")))
    released = "Model,U,S,H,A,Unseen only,Validation H,Settings,provenance"
    assert ",".join(table).startswith(released)
    assert table["H gain low"][1] < table["H gain"][1] < table["H gain high"][1]
    assert f"UBZSL V1, no priors: U {table['U'][1]:.1f}" in bzsl.err
    interval = "[{:.1f}, {:.1f}]".format(*table.loc[0, ["H low", "H high"]])
    assert interval in bzsl("compare", folder, *QUICK, "--format", "latex")
    text = bzsl("compare", folder, "--models", "flat", "--against", "v1")
    assert interval in text
    assert "paired difference from UBZSL V1" in text


@pytest.mark.parametrize("form", ["text", "csv", "latex"])
def test_a_stopped_comparison_prints_its_rows_with_a_mark(bzsl, folder, monkeypatch, form):
    def ctrl_c(comparison, row):
        raise KeyboardInterrupt

    monkeypatch.setattr(compare, "_tell", ctrl_c)
    text = bzsl("compare", folder, *QUICK, "--format", form, status=130)
    assert "UBZSL, no meta-classes" in text
    assert "Stopped early, after 1 of 2 rows." in text


@pytest.mark.parametrize("form", ["text", "csv", "latex"])
def test_every_form_of_a_comparison_names_its_pca_dimension(bzsl, folder, form):
    text = bzsl("compare", folder, "--models", "v1", "--splits", 2, "--pca", 3, "--format", form)
    assert "PCA = 3. Dimensions kept: D = 3." in text


@pytest.mark.slow
def test_compare_over_splits(bzsl, folder, tmp_path):
    words = ("compare", folder, *QUICK, "--splits", 2, "--seen-only")
    text = bzsl(*words, "--by-split", tmp_path / "splits.csv", "--format", "latex")
    assert "Split 2 of 2, UBZSL V1" in bzsl.err
    assert "training rows alone" in text
    assert "t intervals over the splits" in text
    assert "bootstrap" not in text
    by_split = pd.read_csv(tmp_path / "splits.csv")
    assert f"{by_split['H'][::2].mean():.1f} {{" in text


def test_compare_with_a_file_of_scores(bzsl, folder, tmp_path):
    scores = pd.DataFrame(Explorer(DATA).log_likelihood(), columns=DATA.class_names)
    scores["class"] = DATA.y_test
    words = ("compare", folder, "--models", "v1", "--scores", tmp_path / "mine.csv")
    scores.to_csv(tmp_path / "mine.csv", index=False)
    table = pd.read_csv(io.StringIO(bzsl(*words, "--format", "csv"))).set_index("Model")
    assert table["H"]["mine (supplied)"] == pytest.approx(Explorer(DATA).evaluate().harmonic)
    more = ("--prior-correction", "--against", "mine", "--format", "csv")
    corrected = pd.read_csv(io.StringIO(bzsl(*words, *more))).iloc[-1]
    unseen = ",".join(np.array(DATA.class_names)[~DATA.seen])
    alone = bzsl.json("correct", tmp_path / "mine.csv", "--unseen", unseen)
    assert corrected["H gain"] == pytest.approx(alone["H"] - alone["uncorrected"]["H"])
    assert "Not strictly zero-shot" in corrected["Marks"]
    scores[::-1].to_csv(tmp_path / "mine.csv", index=False)
    assert "mine: The true class differs" in bzsl.error(*words)
    scores.drop(columns="class").to_csv(tmp_path / "mine.csv", index=False)
    assert "so edit the file" in bzsl.error(*words)


@pytest.mark.slow
def test_imagenet_starts_each_model_from_its_own_settings(bzsl, tmp_path):
    sizes = {"seen": 12, "unseen": 30, "n_features": 12, "training_rows": 15, "test_rows": 200}
    write_imagenet(tmp_path, **sizes, vector_size=8)
    diagonal = bzsl.json("eval", tmp_path, "--covariance", "diag")
    authors = {"kappa0": 1, "kappa1": 10, "a0": 100, "b0": 10, "n_neighbors": 2}
    assert diagonal["params"].items() >= authors.items()
    assert "as published by the authors" in diagonal["provenance"]
    moved = bzsl.json("eval", tmp_path, "--covariance", "diag", "--s", 2)
    assert moved["params"]["b0"] is None
    assert "given by hand" in moved["provenance"]
    assert (
        "PCA = 4; settings given by hand" in bzsl.json("eval", tmp_path, "--pca", 4)["provenance"]
    )
    assert "settings at their defaults" in bzsl("eval", tmp_path, "--covariance", "tied")
    assert "no figures are published" in bzsl.err
