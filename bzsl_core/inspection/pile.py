"""When learning from unlabelled rows is likely to hurt. docs/tuning.md has the evidence."""

from collections.abc import Sequence

import numpy as np

from ..data.names import listed
from ..model.statistics import ClassStatistics

FEW_ROWS = 5  # of a typical unseen class
UNEVEN = 5  # times the typical class's rows, or that fraction of them
_MOST_LISTED = 6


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
