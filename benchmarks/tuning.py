"""Whole searches against direct refits: python -m benchmarks.tuning DATA"""

import sys
from dataclasses import replace

from bzsl_core import Dataset, Params, load_dataset
from bzsl_core.evaluation import Caches, Evaluator, Validation
from bzsl_core.selection import Plan, Search
from bzsl_core.selection.tuning import tune

from .measure import direct_refit, seconds, show

_PLANS = {
    "plain": Plan(),
    "--extended": Plan(extended=True),
    "--extended --transductive": Plan(extended=True, transductive=True),
}


def measure(data: Dataset, plan: Plan, refit: float) -> dict[str, float]:
    caches, search = Caches(), Search()
    if plan.uses_folds:
        data = replace(data, validation_classes=data.validation_classes[:0])
    # PCA is left out of both sides. Fitting one family leaves it in the cache for the others.
    for fold in Validation(data, "auto", caches).folds:
        for transform in (None, "l2", "sqrt") if plan.extended else (None,):
            family = "tied" if plan.extended else "full"
            fold.fit(Params(covariance_type=family, feature_transform=transform))
    taken = seconds(tune, data, plan, caches, lambda share: None, search)
    return {"settings": len(search.trials), "s": taken, "direct refits": taken / refit}


def main(source: str) -> None:
    data = load_dataset(source)
    space = Evaluator(data).fit(Params()).statistics.space
    reduced = replace(data, features=space.transform(data.features))
    refit = min(seconds(direct_refit, reduced, Params()) for _ in range(2))
    print(f"{data.name}: a direct refit takes {refit:.2f} s")
    show({name: measure(data, plan, refit) for name, plan in _PLANS.items()})


if __name__ == "__main__":
    main(sys.argv[1])
