"""Everything that a page draws from: the data, the setting, and the rows being scored."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.evaluation import Evaluator, Task
from bzsl_core.io import Request
from bzsl_core.metrics import Result

from ..hosting.workspace import Workspace
from .link import Setting
from .session import Session

Value = TypeVar("Value")


@dataclass(frozen=True)
class View:
    session: Session
    workspace: Workspace
    setting: Setting
    on_validation: bool

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(session, session.workspace(), session.setting(), session.on_validation)

    @property
    def data(self) -> Dataset:
        return self.workspace.data

    @property
    def params(self) -> Params:
        return self.setting.params

    @property
    def rows(self) -> str:
        return "validation" if self.on_validation else "test"

    @property
    def explorer(self) -> Explorer:
        """What a page asks its questions of, with `params` and `rows`."""
        return self.workspace.explorer(self.setting.n_components)

    def background_explorer(self) -> Explorer:
        """The same for a job, on caches that no slider depends on."""
        return Explorer(self.data, self.setting.n_components, caches=self.session.host.spare_caches)

    def evaluate(self, params: Params) -> Result:
        """The scores of a setting on the rows being scored."""
        return self.explorer.evaluate(params, self.rows)

    def warm_up(self) -> None:
        """Have the server prepare, while idle, for the moves that are likely to come."""
        task = self.explorer.task(self.rows)
        self.session.host.warmer.warm_around(task.folds[0], task.adapted(self.params))

    # What follows, down to `n_seen`, is for pages that do not yet ask the explorer.
    @property
    def test(self) -> Evaluator:
        return self.explorer.task("test").folds[0]

    @property
    def validation(self) -> Task:
        return self.explorer.task("validation")

    @property
    def evaluators(self) -> list[Evaluator]:
        return self.explorer.task(self.rows).folds

    def adapted(self, params: Params) -> Params:
        return self.explorer.task(self.rows).adapted(params)

    @property
    def n_seen(self) -> int:
        return self.explorer.task(self.rows).fewest_seen

    @property
    def unseen_share(self) -> float | None:
        """Of the rows being scored, if there are any."""
        if self.on_validation and self.data.seen.sum() < 3:
            return None
        splits = [fold.data for fold in self.explorer.task(self.rows).folds]
        is_unseen = np.concatenate([~data.seen[data.test_labels] for data in splits])
        return float(is_unseen.mean()) if len(is_unseen) else None

    def at(self, setting: Setting) -> Self:
        return replace(self, setting=setting)

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self.test.remember((self.rows, key), compute)

    def provenance(self, unseen_labels: bool = False) -> str:
        """The paragraph that every export of this view carries."""
        origin = self.setting.origin
        return str(
            self.explorer.provenance(
                self.params, self.rows, origin=origin, unseen_labels=unseen_labels
            )
        )

    @property
    def public_request(self) -> Request:
        """The request with no path that means nothing to this visitor, or is not theirs to see."""
        session, request = self.session, self.workspace.request
        uploaded = {path for paths in session.uploads.paths.values() for path in paths}

        def shown(path: object) -> str:
            is_theirs = session.host.is_local and path not in uploaded
            return str(path) if is_theirs else Path(str(path)).name

        paths, tables = (tuple(map(shown, given)) for given in (request.paths, request.tables))
        return replace(request, paths=paths, tables=tables)
