"""One's own estimator as a row of a comparison, and the baselines that are built that way."""

import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from bzsl_core import Dataset, Explorer, InputError, load_dataset
from bzsl_core.families.eszsl import ESZSL
from bzsl_core.params import PARAMETERS
from bzsl_core.selection.baselines import DirectAttributePrediction
from tests.samples import as_tables, toy, write_tables

DATA = toy(sizes=(12,) * 6, unseen=3)
SCORES = ["U", "S", "H", "A", "Unseen only", "Validation H", "H low", "H high"]


class LiteralESZSL(BaseEstimator):
    """ESZSL by its formula, with its classes in an order of its own."""

    fitted_on: ClassVar = []

    def __init__(self, attributes=None, features=1.0, classes=1.0, fault=None):
        self.attributes, self.features, self.classes = attributes, features, classes
        self.fault = fault

    def fit(self, X, y):
        self.fitted_on.append(X)
        if self.fault == "raises":
            raise ZeroDivisionError("no good")
        Y = pd.get_dummies(y).astype(float)
        A = self.attributes.loc[Y.columns].to_numpy()
        left = np.linalg.inv(X.T @ X + self.features * np.eye(X.shape[1]))
        right = np.linalg.inv(A.T @ A + self.classes * np.eye(A.shape[1]))
        self.V_ = left @ X.T @ Y.to_numpy() @ A @ right
        self.classes_ = Y.columns if self.fault == "forgets" else self.attributes.index[::-1]
        return self

    def decision_function(self, X):
        scores = X @ self.V_ @ self.attributes.loc[self.classes_].to_numpy().T
        return {"nan": scores * np.nan, "narrow": scores[:, 1:]}.get(self.fault, scores)


@pytest.mark.parametrize("choice", [{}, pytest.param({"splits": 2}, marks=pytest.mark.slow)])
def test_an_estimator_scores_as_the_family_that_it_copies(choice, monkeypatch):
    ridges = (0.1, 100.0)
    for name in ("feature_ridge", "attribute_ridge"):
        monkeypatch.setitem(PARAMETERS, name, replace(PARAMETERS[name], stops=ridges))
        monkeypatch.setitem(ESZSL.grid, name, ridges)
    grid = [{"features": [first], "classes": ridges} for first in ridges]
    methods = {"mine": (LiteralESZSL(), grid)}
    data = replace(toy(sizes=(30,) * 6, unseen=3), standardize=not choice)
    table = (
        Explorer(data).compare(["eszsl", "eszsl-stacking"], methods=methods, **choice).to_frame()
    )
    assert list(table["Name"]) == ["eszsl", "eszsl-stacking", "mine", "mine-stacking"]
    np.testing.assert_allclose(table[SCORES][2:], table[SCORES][:2])
    assert table["H"][2] != table["H"][3]


def test_an_estimator_is_fitted_on_no_test_row_and_is_left_unfitted():
    estimator, LiteralESZSL.fitted_on = LiteralESZSL(), []
    Explorer(DATA).compare([], methods={"mine": estimator})
    assert set(np.concatenate(estimator.fitted_on)[:, 0]) == set(DATA.X_train[:, 0])
    assert estimator.attributes is None


def test_a_pipeline_s_step_is_given_the_attributes():
    methods = {
        "bare": LiteralESZSL(),
        "piped": make_pipeline(FunctionTransformer(), LiteralESZSL()),
    }
    bare, _, piped, _ = Explorer(DATA).compare([], methods=methods).rows
    assert bare.result == piped.result


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raises", r"ZeroDivisionError: no good \(test_methods.py, line \d+\)"),
        ("forgets", "classes_ holds .* must list the 6 classes"),
        ("nan", "row 1, column 1 is nan"),
        ("narrow", r"decision_function gave shape \(\d+, 5\)"),
    ],
)
def test_an_estimator_that_fails_says_why_and_leaves_the_other_rows(fault, message):
    methods = {"bad": (LiteralESZSL(), {"fault": [fault]}), "good": LiteralESZSL()}
    comparison = Explorer(DATA).compare("v1", methods=methods)
    (error,) = comparison.errors
    assert re.match(f"bad failed at fault = {fault}: .*{message}", error)
    assert error in repr(comparison)
    assert error in comparison.provenance
    table = comparison.to_frame()
    assert list(table["H"].isna()) == list(table["Marks"] == "Failed") == [0, 1, 1, 0, 0]
    assert comparison.finished


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"mine": (LogisticRegression(), {})}, "needs a parameter named attributes"),
        ({"mine": (LiteralESZSL(), {"ridge": [1]})}, "mine has no ridge. It has: attributes"),
        ({"mine": (LiteralESZSL(), {"features": 1})}, r"not \(estimator, grid\).*list"),
        ({"mine": 3}, r"not \(estimator, grid\)"),
        ({"mine": "absent.py:mine"}, "names no Python file"),
        ({"full": LiteralESZSL()}, "bzsl has a model named 'full'"),
    ],
)
def test_what_is_no_method_is_refused_before_any_search(methods, message):
    with pytest.raises(InputError, match=message):
        Explorer(DATA).compare(methods=methods, progress=pytest.fail)


