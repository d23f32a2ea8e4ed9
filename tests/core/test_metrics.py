import numpy as np
import pytest

from bzsl_core.inspection.confusion import confusion_cells, most_confused
from bzsl_core.metrics import Predictions, json_scores, score_predictions
from tests import oracles

SEEN = np.array([True, True, False, False])
LABELS = np.array([0, 0, 0, 0, 1, 2, 2])
PREDICTIONS = np.array([0, 0, 0, 2, 0, 2, 1])


def test_scores_are_per_class_over_classes_with_rows():
    found = json_scores(score_predictions(LABELS, PREDICTIONS, SEEN))
    assert found == pytest.approx({"U": 50, "S": 37.5, "H": 300 / 7, "A": 400 / 7})


def test_no_rows_give_null_and_no_hits_give_zero():
    found = json_scores(score_predictions(LABELS[:2], PREDICTIONS[:2], SEEN))
    assert found == {"U": None, "S": 100, "H": None, "A": 100}
    assert score_predictions(LABELS, np.full(7, 3), SEEN).harmonic == 0


def test_confusion():
    cells = confusion_cells(LABELS, PREDICTIONS, np.arange(4))
    assert cells.to_numpy().tolist()[:2] == [[1, 0, 1, 100], [0, 0, 3, 75]]
    assert most_confused(cells, 2) == [1, 0]


def test_intervals_agree_with_literal_resampling():
    rng = np.random.default_rng(1)
    labels = np.repeat(range(4), [30, 80, 50, 40])
    before = np.where(rng.random(200) < 0.6, labels, (labels + 1) % 4)
    after = np.where(rng.random(200) < 0.15, labels, before)
    draws = []
    for _ in range(2000):
        own = [np.flatnonzero(labels == c) for c in range(4)]
        rows = np.concatenate([rng.choice(each, len(each)) for each in own])
        draws.append([oracles.gzsl_scores(labels[rows], p[rows], SEEN) for p in (before, after)])
    first, second = np.array(draws).transpose(1, 0, 2)
    earlier, later = (Predictions.of(labels, each, SEEN) for each in (before, after))
    for found, values in (
        (earlier.intervals(), first),
        (later.change_from(earlier), second - first),
    ):
        expected = np.percentile(values, [2.5, 97.5], axis=0).T
        np.testing.assert_allclose(list(found.values()), expected, atol=1)
