"""A whole search against direct refits: python -m benchmarks.tuning DATA"""

import sys
from dataclasses import replace

from bzsl_core import Params, load_dataset
from bzsl_core.evaluation import Caches, Evaluator
from bzsl_core.evaluation.tasks import Validation
from bzsl_core.selection import Plan, Search
from bzsl_core.selection.tuning import tune

from .measure import direct_refit, seconds, show


def main(source: str) -> None:
    data, caches, search = load_dataset(source), Caches(), Search()
    space = Evaluator(data).fit(Params()).statistics.space
    reduced = replace(data, features=space.transform(data.features))
    refit = min(seconds(direct_refit, reduced, Params()) for _ in range(2))
    for fold in Validation(data, "auto", caches).folds:
        fold.fit(Params())  # PCA is left out of both sides.
    searching = seconds(tune, data, Plan(), caches, lambda share: None, search)
    figures = {"settings": len(search.trials), "search, s": searching, "direct refit, s": refit}
    show({data.name: figures | {"search, in refits": searching / refit}})


if __name__ == "__main__":
    main(sys.argv[1])
