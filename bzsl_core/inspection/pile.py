"""When learning from unlabelled rows is likely to hurt. docs/tuning.md has the evidence."""

from collections.abc import Sequence

import numpy as np

from ..data.names import listed
from ..evaluation.tasks import Task
from ..model.statistics import ClassStatistics
from ..params.fields import Params

FEW_ROWS = 10  # of a typical unseen class
UNEVEN = 5  # times the typical class's rows, or that fraction of them
_MOST_LISTED = 6

WHEN_IT_HURTS = (
    "Adapting gains less, and can lower H, where the pile has few rows of each unseen class, lacks "
    "some of them, or is very uneven, and most of all where classes overlap."
)


def pile_warnings(statistics: ClassStatistics, class_names: Sequence[str]) -> list[str]:
    """Reasons for doubt, judged from how the pile was shared out. No label is read."""
    unseen = np.flatnonzero(~statistics.neighbors.seen)
    if statistics.unlabelled is None or not len(unseen):
        return []
    counts = statistics.unlabelled.counts[unseen]
    typical = float(np.median(counts))
    if typical < FEW_ROWS:
        return [
            f"A typical unseen class drew only about {typical:.0f} unlabelled rows. That is too "
            "few to place it, so adapting gains little and can lower H."
        ]
    warnings = []
    if starved := [class_names[c] for c in unseen[counts < typical / UNEVEN]]:
        warnings.append(
            f"Few unlabelled rows went to {listed(starved, _MOST_LISTED)}. A class that is absent "
            "from the pile can drift onto its neighbours' rows and take them."
        )
    if swollen := [class_names[c] for c in unseen[counts > typical * UNEVEN]]:
        warnings.append(
            f"Far more unlabelled rows went to {listed(swollen, _MOST_LISTED)} than to the rest. "
            "When classes are very unequal, small ones can drift onto a large one."
        )
    return warnings


def validation_warning(validation: Task, params: Params) -> str:
    """A warning if adapting lowers H on the validation task, and else ""."""
    before = validation.evaluate(params.replace(adapt_steps=0)).harmonic
    after = validation.evaluate(params).harmonic
    if not after < before:
        return ""
    return (
        f"On validation, adapting to unlabelled rows lowered H from {before:.1f} to {after:.1f}. "
        "The model is probably better without it."
    )
