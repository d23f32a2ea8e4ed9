"""Finished searches on disk, keyed by the data's content and the plan."""

import hashlib
import json
from dataclasses import asdict, astuple

from ..data.dataset import Dataset
from ..evaluation.caches import Caches
from ..evaluation.tasks import Validation
from ..metrics import Result
from ..params import Params, changed_fields
from ..support.database import DiskCache
from ..support.types import Progress, no_progress
from .plan import GRID, Plan, Search, Trial
from .tuning import REVISION, Validator, tune

_SEARCHES = DiskCache("searches-v3", budget=64 * 2**20)


def tune_once(
    data: Dataset,
    plan: Plan,
    caches: Caches | None = None,
    progress: Progress = no_progress,
    search: Search | None = None,
    validate: Validator = Validation,
) -> Search:
    """The stored search, or a new one, which is then stored."""
    search = search or Search()
    if stored := load_search(data, plan):
        search.trials, search.finished = stored.trials, True
    else:
        tune(data, plan, caches, progress, search, validate)
        trials = [[changed_fields(trial.params), *astuple(trial)[1:]] for trial in search.trials]
        _SEARCHES.put({_key(data, plan): json.dumps(trials).encode()})
    return search


def load_search(data: Dataset, plan: Plan) -> Search | None:
    """The stored search, if there is one of this `REVISION`."""
    key = _key(data, plan)
    if (value := _SEARCHES.get([key]).get(key)) is None:
        return None
    trials = [
        Trial(Params(**fields), n_components, Result(*scores), unseen_only, tuple(further))
        for fields, n_components, scores, unseen_only, further in json.loads(value)
    ]
    return Search(trials, finished=True)


def _key(data: Dataset, plan: Plan) -> bytes:
    rows = [data.digest, data.name_ranks.tolist()]
    what = [REVISION, rows, asdict(plan) | {"base": asdict(plan.start)}, GRID]
    return hashlib.sha256(json.dumps(what, sort_keys=True).encode()).digest()
