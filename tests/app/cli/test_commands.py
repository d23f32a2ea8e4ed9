import io
import json
import socket

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from bzsl_core import Explorer, Params, load_dataset, load_model
from bzsl_core.metrics import by_letter
from tests.samples import as_tables, assert_same_data, toy, write_tables

DATA = toy(test_rows=30)


@pytest.fixture
def folder(tmp_path):
    return write_tables(tmp_path / "data", *as_tables(DATA))


def scores_of(output):
    return {letter: output[letter] for letter in "USHA"}


def test_eval_passes_every_flag_on(bzsl, folder):
    flags = "--kappa0 2 --kappa1 0.5 --m 40 --s 2 --neighbors 3 --alpha 1 --beta -0.5 --pca 4"
    found = bzsl.json("eval", folder, *flags.split(), "--no-standardize", "--validation")
    params = Params(kappa0=2, kappa1=0.5, m=40, s=2, n_neighbors=3, alpha=1, beta=-0.5)
    assert Params(**found["params"]) == params
    assert scores_of(found) == by_letter(Explorer(DATA, 4).evaluate(params))
    assert found["validation"] == by_letter(Explorer(DATA, 4).validate(params))
    assert not found["strictly_zero_shot"]


def test_eval_warns_of_a_beta_that_would_not_carry_over(bzsl):
    bzsl("eval", "letters", "--sample", 0.1, "--beta", 1, "--validation")
    assert "acts in opposite directions" in bzsl.err


def test_text_output_carries_its_marks(bzsl):
    text = bzsl("eval", "animals", "--alpha", 1, "--shots", 2)
    assert all(mark in text for mark in ("(simulated)", "Not strictly zero-shot", "any_shot"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["animals39", "birds100"])
def test_the_reference_scores(bzsl, reference_data, real, name):
    rows = json.loads((reference_data / "reference.json").read_text())[name]
    explorers = {500: Explorer(real(name), 500), None: Explorer(real(name), None)}
    for row in rows:
        params = Params(**{k: v for k, v in row.items() if k not in (*"USHA", "n_components")})
        # The reference follows the authors' tie rule.
        found = by_letter(explorers[row["n_components"]].evaluate(params.replace(ties="order")))
        assert found == pytest.approx(scores_of(row), abs=0.1)
    found = bzsl.json("eval", reference_data / name, "--m", 25_000, "--pca", 500, "--ties", "order")
    assert scores_of(found) == pytest.approx(scores_of(rows[0]), abs=0.1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("eval nowhere", "no file or folder at nowhere"),
        ("eval letters --kappa0 big", "kappa0 is 'big'. Use a number"),
        ("eval letters --neighbors 20", "at most 19"),
        ("eval letters --pca -3", "PCA dimension"),
        ("eval letters --unseen Ä", "no class 'Ä'"),
        ("eval letters --target-prior 1,2 --alpha 1", "2 weights for 26 classes"),
        ("eval letters --shots 11", "Use 0 to 10"),
        ("eval letters --sample 0", "above 0"),
        ("eval letters --save nowhere/model.npz", "folder that exists"),
        ("tune letters --all-rows", "Add --save"),
        ("predict nowhere.npz rows.csv", "no file at nowhere.npz"),
        ("serve nowhere --no-browser", "no file or folder"),
        ("--port 0", "from 1 to 65535"),
    ],
)
def test_bad_input_gives_a_remedy(bzsl, words, message):
    assert message in bzsl.error(*words.split())


def test_a_busy_port(bzsl):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Use another --port" in bzsl.error("serve", "--port", taken.getsockname()[1])


def test_tune_then_correct_then_save(bzsl, folder, tmp_path):
    plain = bzsl.json("tune", folder)
    expected = Explorer(load_dataset(folder)).evaluate(Params(**plain["params"]))
    assert scores_of(plain) == by_letter(expected)
    path = tmp_path / "model.npz"
    corrected = bzsl.json("tune", folder, "--prior-correction", "--save", path, "--with-correction")
    assert "uses test labels" in bzsl.err
    assert (corrected["uncorrected"], len(corrected["folds"])) == (scores_of(plain), 2)
    assert "search on validation. Not strictly zero-shot" in load_model(path).provenance


