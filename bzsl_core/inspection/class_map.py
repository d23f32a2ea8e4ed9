"""The map of all classes: which seen classes build which unseen ones, and what is confused.

Each class has a cell of a staggered grid, so no two names overlap. The cells start as the first two
principal components of the attributes put them, and are then swapped to bring each class near its
nearest seen classes. No setting takes part, so no slider moves a class.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..evaluation.provenance import Provenance
from ..evaluation.tasks import Task
from ..metrics import class_accuracy
from ..model.meta_classes import Neighbors
from ..model.space import principal_axes_of_rows
from ..params import Params
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Ints
from .confusion import confusion_cells
from .rivals import of_one_fold
from .sources import require_meta_classes

_MOST_CLASSES = 2000  # Laying them out takes memory that grows as their square.
_COLUMNS_TO_ROWS = 1.25
_CELL_WIDTH = 1.4  # in heights, since a name is wider than it is tall
_PULLS = (1, 0.7, 0.4, 0.2)  # of a class's nearest seen classes, in turn
_SEEN_PULL = 0.25  # Only unseen classes' members are drawn, so theirs count for more.
_MOST_SWEEPS = 12


@dataclass(frozen=True, repr=False)
class ClassMap(Record):
    """Every class's place on a map, its accuracy, its members, and where its rows go."""

    class_names: tuple[str, ...]
    seen: Bools  # (C,)
    places: Floats  # (C, 2), in columns and rows of the grid
    accuracy: Floats  # (C,) percent; NaN for a class with no scored row
    members: dict[int, list[int]]  # of each unseen class, nearest first
    ties: dict[int, int]  # a class whose nearest set was taken, and the class that took it
    errors: pd.DataFrame  # each class's largest error as in `confusion_cells`, largest first
    rows: str  # "test" or "validation"
    provenance: Provenance

    def to_frame(self) -> pd.DataFrame:
        """One row a class, unseen ones first and then by name.

        It has the class's `members`, the class that it is most often `taken_for` and the percentage
        so `taken`, and the class that it `lost_tie_to`.
        """
        names = pd.Series(self.class_names, dtype=object)
        errors = self.errors.set_index("true")
        table = pd.DataFrame(
            {
                "class": names,
                "group": np.where(self.seen, "seen", "unseen"),
                "accuracy": self.accuracy,
                "members": [", ".join(names[self.members.get(c, [])]) for c in names.index],
                "taken_for": errors["predicted"].map(names),
                "taken": errors["percent"],
                "lost_tie_to": pd.Series(self.ties, dtype=int).map(names),
                "x": self.places[:, 0],
                "y": self.places[:, 1],
            },
            index=names.index,
        )
        table = table.fillna({"taken_for": "", "lost_tie_to": ""})
        return table.sort_values(["group", "class"], ascending=[False, True], ignore_index=True)

    def _headline(self) -> str:
        return (
            f"{self.seen.sum()} seen classes build {len(self.members)} unseen ones; "
            f"accuracy on {self.rows} rows"
        )


def class_map_of(
    task: Task, params: Params, fold: int, rows: str, provenance: Provenance
) -> ClassMap:
    """The map of one fold's model."""
    if fold not in range(len(task.folds)):
        raise InputError(f"fold is {fold!r}. Use a whole number from 0 to {len(task.folds) - 1}.")
    require_meta_classes(params)
    if (count := len(task.folds[0].data.seen)) > _MOST_CLASSES:
        raise InputError(f"A map holds up to {_MOST_CLASSES:,} classes, and there are {count:,}.")
    evaluator, params = task.folds[fold], task.nearest_valid(params)
    data, meta_classes = evaluator.data, evaluator.meta_classes(params)
    answers, by_name = evaluator.predict(params), np.argsort(data.name_ranks)
    cells = confusion_cells(data.test_labels, answers, data.name_ranks)
    errors = cells[cells["true"] != cells["predicted"]].drop_duplicates("true")
    unseen = by_name[~data.seen[by_name]].tolist()
    return ClassMap(
        class_names=data.class_names,
        seen=data.seen,
        places=evaluator.remember(("map", data.class_names), lambda: _places(data)),
        accuracy=class_accuracy(data.test_labels, answers, len(by_name)),
        members={c: meta_classes.members[c].tolist() for c in unseen},
        ties=meta_classes.displaced | meta_classes.twins,
        errors=errors,
        rows=rows,
        provenance=of_one_fold(provenance, task, fold),
    )


def _places(data: Dataset) -> Floats:
    """(C, 2): each class's column and row. The classes are taken in the order of their names."""
    from scipy.spatial.distance import cdist  # It is slow to import.

    by_name = np.argsort(data.name_ranks)
    attributes = data.attributes.to_numpy(dtype=float)[by_name]
    seen, count = data.seen[by_name], len(by_name)
    n_rows = max(1, round(math.sqrt(count / _COLUMNS_TO_ROWS)))
    column, row = np.divmod(np.arange(count), n_rows)
    cells = np.column_stack([column + row % 2 / 2, row])

    centered = attributes - attributes.mean(axis=0)
    components = centered @ principal_axes_of_rows(centered, 2)
    columns = np.argsort(np.argsort(components[:, 0], kind="stable")) // n_rows
    start = np.argsort(np.lexsort([components[:, -1], columns]))

    nearest = Neighbors(attributes, seen).nearest(np.arange(count), len(_PULLS))
    pulls = np.zeros((count, count))
    np.put_along_axis(pulls, nearest, _PULLS[: nearest.shape[1]], axis=1)
    pulls[seen] *= _SEEN_PULL
    np.fill_diagonal(pulls, 0)
    lengths = cdist(on_page := cells * [_CELL_WIDTH, 1], on_page) ** 1.5
    return cells[_swapped(start, pulls + pulls.T, lengths)][data.name_ranks]


def _swapped(cells: Ints, pulls: Floats, lengths: Floats) -> Ints:
    """(C,) each class's cell, after swaps that lower Σ pulls[a, b]·lengths[a's cell, b's]."""
    cells, classes = cells.copy(), np.arange(len(cells))
    costs = pulls @ lengths[cells]  # of each class in each cell, with the others where they are
    for _ in range(_MOST_SWEEPS):
        before = cells.copy()
        for a in classes:
            changes = costs[a, cells] + costs[:, cells[a]] - costs[classes, cells]
            changes += 2 * pulls[a] * lengths[cells[a], cells] - costs[a, cells[a]]
            if changes[b := changes.argmin()] > -1e-9:
                continue
            moved = np.flatnonzero(pulls[a] + pulls[b])
            shift = lengths[cells[b]] - lengths[cells[a]]
            costs[moved] += np.outer(pulls[a, moved] - pulls[b, moved], shift)
            cells[[a, b]] = cells[[b, a]]
        if (cells == before).all():
            break
    return cells
