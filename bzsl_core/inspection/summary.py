"""The sizes behind a setting's scores, and the notices and warnings of its fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..calibration.correction import thin_fold_warning
from ..data.checks import are_all_alike
from ..data.names import listed
from ..evaluation.evaluator import Evaluator
from ..evaluation.tasks import Task
from ..families.registry import effective, family_of, is_transductive
from ..model.statistics import ClassStatistics
from ..params import Params, is_corrected

_MOST_LISTED = 6
_FEW_ROWS = 10  # of a typical unseen class
_UNEVEN = 5  # times the typical class's rows, or that fraction of them


@dataclass(frozen=True)
class Summary:
    """The sizes behind a setting's scores, and what a reader should know about its fit.

    Counts are those of one fold, but for `n_rows`, which is the sum over folds.
    """

    n_folds: int
    n_seen: int
    n_unseen: int
    n_rows: int
    dimension: int  # D
    notices: tuple[str, ...]  # what fitting dropped, and what the tie rule did
    warnings: tuple[str, ...]  # reasons to distrust the scores


def summary_of(task: Task, params: Params, validation: Task | None = None) -> Summary:
    """The summary of a setting on a task's folds. `validation` is where adapting is judged."""
    used, first = task.nearest_valid(params), task.folds[0]
    notices = _fit_notices(first, used)
    if used.n_neighbors != params.n_neighbors:
        notices.append(f"Validation has fewer seen classes, so it uses K = {used.n_neighbors}.")
    if (groups := first.data.groups) is not None and len({*groups[first.data.test_rows]}) == 1:
        notices.append("The scored rows are all of one group, so the scores have no interval.")
    if is_corrected(used):
        notices.append(thin_fold_warning(first.data.test_labels))
    warnings = [first.fit(used).statistics.space.warning, _attributes_warning(first)]
    if is_transductive(used):
        warnings += _pile_warnings(first.statistics(used), first.data.class_names)
        warnings += [_validation_warning(validation, params)] if validation else []
    return Summary(
        n_folds=len(task.folds),
        n_seen=int(first.data.seen.sum()),
        n_unseen=int((~first.data.seen).sum()),
        n_rows=sum(len(fold.data.test_rows) for fold in task.folds),
        dimension=first.fit(used).statistics.dimension,
        notices=tuple(dict.fromkeys(filter(None, notices))),
        warnings=tuple(filter(None, warnings)),
    )


def _attributes_warning(evaluator: Evaluator) -> str:
    """A warning if the side information says nothing at all."""
    if not are_all_alike(evaluator.data.attributes):
        return ""
    return "Every class has the same attributes, so U says nothing about zero-shot learning."


def _fit_notices(evaluator: Evaluator, params: Params) -> list[str]:
    """What fitting dropped, and what the tie rule did."""
    notices = list(evaluator.fit(params).statistics.space.notices)
    if family_of(params).is_baseline:
        return notices
    names, meta_classes = evaluator.data.class_names, evaluator.meta_classes(params)
    if displaced := [names[c] for c in meta_classes.displaced]:
        rule = "class order, so the scores depend on it" if params.ties == "order" else "distance"
        notices.append(f"Ties were broken for {listed(displaced, _MOST_LISTED)}, by {rule}.")
    if meta_classes.twins and not effective(params).prototype_weight:
        pairs = [f"{names[twin]} = {names[first]}" for twin, first in meta_classes.twins.items()]
        alike = listed(pairs, _MOST_LISTED)
        notices.append(f"With one meta-class, these cannot be told apart: {alike}.")
    return notices


def _pile_warnings(statistics: ClassStatistics, class_names: Sequence[str]) -> list[str]:
    """Reasons for doubt, judged from how the pile was shared out. No label is read."""
    unseen = np.flatnonzero(~statistics.neighbors.seen)
    if statistics.unlabelled is None or not len(unseen):
        return []
    counts = statistics.unlabelled.counts[unseen]
    typical = float(np.median(counts))
    if typical < _FEW_ROWS:
        return [
            f"A typical unseen class drew only about {typical:.0f} unlabelled rows. That is too "
            "few to place it, so adapting gains little and can lower H."
        ]
    warnings = []
    if starved := [class_names[c] for c in unseen[counts < typical / _UNEVEN]]:
        warnings.append(
            f"Few unlabelled rows went to {listed(starved, _MOST_LISTED)}. A class that is absent "
            "from the pile can drift onto its neighbours' rows and take them."
        )
    if swollen := [class_names[c] for c in unseen[counts > typical * _UNEVEN]]:
        warnings.append(
            f"Far more unlabelled rows went to {listed(swollen, _MOST_LISTED)} than to the rest. "
            "When classes are very unequal, small ones can drift onto a large one."
        )
    return warnings


def _validation_warning(validation: Task, params: Params) -> str:
    """A warning if adapting lowers H on the validation task, and else ""."""
    before = validation.evaluate(params.replace(adapt_steps=0)).harmonic
    after = validation.evaluate(params).harmonic
    if not after < before:
        return ""
    return (
        f"On validation, adapting to unlabelled rows lowered H from {before:.1f} to {after:.1f}. "
        "The model is probably better without it."
    )
