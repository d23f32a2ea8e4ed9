"""The search for settings, on validation alone.

A coarse grid runs first, with K outermost and the κs innermost, so that each table and each λ is
paid for once. Then each slider in turn is tried along its whole range, from the best so far.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from ..data.dataset import Dataset
from ..evaluation.evaluator import Caches
from ..evaluation.validation import Validation
from ..families.registry import effective, family_of
from ..metrics.scores import Result
from ..params.fields import DEFAULTS, PARAMETERS, Params
from ..support.types import Components, Progress, no_progress

#: Slowest to change first. Every value is a slider stop.
GRID: dict[str, tuple[float, ...]] = {
    "n_neighbors": (1, 2, 3, 4, 5),
    "m_ratio": (5, 50, 500),
    "a0": (100, 10_000),
    "s": (1, 3, 7),
    "kappa0": (0.1, 1, 10),
    "kappa1": (1, 3, 10, 30),
}
PCA_GRID = (16, 32, 64, 128, 256)
_PROTOTYPE_PARAMETERS = ("prototype_weight", "prototype_kernel", "prototype_ridge")
_REFINEMENT_ROUNDS = 2
_GRID_SHARE = 0.85  # of the work, for the progress bar

Validator = Callable[[Dataset, Components, Caches], Validation]


@dataclass(frozen=True)
class Trial:
    params: Params
    n_components: Components
    result: Result

    @property
    def objective(self) -> float:
        """H, or U where every seen class is too small to hold a row out."""
        return self.result.unseen if math.isnan(self.result.harmonic) else self.result.harmonic


@dataclass(frozen=True)
class Plan:
    """What to search. `base` fixes the model, the tie rule, and all that is not searched."""

    base: Params = DEFAULTS
    n_components: Components = "auto"
    prototypes: bool = False
    search_pca: bool = False

    @property
    def searched(self) -> list[str]:
        names = [*GRID, *(_PROTOTYPE_PARAMETERS if self.prototypes else ())]
        return [name for name in names if name in family_of(self.base).parameters]

    @property
    def start(self) -> Params:
        """`base` without the sliders' current positions, so that they cannot sway the search."""
        kept = ("covariance_type", "ablation", "ties", "b0")
        return Params(**{name: getattr(self.base, name) for name in kept})


@dataclass
class Search:
    """Grows while it runs, so that a search that is stopped still has its best so far."""

    trials: list[Trial] = field(default_factory=list)
    finished: bool = False

    @property
    def best(self) -> Trial:
        return max(self.trials, key=lambda trial: trial.objective)


def tune(
    data: Dataset,
    plan: Plan,
    caches: Caches | None = None,
    progress: Progress = no_progress,
    search: Search | None = None,
    validate: Validator = Validation,
) -> Search:
    """Run a plan. To keep the trials of a search that `progress` stops, pass in a Search."""
    search, caches = search or Search(), caches or Caches()
    if plan.prototypes:
        # One set of validation classes favours a ridge that suits those few; folds are steadier.
        data = replace(data, validation_classes=data.validation_classes[:0])
    dimensions = _dimensions(data, plan, caches)
    for done, n_components in enumerate(dimensions):
        validation = validate(data, n_components, caches)
        for share, trial in _trials(validation, plan, n_components):
            search.trials.append(trial)
            progress((done + share) / len(dimensions))
    search.finished = True
    return search


def _dimensions(data: Dataset, plan: Plan, caches: Caches) -> list[Components]:
    if not plan.search_pca:
        return [plan.n_components]
    fold = Validation(data, plan.n_components, caches).folds[0]
    largest = fold.fit(plan.start).statistics.dimension
    return [plan.n_components, *(size for size in reversed(PCA_GRID) if size < largest)]


def _trials(
    validation: Validation, plan: Plan, n_components: Components
) -> Iterator[tuple[float, Trial]]:
    tried: dict[Params, Trial] = {}

    def run(settings: list[Params], start: float, span: float) -> Iterator[tuple[float, Trial]]:
        new = {effective(params): params for params in settings if effective(params) not in tried}
        results = validation.evaluate_each(list(new.values()))
        for position, (key, result) in enumerate(zip(new, results, strict=True)):
            tried[key] = Trial(new[key], n_components, result)
            yield start + span * position / len(new), tried[key]

    yield from run(_grid(plan, validation.max_neighbors), 0, _GRID_SHARE)
    names = plan.searched[::-1] * _REFINEMENT_ROUNDS
    for step, name in enumerate(names):
        best = max(tried.values(), key=lambda trial: trial.objective).params
        line = [best.replace(**{name: value}) for value in _line(name, best, validation)]
        span = (1 - _GRID_SHARE) / len(names)
        yield from run(line, _GRID_SHARE + step * span, span)


def _grid(plan: Plan, most_neighbors: int) -> list[Params]:
    axes = {name: values for name, values in GRID.items() if name in plan.searched}
    if "n_neighbors" in axes:
        axes["n_neighbors"] = axes["n_neighbors"][:most_neighbors]
    if "prototype_weight" in plan.searched:
        axes["prototype_weight"] = (0, 1)
    start = plan.start
    return [start.replace(**dict(zip(axes, row, strict=True))) for row in product(*axes.values())]


def _line(name: str, best: Params, validation: Validation) -> Sequence[Any]:
    if name == "n_neighbors":
        # Each K costs a table, so go past the grid only one step at a time.
        return range(1, min(best.n_neighbors + 1, validation.max_neighbors) + 1)
    return PARAMETERS[name].choices or PARAMETERS[name].stops