def test_direct_attribute_prediction_is_lampert_s_product():
    has = (DATA.attributes > DATA.attributes[DATA.seen].mean()).to_numpy()
    expected = np.ones((len(DATA.X_test), len(has)))
    for column in has.T:
        targets = column[DATA.train_labels]
        posterior = GaussianNB().fit(DATA.X_train, targets).predict_proba(DATA.X_test)
        ratios = posterior.clip(1e-6) / [1 - targets.mean(), targets.mean()]
        expected *= ratios[:, column.astype(int)]
    model = DirectAttributePrediction(DATA.attributes).fit(DATA.X_train, DATA.y_train)
    np.testing.assert_allclose(np.exp(model.decision_function(DATA.X_test)), expected)


@pytest.mark.slow
def test_where_classes_differ_only_in_spread_naive_bayes_is_chosen_and_wins():
    rng = np.random.default_rng(0)
    attributes = np.array([[c >> bit & 1 for bit in range(4)] for c in range(16)])
    labels = np.repeat(range(16), 30)
    rows = rng.normal(size=(len(labels), 12)) * 5.0 ** attributes[labels].repeat(3, axis=1)
    is_test = np.isin(labels, [3, 5, 10, 12]) | (np.arange(len(labels)) % 5 == 0)
    parts = rows[~is_test], labels[~is_test], rows[is_test], labels[is_test]
    eszsl, dap = Explorer(Dataset.from_arrays(*parts, attributes)).compare("eszsl,dap").rows
    assert dap.settings == "classifier = naive Bayes"
    assert eszsl.unseen_only < 40 < 85 < dap.unseen_only


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1, 1e6])
def test_logistic_regression_is_scikit_learn_s_in_any_unit(unit):
    (row,) = Explorer(replace(DATA, features=DATA.features * unit)).compare("logistic").rows
    center, scale = DATA.X_train.mean(axis=0), np.sqrt(DATA.X_train.var(axis=0).mean())
    model = LogisticRegression(C=float(row.settings.removeprefix("C = ")))
    model.fit((DATA.X_train - center) / scale, DATA.y_train)
    is_seen = DATA.seen[DATA.test_labels]
    found = model.predict((DATA.X_test[is_seen] - center) / scale)
    assert row.result.seen == pytest.approx(
        100 * balanced_accuracy_score(DATA.y_test[is_seen], found)
    )
    assert row.result.unseen == row.result.harmonic == 0
    assert np.isnan(row.unseen_only)


@pytest.mark.slow
def test_the_manual_s_method_runs_from_its_file_and_equals_the_baseline(
    tmp_path, monkeypatch, bzsl
):
    page = (Path(__file__).parents[3] / "docs" / "comparing.md").read_text(encoding="utf-8")
    source, call = re.findall(r"```python\n(.*?)```", page.split("## Your own method")[1], re.S)[:2]
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("my_dap.py").write_text(source, encoding="utf-8")
    folder = write_tables(tmp_path / "data", *as_tables(DATA))
    names = {"explorer": Explorer(load_dataset(folder))}
    exec(call, names)
    table = names["comparison"].to_frame().set_index("Name")
    assert table["H"].notna().all()

    printed = bzsl(
        "compare", folder, "--models=dap", "--method=my_dap.py:mine", "--against=mine", "--splits=2"
    )
    assert re.search(rf"^mine +{table['U']['mine']:.1f} +{table['S']['mine']:.1f}", printed, re.M)
    assert "paired difference from mine" in printed
    own = __import__("my_dap").DAP(DATA.attributes, GaussianNB())
    own, ours = (
        model.fit(DATA.X_train, DATA.y_train).decision_function(DATA.X_test)
        for model in (own, DirectAttributePrediction(DATA.attributes))
    )
    np.testing.assert_allclose(own, ours)
