"""One flow of uploads serves Prior correction and Compare, which agree about every file."""

import numpy as np
import pandas as pd
import pytest

from bzsl_app.hosting.host import Host
from bzsl_core import Explorer
from bzsl_core.calibration import read_scores
from bzsl_core.io import Request
from tests.app.pages import footer_of, scores_of, sliders_in, visit
from tests.samples import as_tables, toy, write_tables

DATA = toy(sizes=(12,) * 5, unseen=2)
THEIRS = {"scores_of": "upload", "correction": "terms", "rows": "test"}


@pytest.fixture
def host(tmp_path):
    return Host(Request((write_tables(tmp_path / "data", *as_tables(DATA)),)), True)


@pytest.fixture(scope="module")
def scores():
    table = pd.DataFrame(Explorer(DATA).log_likelihood(), columns=DATA.class_names)
    return table.assign(**{"class": DATA.y_test})


def upload(app, name, table):
    app.file_uploader[0].set_value((name, table.to_csv(index=False).encode(), "text/csv")).run()
    assert not app.exception
    return app


def compared(host, **link):
    return visit(host, "compare", compare="models", rows="test", **link)


def cells(app, row):
    return [cell.split()[0] for cell in app.table[0].value.loc[row, list("USHA")]]


@pytest.mark.slow
def test_both_pages_use_the_data_set_s_unseen_classes_for_its_test_rows(host, scores):
    roles = np.where(scores["class"] == "kind a", "unseen", "seen")
    app = upload(visit(host, "correction", **THEIRS), "mine.csv", scores.assign(role=roles))
    assert scores_of(app)[2] == f"{Explorer(DATA).evaluate().harmonic:.1f}"
    assert "the data set's unseen classes and not their own" in footer_of(app)
    assert cells(compared(host), 0) == scores_of(app)

    strengths = {"their.file": "mine.csv", "their.alpha": "2"}
    by_hand = scores_of(visit(host, "correction", **THEIRS, **strengths))
    assert cells(compared(host, **strengths), 1) == by_hand != scores_of(app)


@pytest.mark.slow
def test_a_new_file_starts_with_no_correction(host, scores):
    upload(visit(host, "correction", **THEIRS), "first.csv", scores)
    app = visit(host, "correction", **THEIRS, **{"their.alpha": "1"}, alpha="0.5")
    assert sliders_in(app) == {"their.alpha": 1, "their.beta": 0}
    assert sliders_in(upload(app, "second.csv", scores)) == {"their.alpha": 0, "their.beta": 0}


@pytest.mark.slow
def test_a_file_of_other_rows_is_corrected_but_not_compared(host, scores):
    app = upload(compared(host), "mine.csv", scores.assign(remark="fine"))
    upload(app, "short.csv", scores[1:])
    assert len(app.table[0].value) == 1
    assert "scores for 55 rows" in app.warning[0].value
    assert any("Left out" in text.value and "remark" in text.value for text in app.caption)
    assert scores_of(visit(host, "correction", **THEIRS, **{"their.file": "short.csv"}))
    next(each for each in app.button if each.label == "Remove this file").click().run()
    assert not app.warning


@pytest.mark.slow
def test_an_unreadable_file_replaces_nothing_and_a_new_one_can_be_mended(host, scores):
    app = upload(visit(host, "correction", **THEIRS), "mine.csv", scores)
    before = scores_of(app)
    unclear = (
        scores.rename(columns={"class": "verdict"}).assign(rival=DATA.y_test[::-1]).iloc[:, ::-1]
    )
    assert upload(app, "mine.csv", unclear).error
    assert scores_of(app.run()) == before
    assert "Roles" in upload(app, "new.csv", unclear).error[0].value
    for column, role in (("verdict", "class"), ("rival", "ignored")):
        next(box for box in app.selectbox if box.label.endswith(column)).set_value(role).run()
    assert (scores_of(app), list(app.error)) == (before, [])


@pytest.mark.slow
def test_the_files_that_each_page_kept_in_version_1_open_with_their_choices(host, scores):
    session, content = compared(host).session_state["session"], scores.to_csv(index=False).encode()
    session.saved_everywhere.put_files("scores", {"corrected.csv": content})
    choices = {"probabilities": False, "reading": {"roles": {}, "encoding": None}, "unseen": None}
    session.saved_everywhere.put("scores-choices", choices | {"temperature": 7.0})
    session.saved.put_files("compared scores", {"a.csv": content.replace(b"class", b"gold", 1)})
    session.saved.put("compared scores read as", {"a.csv": {"roles": {"gold": "class"}}})
    assert cells(app := compared(host), 0) == cells(app, 1)
    assert visit(host, "correction", **THEIRS).number_input[0].value == 7


@pytest.mark.parametrize("header", ["predicted", "y_pred", "guess"])
def test_a_column_of_answers_is_no_class(tmp_path, scores, header):
    logits = scores[list(DATA.class_names)].to_numpy()
    table = pd.DataFrame(logits).assign(label=DATA.test_labels, **{header: logits.argmax(axis=1)})
    table.to_csv(tmp_path / "scores.csv", index=False)
    scored, notices = read_scores(tmp_path / "scores.csv")
    np.testing.assert_allclose(scored.scores, logits)
    assert any(header in notice for notice in notices)
