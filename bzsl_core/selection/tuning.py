"""The search for settings, on validation alone.

A coarse grid runs first, with the slowest setting outermost, so that each table and each λ is paid
for once. Then each setting in turn is tried along its whole range, from the best so far.

Last, `further_folds` chooses among the leading settings.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ..calibration.stacking import best_gamma, seen_unseen_curve
from ..data.dataset import Dataset
from ..data.splits import stratified_sample
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.tasks import Task, Validation
from ..families.registry import effective, family_of
from ..families.scoring import bias_unit
from ..families.tied import TIED
from ..params import ADAPT_STEPS, PARAMETERS, Params
from ..support.types import Components, Progress, no_progress
from .further_folds import rescore
from .plan import GRID, Plan, Search, Trial

#: Raise this when a change makes any plan try other settings.
REVISION = 3

PCA_GRID = (16, 32, 64, 128, 256)
_TIED_GRID: dict[str, tuple[Any, ...]] = {
    "feature_transform": (None, "l2", "sqrt"),
    "shared_weight": (0, 0.25, 0.5, 1),
    "prototype_ridge": (0.01, 0.1, 1),
    "prototype_weight": (1,),
    **TIED.grid,
    "unseen_bias": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6),
}
_BAYESIAN_GRID: dict[str, tuple[Any, ...]] = {
    "m_ratio": (5, 500),
    "a0": (100, 10_000),
    "s": (1, 5),
    "kappa1": (1, 10),
    "prototype_weight": (0, 1),
    "unseen_bias": (0, 0.2, 0.4),
}
_ADAPTATION_GRID: dict[str, tuple[Any, ...]] = {
    "adapt_steps": (ADAPT_STEPS,),
    "adapt_kappa": (3, 15),
    "adapt_softness": (0.02, 0.06),
}
_EXTENDED_LINES = (
    "unseen_bias", "shared_weight", "prototype_ridge", "prototype_kernel",
    "prototype_weight", "kappa1", "kappa0", "s", "a0", "m_ratio", "n_neighbors",
    "feature_transform", "unseen_bias",
)  # fmt: skip
_SHARES = {"validation": 0.5, "further folds": 0.5, "adaptation": 0.1}  # of the work
_REFINEMENT_ROUNDS = 2
_PILOT_ROWS, _PILOT_ROWS_A_CLASS = 600, 10  # the least that a pilot trains on
_PILOT_MARGIN = 2  # points of H by which a transform may trail in the pilot, and stay in

Validator = Callable[[Dataset, Components, Caches], Validation]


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
    if len(data.test_rows) and not data.seen[data.test_labels].any():
        plan = replace(plan, unseen_only=True)  # H cannot be measured, so it cannot be the aim.
    left_out = {*plan.without, *(() if data.shares_space else ("shared_weight",))}
    total = sum(_SHARES.values()) - (0 if plan.transductive else _SHARES["adaptation"])
    tuner = _Tuner(plan, left_out, search, lambda done: progress(done / total))
    dimensions = _dimensions(data, plan, caches)
    for n_components in dimensions:
        share = _SHARES["validation"] / len(dimensions)
        tuner.run(validate(data, n_components, caches), n_components, share)
    tuner.choose(data, caches, _SHARES["further folds"])
    if plan.transductive:
        tuner.adapt(validate(data, search.n_components, caches))
        tuner.choose(data, caches, _SHARES["adaptation"])
    search.finished = True
    return search


def _dimensions(data: Dataset, plan: Plan, caches: Caches) -> list[Components]:
    """The PCA dimensions to search."""
    if not plan.search_pca:
        return [plan.n_components]
    fold = Validation(data, plan.n_components, caches).folds[0]
    largest = fold.fit(plan.start).statistics.dimension
    return [plan.n_components, *(size for size in reversed(PCA_GRID) if size < largest)]


def _is_sound(params: Params) -> bool:
    """Whether a setting is worth a trial. A square root distorts a shared space."""
    return not (params.shared_weight and params.feature_transform == "sqrt")


def _trailing_transforms(fold: Evaluator, grid: Sequence[Params]) -> set[str | None]:
    """The feature transforms that clearly lose a pilot of the grid, on a sample of one fold.

    Each transform costs a PCA of every fold, which is most of a search on many wide rows. Where it
    is not, or where a chosen PCA dimension might be too many for the sample, there is no pilot.
    """
    data = fold.data
    n_rows = max(_PILOT_ROWS, _PILOT_ROWS_A_CLASS * int(data.seen.sum()))
    is_costly = min(len(data.train_rows), data.features.shape[1]) >= 2 * n_rows
    if not is_costly or fold.n_components != "auto":
        return set()
    sample = stratified_sample(data, n_rows / len(data.train_rows))
    pilot = Evaluator(replace(data, train_rows=sample.train_rows), "auto", fold.caches)
    best: dict[str | None, float] = defaultdict(float)
    for params in filter(_is_sound, grid):
        transform = params.feature_transform
        best[transform] = max(best[transform], pilot.evaluate(params).harmonic)
    return {each for each in best if best[each] < max(best.values()) - _PILOT_MARGIN}


class _Tuner:
    """Carries out a plan. Each step's `share` is its part of one unit of progress."""

    def __init__(self, plan: Plan, left_out: set[str], search: Search, progress: Progress) -> None:
        self._plan = plan
        self._left_out = left_out
        self._search = search
        self._progress = progress
        self._done = 0.0
        # The grids' trials, and the best of each refinement, whose other trials are too alike.
        self._contenders: list[Trial] = []

    def run(self, validation: Validation, n_components: Components, share: float) -> None:
        """Search on validation at one PCA dimension."""
        self._validation, self._n_components, self._unit = validation, n_components, share
        self._tried: dict[Params, Trial] = {}
        self._dropped_transforms: set[str | None] = set()
        best = self._extended() if self._plan.extended else self._plain()
        self._contenders.append(best)

    def adapt(self, validation: Validation) -> None:
        """Try the ways of adapting the choice to unlabelled rows."""
        choice = self._search.best
        self._validation, self._n_components = validation, choice.n_components
        self._contenders, self._tried = [], {}
        # Tuning γ and η again here did worse in nested validation, so they are kept.
        self._grid(choice.params, _ADAPTATION_GRID, 0)

    def choose(self, data: Dataset, caches: Caches, share: float) -> None:
        """Rescore the contenders on the further folds."""

        def report(done: float) -> None:
            self._progress(self._done + share * done)

        rescore(self._search, self._contenders, data, caches, self._trials, report)
        self._done += share

    def _trials(
        self, task: Task, settings: Sequence[Params], n_components: Components
    ) -> Iterator[Trial]:
        """Score some settings on a task, in their order."""
        if self._plan.unseen_only:
            for params in settings:
                accuracy = task.unseen_only(params)
                yield Trial(params, n_components, task.evaluate(params), accuracy)
        else:
            for params, result in zip(settings, task.evaluate_each(settings), strict=True):
                yield Trial(params, n_components, result)

    def _plain(self) -> Trial:
        """The family's own settings, and the prototypes if they were asked for."""
        plan = self._plan
        values = GRID | {**family_of(plan.base).grid, "prototype_weight": (0, 1)}
        axes = {name: values[name] for name in plan.searched if name in values}
        best = self._grid(plan.start, axes, 0.85)
        return self._refined(best, plan.searched[::-1] * _REFINEMENT_ROUNDS, 0.15)

    def _extended(self) -> Trial:
        """The tied family and the plan's own, with every addition.

        The tied family is quick to score, so it chooses the transform and the regression for both.
        Its grid is fine enough as it is: in nested validation, refining it only fitted noise. The
        other grid is coarse, and is refined if it wins.
        """
        start, tied = self._plan.start, None
        if "tied" not in self._left_out:
            grid = self._combinations(start.replace(covariance_type="tied", kappa1=1), _TIED_GRID)
            self._dropped_transforms = _trailing_transforms(self._validation.folds[0], grid)
            tied = self._contest(grid, 0.5)
            tied = self._refined(tied, ["prototype_kernel"], 0)
            if start.covariance_type == "tied":
                return tied
            shared = ("feature_transform", "shared_weight", "prototype_kernel", "prototype_ridge")
            start = start.replace(**{name: getattr(tied.params, name) for name in shared})
        best = self._grid(start, _BAYESIAN_GRID, 0.3)
        if tied and tied.merit >= best.merit:
            return tied
        return self._refined(best, _EXTENDED_LINES, 0.2)

    def _grid(self, start: Params, axes: Mapping[str, Sequence[Any]], share: float) -> Trial:
        """The best of every combination of the values in `axes`."""
        return self._contest(self._combinations(start, axes), share)

    def _contest(self, grid: Sequence[Params], share: float) -> Trial:
        """The best of a grid, any of whose settings may go on to the further folds."""
        n_before = len(self._search.trials)
        best = self._best_of(grid, share)
        self._contenders += self._search.trials[n_before:]
        return best

    def _combinations(self, start: Params, axes: Mapping[str, Sequence[Any]]) -> list[Params]:
        """Every combination of the values in `axes`, the first axis outermost."""
        axes = {name: axes[name] for name in self._usable(start, list(axes))}
        if "n_neighbors" in axes:
            axes["n_neighbors"] = axes["n_neighbors"][: self._validation.max_neighbors]
        start = start.replace(n_neighbors=min(start.n_neighbors, self._most_neighbors(start)))
        combinations = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
        return [start.replace(**changes) for changes in combinations]

    def _most_neighbors(self, params: Params) -> int:
        """The largest K that may be chosen."""
        reads_k = "n_neighbors" in family_of(params).parameters
        return self._validation.max_neighbors if reads_k else params.n_neighbors

    def _refined(self, best: Trial, names: Sequence[str], share: float) -> Trial:
        """Try each setting in turn along its range, moving only for a better score."""
        names = self._usable(best.params, names)
        for name in names:
            line = [best.params.replace(**{name: value}) for value in self._line(name, best.params)]
            best = self._best_of([best.params, *line], share / len(names))
        return best

    def _usable(self, params: Params, names: Sequence[str]) -> list[str]:
        """Those of the settings that the family reads and that the plan does not leave out."""
        reads = family_of(params).parameters
        return [name for name in names if name in reads and name not in self._left_out]

    def _line(self, name: str, params: Params) -> Sequence[Any]:
        """The values to try for one setting."""
        parameter = PARAMETERS[name]
        if name == "n_neighbors":
            # Each K costs a table, so go past the grid only one step at a time.
            return range(1, min(params.n_neighbors + 1, self._validation.max_neighbors) + 1)
        if name == "unseen_bias":
            return [stop for stop in parameter.stops if stop <= max(_TIED_GRID[name])]
        return [option or None for option in parameter.options] or parameter.stops

    def _best_of(self, settings: Sequence[Params], share: float) -> Trial:
        """The best of some settings, and the first of equals. Only new ones are evaluated."""
        dropped = self._dropped_transforms
        settings = [p for p in settings if _is_sound(p) and p.feature_transform not in dropped]
        if self._plan.stacking:
            settings = [self._with_best_bias(params) for params in settings]
        new = {effective(p): p for p in settings if effective(p) not in self._tried}
        trials = self._trials(self._validation, list(new.values()), self._n_components)
        for key, trial in zip(new, trials, strict=True):
            self._tried[key] = trial
            self._search.trials.append(trial)
            self._done += self._unit * share / len(new)
            self._progress(self._done)
        return max((self._tried[effective(p)] for p in settings), key=lambda trial: trial.merit)

    def _with_best_bias(self, params: Params) -> Params:
        """Calibrated stacking: the setting with the γ that gives the best mean H over the folds."""
        unbiased, curves = self._validation.nearest_valid(params.replace(unseen_bias=0)), []
        for fold in self._validation.folds:
            scored = fold.labelled_scores(unbiased)
            unit = bias_unit(fold.statistics(unbiased), unbiased)
            curves.append(seen_unseen_curve(replace(scored, scores=scored.scores / unit)))
        known = [curve for curve in curves if curve]
        return params.replace(unseen_bias=best_gamma(known)[0] if known else 0)
