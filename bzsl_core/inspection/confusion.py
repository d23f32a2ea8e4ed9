"""Where the predictions go."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.names import name_ranks
from ..evaluation.provenance import Provenance
from ..evaluation.tasks import Task
from ..metrics import Result, class_accuracy, percent, row_weights, scores_in_words
from ..params import Params
from ..support.records import Record
from ..support.types import Bools, Floats, Ints

OUTCOMES = ("Right", "Wrong, into a seen class", "Wrong, into an unseen class")


@dataclass(frozen=True, repr=False)
class Confusion(Record):
    """Every scored row's true and predicted class.

    On validation the folds' rows are pooled. A class that is seen in one fold and unseen in another
    is then listed twice, once with "(as unseen)" after its name.
    """

    class_names: tuple[str, ...]
    seen: Bools  # (C,)
    labels: Ints  # (N,) positions in `class_names`
    predicted: Ints  # (N,)
    positions: Ints  # (N,) each row's place in the data set's features
    ids: np.ndarray  # (N,) each row's own id
    folds: Ints  # (N,) the fold that scored it; 0 for test rows
    weights: Floats  # (N,) each row's part in U or S; they sum to 1 in each group
    result: Result
    rows: str  # "test" or "validation"
    provenance: Provenance

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The filled cells of the class matrix, as `confusion_cells` gives them."""
        return confusion_cells(self.labels, self.predicted, name_ranks(self.class_names))

    def groups(self) -> pd.DataFrame:
        """The percentage of seen and of unseen rows that are right, or wrong into each group.

        Every class counts equally, so the column "Right" is S and U.
        """
        cells = 3 * np.where(self.seen[self.labels], 0, 1) + self._outcomes
        totals = np.bincount(cells, self.weights, minlength=6).reshape(2, 3)
        shares = percent(totals, totals.sum(axis=1, keepdims=True))
        return pd.DataFrame(shares, index=["seen", "unseen"], columns=OUTCOMES)

    def classes(self) -> pd.DataFrame:
        """Each class's accuracy, and the percentage of its rows taken for another seen class.

        It has one row for each class that has rows, indexed by the class's position.
        """
        n_classes = len(self.seen)
        counts = np.bincount(self.labels, minlength=n_classes)
        into_seen = np.bincount(self.labels, self._outcomes == 1, n_classes)
        columns = {
            "class": self.class_names,
            "group": np.where(self.seen, "seen", "unseen"),
            "rows": counts,
            "accuracy": class_accuracy(self.labels, self.predicted, n_classes),
            "into_seen": percent(into_seen, counts),
        }
        return pd.DataFrame(columns)[counts > 0]

    def to_frame(self) -> pd.DataFrame:
        """One row a filled cell, largest share of the true class first."""
        names, groups = np.array(self.class_names, object), np.where(self.seen, "seen", "unseen")
        true, predicted = self.cells["true"].to_numpy(), self.cells["predicted"].to_numpy()
        return pd.DataFrame(
            {
                "true": names[true],
                "true group": groups[true],
                "predicted": names[predicted],
                "predicted group": groups[predicted],
                "rows": self.cells["rows"],
                "percent": self.cells["percent"],
            }
        )

    def in_cell(self, true: int, predicted: int) -> Ints:
        """The rows in one cell, as indices into `positions`, `ids` and `folds`."""
        found = np.flatnonzero((self.labels == true) & (self.predicted == predicted))
        return found[np.argsort(self.positions[found], kind="stable")]

    @property
    def _outcomes(self) -> Ints:
        """(N,): each row's position in OUTCOMES."""
        return np.where(self.labels == self.predicted, 0, np.where(self.seen[self.predicted], 1, 2))

    def _headline(self) -> str:
        scores = scores_in_words(self.result, len(np.unique(self.folds)))
        return f"{len(self.labels):,} {self.rows} rows; {scores}; its errors, largest first"

    def _summary(self) -> pd.DataFrame:
        table = self.to_frame()
        return table[table["true"] != table["predicted"]]


def confusion_of(task: Task, params: Params, rows: str, provenance: Provenance) -> Confusion:
    """Pool the answers of a task's folds."""
    predictions, data = task.predictions(params), task.folds[0].data
    # Every class in its role of the first fold, and then those that change role in a later one.
    first = predictions.folds[0].seen
    changes = np.any([fold.seen != first for fold in predictions.folds], axis=0)
    classes = np.concatenate([np.arange(len(first)), np.flatnonzero(changes)])
    seen = np.concatenate([first, ~first[changes]])
    second_entries = len(first) + changes.cumsum() - 1
    names = [
        f"{data.class_names[c]} (as unseen)" if changes[c] and not is_seen else data.class_names[c]
        for c, is_seen in zip(classes, seen, strict=True)
    ]
    labels, predicted, weights = [], [], []
    for fold in predictions.folds:
        entry_of = np.where(fold.seen == first, np.arange(len(first)), second_entries)
        labels.append(entry_of[fold.labels])
        predicted.append(entry_of[fold.predicted])
        weights.append(row_weights(fold.labels, fold.seen) / len(predictions.folds))
    positions = np.concatenate([fold.data.test_rows for fold in task.folds])
    return Confusion(
        class_names=tuple(names),
        seen=seen,
        labels=np.concatenate(labels),
        predicted=np.concatenate(predicted),
        positions=positions,
        ids=data.ids[positions],
        folds=np.repeat(np.arange(len(labels)), list(map(len, labels))),
        weights=np.concatenate(weights),
        result=predictions.result,
        rows=rows,
        provenance=provenance,
    )


def confusion_cells(labels: Ints, predictions: Ints, ranks: Ints) -> pd.DataFrame:
    """The filled cells of the class matrix, largest share of the true class's rows first.

    Equal cells go by the classes' (C,) `ranks`.
    """
    cells, counts = np.unique(
        labels.astype(np.int64) * len(ranks) + predictions, return_counts=True
    )
    true, predicted = np.divmod(cells, len(ranks))
    shares = percent(counts, np.bincount(labels, minlength=len(ranks))[true])
    table = pd.DataFrame({"true": true, "predicted": predicted, "rows": counts, "percent": shares})
    order = np.lexsort((ranks[predicted], ranks[true], -counts, -shares))
    return table.iloc[order].reset_index(drop=True)


def most_confused(cells: pd.DataFrame, count: int) -> list[int]:
    """The first `count` classes to appear in the largest errors of `confusion_cells`."""
    errors = cells[cells["true"] != cells["predicted"]]
    return pd.unique(errors[["true", "predicted"]].to_numpy().ravel())[:count].tolist()
