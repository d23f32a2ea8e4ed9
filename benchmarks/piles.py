"""When adapting to unlabelled rows hurts: python -m benchmarks.piles DATA…

It uses validation folds alone. Each fold's rows are thinned in one way, and scored with and without
adaptation, at the setting that the extended search chose.
"""

import sys
from dataclasses import replace

import numpy as np

from bzsl_core import Dataset, Explorer, load_dataset
from bzsl_core.data import rank_within_class, validation_tasks
from bzsl_core.evaluation import Caches

from .measure import show


def quotas(task: Dataset, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """For each kind of pile, the rows that each class keeps. Seen classes keep all theirs."""
    unseen = rng.permutation(np.flatnonzero(~task.seen))
    whole = np.bincount(task.test_labels, minlength=len(task.seen))

    def with_only(classes: np.ndarray, rows: int) -> np.ndarray:
        quota = whole.copy()
        quota[classes] = rows
        return quota

    return {
        "all rows": whole,
        **{f"{rows} rows an unseen class": with_only(unseen, rows) for rows in (10, 3, 1)},
        "half the unseen classes absent": with_only(unseen[::2], 0),
        "half of them with 2 rows": with_only(unseen[::2], 2),
    }


def measure(source: str) -> dict[str, str]:
    data, caches, rng = load_dataset(source), Caches(), np.random.default_rng(0)
    params = Explorer(data, caches=caches).tune(extended=True, transductive=True).params
    found: dict[str, list[tuple[float, float, bool]]] = {}
    for task in validation_tasks(replace(data, validation_classes=data.validation_classes[:0])):
        ranks = rank_within_class(task.test_labels, rng)
        for name, quota in quotas(task, rng).items():
            thinned = replace(task, test_rows=task.test_rows[ranks < quota[task.test_labels]])
            explorer = Explorer(thinned, caches=caches)
            before = explorer.evaluate(params.replace(adapt_steps=0)).harmonic
            change = explorer.evaluate(params).harmonic - before
            found.setdefault(name, []).append(
                (before, change, bool(explorer.summary(params).warnings))
            )
    return {
        name: "{:.1f} {:+.1f}, warned {:.0%}".format(*np.mean(folds, axis=0))
        for name, folds in found.items()
    }


if __name__ == "__main__":
    show({source: measure(source) for source in sys.argv[1:]})
