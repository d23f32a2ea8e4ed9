"""Everything that a page draws from: the data, the setting, and the rows being scored."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from bzsl_core import Dataset, Params
from bzsl_core.evaluation import Evaluator, Validation
from bzsl_core.io import Request
from bzsl_core.metrics import Result

from ..export.provenance import provenance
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

    @cached_property
    def test(self) -> Evaluator:
        return Evaluator(self.data, self.setting.n_components, self.workspace.caches)

    @property
    def validation(self) -> Validation:
        return self.workspace.validation(self.setting.n_components)

    @property
    def evaluators(self) -> list[Evaluator]:
        """Those behind the scores. Views of single rows use the first."""
        return self.validation.folds if self.on_validation else [self.test]

    def adapted(self, params: Params) -> Params:
        return self.validation.adapted(params) if self.on_validation else params

    def evaluate(self, params: Params) -> Result:
        return (self.validation if self.on_validation else self.test).evaluate(params)

    @property
    def n_seen(self) -> int:
        return min(int(evaluator.data.seen.sum()) for evaluator in self.evaluators)

    @property
    def unseen_share(self) -> float | None:
        """Of the rows being scored, if there are any."""
        if self.on_validation and self.data.seen.sum() < 3:
            return None
        data = self.evaluators[0].data
        return float(np.mean(~data.seen[data.test_labels])) if len(data.test_rows) else None

    def at(self, setting: Setting) -> Self:
        return replace(self, setting=setting)

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Cache a small result about this data set and these rows."""
        return self.workspace.caches.results.get(self.test.key(self.rows, key), compute)

    def provenance(self, unseen_labels: bool = False) -> str:
        seed, origin = self.workspace.request.seed, self.setting.origin
        note = provenance(self.data, seed, self.params, origin, unseen_labels)
        dimension = self.evaluators[0].fit(self.params).statistics.dimension
        return f"{note} Scored on {self.rows} rows, D = {dimension}."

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