def test_field_data_from_tables_to_predictions(bzsl, tmp_path):
    samples, attributes = as_tables(toy(sizes=[1, 2, 3] * 8, unseen=2, test_rows=0))
    names = {"kind b": "=1+1"}
    write_tables(tmp_path, samples.drop(columns="split").replace(names), attributes.replace(names))
    model = tmp_path / "model.npz"
    found = bzsl.json("eval", tmp_path, "--save", model, "--all-rows")
    assert scores_of(found) == dict.fromkeys("USHA")
    assert found["validation"]["S"] > 0
    assert "n/a" in bzsl("eval", tmp_path / "samples.csv")

    rows = samples.iloc[:, :1:-1].assign(ID=[f"00{n}" for n in range(len(samples))])
    rows.to_csv(tmp_path / "new.tsv", sep="\t", index=False)
    table = pd.read_csv(
        io.StringIO(bzsl("predict", model, tmp_path / "new.tsv")), dtype={"id": str}
    )
    expected = load_model(model).predict_table(samples)
    assert table["class_1"].tolist() == expected["class_1"].replace("=1+1", "'=1+1").tolist()
    assert "'=1+1" in table["class_1"].tolist()
    assert table["id"][7] == "007"
    rows.replace("0047", "Total").to_csv(tmp_path / "new.tsv", sep="\t", index=False)
    assert "row 49 ('Total') is a summary" in bzsl.error("predict", model, tmp_path / "new.tsv")
    assert "is an input" in bzsl.error("predict", model, tmp_path / "new.tsv", "--output", model)


def test_convert_round_trips_and_overwrites_nothing(bzsl, tmp_path, built_in):
    bzsl("convert", "animals", tmp_path / "out")
    found = load_dataset(tmp_path / "out")
    assert_same_data(found, built_in("animals"))
    assert list(found.attributes) == list(built_in("animals").attributes)
    assert found.simulated
    assert len(found.validation_classes) == 5
    assert "already holds" in bzsl.error("convert", "digits", tmp_path / "out")


def test_correct_reads_logits_and_probabilities_alike(bzsl, tmp_path):
    logits = Explorer(DATA).log_likelihood() / 5
    table = pd.DataFrame(softmax(logits, axis=1), columns=DATA.class_names).assign(
        Label=DATA.y_test
    )
    table.to_csv(tmp_path / "scores.csv", sep=";", decimal=",")
    np.savez(tmp_path / "scores.npz", logits=logits, labels=DATA.test_labels, unseen=[6, 7, 8])
    expected = pytest.approx(by_letter(Explorer(DATA).evaluate(Params(alpha=1, beta=1))))
    strengths, out = ("--alpha", 1, "--beta", 1), tmp_path / "out.csv"
    assert scores_of(bzsl.json("correct", tmp_path / "scores.npz", *strengths)) == expected
    unseen = ("--unseen", "kind g,kind h", "--unseen", "kind i")
    found = bzsl.json("correct", tmp_path / "scores.csv", *strengths, *unseen, "--output", out)
    assert scores_of(found) == expected
    written = pd.read_csv(out)
    assert 100 * (written["class"] == written["corrected"]).mean() == pytest.approx(found["A"])
    assert "n/a" in bzsl("correct", tmp_path / "scores.csv")
    table.drop(columns="kind a").to_csv(tmp_path / "scores.csv")
    assert "'kind a', but no column" in bzsl.error("correct", tmp_path / "scores.csv")


def test_correct_takes_roles_and_an_encoding(bzsl, tmp_path):
    rows = ["вид,кот,пёс,вес", *["кот,2,0,4", "пёс,0,1,9", "пёс,1,0,7"] * 4]
    (tmp_path / "scores.csv").write_text("\n".join(rows), encoding="cp1251")
    flags = ["--encoding=cp1251", "--role=вид=class", "--role=вес=ignored", "--unseen=пёс"]
    found = bzsl.json("correct", tmp_path / "scores.csv", *flags, "--alpha=0")
    assert (found["U"], found["S"]) == (50, 100)


def test_a_folder_s_name_stays_text_in_a_latex_caption(bzsl, tmp_path):
    folder = write_tables(tmp_path / "50%_done", *as_tables(toy(sizes=(9,) * 3, unseen=2)))
    text = bzsl("compare", folder, "--models", "eszsl", "--format", "latex")
    assert r"Data: 50\%\_done" in text
