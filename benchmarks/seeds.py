"""How much a tuned test H owes to the draw of the folds: python -m benchmarks.seeds DATA…"""

import sys
from dataclasses import replace

import numpy as np

from bzsl_core import Explorer, load_dataset

from .measure import show


def spread(name: str, extended: bool) -> str:
    """The mean and the standard deviation of test H, over searches with five seeds."""
    data = load_dataset(name)
    choices = [Explorer(replace(data, seed=seed)).tune(extended=extended) for seed in range(5)]
    scores = [Explorer(data).evaluate(search.params).harmonic for search in choices]
    return f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}"


if __name__ == "__main__":
    searches = {"tune": False, "tune --extended": True}
    show({name: {k: spread(name, v) for k, v in searches.items()} for name in sys.argv[1:]})
