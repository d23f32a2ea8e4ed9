"""The last step of a search: the leading settings are scored on further folds of classes.

The best setting on one set of classes is largely luck, so the choice is made here. The folds share
one PCA of all training rows, and settings that trail drop out along the way.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from ..data.dataset import Dataset
from ..data.splits import further_tasks
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.tasks import Task
from ..families.registry import resolve
from ..params import Params
from ..support.types import Components, Progress
from .plan import Search, Trial

_KEPT = {0: 64, 3: 24, 6: 8}  # settings, by the number of folds scored
_MOST_TABLES = 3  # between them, since each costs a table in every fold

Score = Callable[[Task, Sequence[Params], Components], Iterable[Trial]]


def rescore(
    search: Search,
    contenders: Iterable[Trial],
    data: Dataset,
    caches: Caches,
    score: Score,
    progress: Progress,
) -> None:
    """Give the best of the contenders their `further` scores, in the search's own trials."""
    tasks, leaders = further_tasks(data), list(dict.fromkeys(contenders))
    places = {(trial.params, trial.n_components): n for n, trial in enumerate(search.trials)}
    for number, task in enumerate(tasks):
        if number in _KEPT:
            leaders = _best(leaders, _KEPT[number])
        # In the order in which they were tried, neighbours share the most work.
        leaders.sort(key=lambda trial: places[trial.params, trial.n_components])
        scored = []
        for n_components in dict.fromkeys(trial.n_components for trial in leaders):
            whole = Evaluator(data, n_components, caches)
            fold = Task([Evaluator(task, n_components, caches, within=whole)])
            own = [trial for trial in leaders if trial.n_components == n_components]
            found = score(fold, [trial.params for trial in own], n_components)
            for trial, here in zip(own, found, strict=True):
                scored.append(replace(trial, further=(*trial.further, here.objective)))
        leaders = scored
        for trial in leaders:
            search.trials[places[trial.params, trial.n_components]] = trial
        progress((number + 1) / len(tasks))


def _best(trials: Sequence[Trial], count: int) -> list[Trial]:
    """The best `count` of the trials, among those that use the best few's tables."""
    ranked = sorted(trials, key=lambda trial: trial.merit, reverse=True)
    tables = list(dict.fromkeys(map(_table_of, ranked[:count])))[:_MOST_TABLES]
    return [trial for trial in ranked if _table_of(trial) in tables][:count]


def _table_of(trial: Trial) -> Hashable:
    """What a trial costs in every fold: its table, or for a family without one, its fit."""
    setting = resolve(trial.params)
    return trial.n_components, setting.table_key if setting.family.fast_path else setting.fit_key
