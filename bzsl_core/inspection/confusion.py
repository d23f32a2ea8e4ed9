"""Where the predictions go."""

import numpy as np
import pandas as pd

from ..metrics.scores import class_accuracy, percent
from ..support.types import Bools, Ints

OUTCOMES = ("Right", "Wrong, into a seen class", "Wrong, into an unseen class")


def outcome_shares(labels: Ints, predictions: Ints, seen: Bools) -> pd.DataFrame:
    """The percentage of seen rows, and of unseen rows, with each outcome."""
    outcomes = np.where(labels == predictions, 0, np.where(seen[predictions], 1, 2))
    counts = np.bincount(3 * ~seen[labels] + outcomes, minlength=6).reshape(2, 3)
    shares = percent(counts, counts.sum(axis=1, keepdims=True))
    return pd.DataFrame(shares, index=["seen", "unseen"], columns=OUTCOMES)


def confusion_cells(labels: Ints, predictions: Ints, n_classes: int) -> pd.DataFrame:
    """The filled cells of the class matrix, largest share of the true class's rows first."""
    cells, counts = np.unique(labels.astype(np.int64) * n_classes + predictions, return_counts=True)
    true, predicted = np.divmod(cells, n_classes)
    shares = percent(counts, np.bincount(labels, minlength=n_classes)[true])
    table = pd.DataFrame({"true": true, "predicted": predicted, "rows": counts, "percent": shares})
    return table.sort_values(["percent", "rows"], ascending=False, kind="stable", ignore_index=True)


def most_confused(cells: pd.DataFrame, count: int) -> list[int]:
    """The first `count` classes to appear in the largest errors of `confusion_cells`."""
    errors = cells[cells["true"] != cells["predicted"]]
    return pd.unique(errors[["true", "predicted"]].to_numpy().ravel())[:count].tolist()


def class_table(
    labels: Ints, predictions: Ints, seen: Bools, names: tuple[str, ...]
) -> pd.DataFrame:
    """Each class's accuracy, indexed by class number. Classes with no rows are left out."""
    table = pd.DataFrame(
        {
            "class": names,
            "group": np.where(seen, "seen", "unseen"),
            "rows": np.bincount(labels, minlength=len(seen)),
            "accuracy": class_accuracy(labels, predictions, len(seen)),
        }
    )
    return table[table["rows"] > 0]
