"""The real decision on some scored rows: each row's answer, its two leads, and a class's rivals.

For a row of class c, with ℓ the scores after any correction:

    lead_seen   = ℓ_c − the best other seen class's score
    lead_unseen = ℓ_c − the best other unseen class's score

The row is right when both are positive, whatever the model.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..data.names import positions, suggestion
from ..evaluation.evaluator import BLOCK_BYTES, Evaluator
from ..evaluation.provenance import Provenance
from ..evaluation.tasks import Task, Validation
from ..families.scoring import class_scores
from ..params import Params, is_corrected
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints


@dataclass(frozen=True)
class Decisions:
    """Some of a split's scored rows, with the scores that their answers rest on."""

    positions: Ints  # (N,) among the split's scored rows
    labels: Ints  # (N,)
    answers: Ints  # (N,)
    scores: Floats  # (N, C), after any correction
    corrections: Floats  # (N, C) what α and β added to them
    seen: Bools  # (C,)
    by_name: Ints  # (C,) the classes in the order of their names, which decides what is equal

    @classmethod
    def of(cls, evaluator: Evaluator, params: Params, classes: list[int]) -> Self:
        """Those on the rows of these classes."""
        data, rows = evaluator.data, evaluator.fit(params).rows
        positions = np.flatnonzero(np.isin(data.test_labels, classes))
        if len(rows) * len(data.seen) * rows.itemsize > BLOCK_BYTES:  # too large to be cached
            scores = class_scores(evaluator.statistics(params), params, rows[positions])
        else:
            scores = evaluator.scores(params)[positions]
        corrections = np.zeros_like(scores)
        if is_corrected(params):
            fit = evaluator.cross_fit(params)
            halves = fit.second_fold[positions].astype(int)
            corrections[:] = fit.offsets(params.alpha, params.beta)[halves]
        labels, answers = data.test_labels[positions], evaluator.predict(params)[positions]
        scores, by_name = scores + corrections, np.argsort(data.name_ranks)
        return cls(positions, labels, answers, scores, corrections, data.seen, by_name)

    @property
    def own(self) -> Floats:
        """(N,): each row's score for its true class."""
        return self.scores[np.arange(len(self.labels)), self.labels]

    @property
    def others(self) -> Floats:
        """(N, C): the scores, with each row's true class left out as −∞."""
        return np.where(self.labels[:, None] == np.arange(len(self.seen)), -np.inf, self.scores)

    def leads(self) -> Floats:
        """(N, 2): lead_seen and lead_unseen. A lead is infinite if its group has no other class."""
        others, groups = self.others, (self.seen, ~self.seen)
        best = [others[:, group].max(axis=1, initial=-np.inf) for group in groups]
        return (self.own - np.array(best)).T

    def rivals(self) -> list[int]:
        """The classes that score highest once a row's true class is left out, most often first."""
        runners_up = self.by_name[self.others[:, self.by_name].argmax(axis=1)]
        is_wrong = self.answers != self.labels
        return list(self._counted(np.where(is_wrong, self.answers, runners_up)))

    def takers(self) -> dict[int, int]:
        """How many rows each class takes wrongly, most first."""
        return self._counted(self.answers[self.answers != self.labels])

    def _counted(self, classes: Ints) -> dict[int, int]:
        """How often each of these classes occurs, most first."""
        counts = np.bincount(classes, minlength=len(self.seen))
        order = self.by_name[np.argsort(-counts[self.by_name], kind="stable")]
        return {c: int(counts[c]) for c in order[: np.count_nonzero(counts)].tolist()}


def of_one_fold(provenance: Provenance, task: Task, fold: int) -> Provenance:
    """The provenance of a task's scores, for a record that shows one of its folds."""
    if len(task.folds) == 1:
        return provenance
    return replace(provenance, scored_on=f"Scored on the rows of validation fold {fold + 1}.")


def locate(task: Task, name: object) -> tuple[int, int]:
    """The first fold in which a class acts as unseen, or else fold 0; and its position there."""
    names = task.folds[0].data.class_names
    target = int(positions([str(name)], names)[0])
    if target < 0 and isinstance(task, Validation):
        raise InputError(
            f"Validation has no class {name!r}.{suggestion(str(name), names)} If the data set has "
            "it as unseen, only the test rows hold it."
        )
    if target < 0:
        raise InputError(f"There is no class {name!r}.{suggestion(str(name), names)}")
    return int(np.argmin([fold.data.seen[target] for fold in task.folds])), target
