import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from bzsl_core import InputError, Params, PriorCorrection, load_model
from bzsl_core.evaluation.evaluator import Evaluator
from bzsl_core.evaluation.tasks import Validation
from bzsl_core.families.registry import FAMILIES
from bzsl_core.saved.build import build_model
from bzsl_core.saved.file import model_bytes
from tests import oracles
from tests.samples import toy

DATA = toy(sizes=(40,) * 6, features=8)
#: Written by format version 1, from DATA at kappa1 = 2 and 6 components. Never regenerate it.
VERSION_1 = Path(__file__).with_name("model_v1.npz")


def saved(folder, params, **options):
    path = folder / "model.npz"
    path.write_bytes(model_bytes(build_model(Evaluator(DATA, 6), params, "note", **options)))
    return path


@pytest.mark.parametrize(("kind", "ablation"), [key for key in FAMILIES if key[0] != "nearest"])
def test_every_model_comes_back_with_its_validation_temperature(tmp_path, kind, ablation):
    params = Params(covariance_type=kind, ablation=ablation, prototype_weight=0.5)
    scores = Evaluator(DATA, 6).scores(params) / Validation(DATA, 6).temperature(params)
    found = load_model(saved(tmp_path, params)).predict_proba(DATA.X_test)
    np.testing.assert_allclose(found, softmax(scores, axis=1), atol=1e-6)


def test_a_saved_correction_is_refitted_on_all_rows(tmp_path):
    scores = Evaluator(DATA, 6).scores(Params())
    correction = PriorCorrection(alpha=1, beta=1, unseen=~DATA.seen).fit(scores, DATA.test_labels)
    model = load_model(saved(tmp_path, Params(alpha=1, beta=1), with_correction=True))
    expected = softmax(correction.transform(scores), axis=1)
    np.testing.assert_allclose(model.predict_proba(DATA.X_test), expected, atol=1e-6)


def test_a_new_process_predicts_the_same(tmp_path):
    path = saved(tmp_path, Params())
    np.savez(tmp_path / "rows.npz", features=DATA.X_test)
    command = [sys.executable, "-m", "bzsl_app.cli", "predict", path, tmp_path / "rows.npz"]
    lines = subprocess.check_output(command, text=True).splitlines()[1:]
    best = Evaluator(DATA, 6).predict(Params())
    assert [line.split(",")[1] for line in lines] == [DATA.class_names[c] for c in best]


def test_far_rows_are_flagged(tmp_path):
    model = load_model(saved(tmp_path, Params()))
    assert model.predict(DATA.X_test)["far_from_all"].mean() < 0.1
    assert model.predict(DATA.X_test + 50)["far_from_all"].all()


def test_version_1_still_opens():
    model = load_model(VERSION_1)
    expected = oracles.log_likelihood(DATA, Params(kappa1=2), 6) / model.temperature
    np.testing.assert_allclose(model.predict_proba(DATA.X_test), softmax(expected, axis=1))
    assert model.classes == DATA.class_names


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "version 2.*Upgrade"), ({"means": np.ones(3)}, "cannot be read")],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, change, message):
    np.savez(tmp_path / "model.npz", **dict(np.load(VERSION_1)) | change)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.npz")
