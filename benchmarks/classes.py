"""How time and memory grow with very many small classes: python -m benchmarks.classes"""

import numpy as np

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.evaluation import Caches, search_budget
from bzsl_core.selection import Plan
from bzsl_core.selection.tuning import tune

from .measure import in_new_process, peak_megabytes, seconds, show

#: The work, and the classes, rows a class and features of its simulated data.
_RUNS = [("tune", 1000, 4, 16), ("tune", 5000, 4, 16), ("eval", 20_000, 3, 8)]


def simulate(n_classes: int, rows_a_class: int, n_features: int) -> Dataset:
    """A fifth of the classes are unseen, and a fifth of the other rows are test rows."""
    rng = np.random.default_rng(0)
    attributes = rng.normal(size=(n_classes, 8))
    means = attributes @ rng.normal(size=(8, n_features)) / 2
    labels = np.repeat(np.arange(n_classes), rows_a_class)
    rows = means[labels] + rng.normal(size=(len(labels), n_features))
    is_test = (labels % 5 == 0) | (np.arange(len(labels)) % 5 == 0)
    train, test = ~is_test, is_test
    return Dataset.from_arrays(rows[train], labels[train], rows[test], labels[test], attributes)


def evaluate(data: Dataset) -> None:
    """What `bzsl eval` computes."""
    explorer = Explorer(data)
    explorer.evaluate(Params())
    explorer.predictions(Params()).intervals()
    explorer.unseen_only(Params())


def search(data: Dataset) -> None:
    """The search of `bzsl tune`, in the memory that the command gives it."""
    tune(data, Plan(), Caches(search_budget(data)))


def measure(work: str, *shape: int) -> dict[str, float]:
    data = simulate(*shape)
    taken = seconds(search if work == "tune" else evaluate, data)
    pairs = len(data.labels) * len(data.seen)
    return {"s": taken, "ns a row and class": 1e9 * taken / pairs, "peak MB": peak_megabytes()}


if __name__ == "__main__":
    show({f"{run[0]}, {run[1]:,} classes": in_new_process(measure, *run) for run in _RUNS})
