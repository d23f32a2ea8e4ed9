"""The Confusion page's numbers, in Streamlit's own test runner."""

import io

import numpy as np
import pandas as pd
import pytest

from bzsl_app.hosting.host import Host
from bzsl_core import Explorer
from bzsl_core.io import Request
from bzsl_core.io.builtin import opening_params
from tests.app.pages import charts_of, visit

pytestmark = pytest.mark.slow


@pytest.fixture
def host():
    return Host(Request(("digits",)), True)


def test_on_validation_the_matrix_and_its_explanations_hold_every_fold(host):
    explorer, params = Explorer(host.served.data), opening_params("digits")
    confusion = explorer.confusion(params, "validation")
    in_last_fold = confusion.folds == confusion.folds.max()
    wrong = np.flatnonzero(in_last_fold & (confusion.labels != confusion.predicted))[0]
    true, predicted = confusion.labels[wrong], confusion.predicted[wrong]
    query = {"validation_cell": f"{true}-{predicted}", "example": str(confusion.positions[wrong])}
    app = visit(host, "confusion", data="digits", rows="validation", confusion="matrix", **query)
    table = pd.read_csv(io.StringIO(charts_of(app)["confusion-matrix"]["csv"]))
    assert confusion.folds.max() > 0
    assert table["rows"].sum() == explorer.summary(params, "validation").n_rows
    assert "Scored on validation rows" in table["provenance"][0]
    names = [confusion.class_names[c].removesuffix(" (as unseen)") for c in (true, predicted)]
    verdict = "Wrong: **{}** was taken for **{}**.".format(*names)
    assert any(text.value.startswith(verdict) for text in app.markdown)


def test_confused_pairs_mark_their_groups_and_the_share_lost_to_seen_classes(host):
    data = host.served.data
    predicted = Explorer(data).log_likelihood(opening_params("digits")).argmax(axis=1)
    table = (
        visit(host, "confusion", data="digits", rows="test", confusion="pairs").dataframe[0].value
    )
    for side in ("true", "predicted"):
        assert (table[f"{side} group"] == "unseen").equals(table[side].isin(["3", "6"]))
    into_seen = 100 * data.seen[predicted[data.test_labels == 3]].mean()
    shown = table.loc[table["true"] == "3", "% of it into any seen class"]
    assert shown.iloc[0] == pytest.approx(into_seen)
    bars = charts_of(visit(host, "confusion", data="digits", rows="test"))["unseen-outcomes"]
    assert f"{into_seen:.1f}% into a seen class" in bars["description"]
