"""Records that show what a model does: curves, confusion, meta-classes and explanations."""

from ..params.fields import moved
from .confusion import (
    OUTCOMES,
    Confusion,
    class_table,
    confusion_cells,
    most_confused,
    outcome_shares,
)
from .explanation import Explanation, explain
from .membership import Membership, membership_of
from .meta_class import MetaClass
from .new_row import Placement
from .plane import Cloud, Contours, Ellipse, Plane, contours_of, plane_of
from .summary import Summary, model_notices
from .sweeps import Curve, HeatMap, coarse, harmonic_map, is_at_hand, sliders_of, stops, sweep
from .typical import typical_rows

__all__ = [
    "OUTCOMES",
    "Cloud",
    "Confusion",
    "Contours",
    "Curve",
    "Ellipse",
    "Explanation",
    "HeatMap",
    "Membership",
    "MetaClass",
    "Placement",
    "Plane",
    "Summary",
    "class_table",
    "coarse",
    "confusion_cells",
    "contours_of",
    "explain",
    "harmonic_map",
    "is_at_hand",
    "membership_of",
    "model_notices",
    "most_confused",
    "moved",
    "outcome_shares",
    "plane_of",
    "sliders_of",
    "stops",
    "sweep",
    "typical_rows",
]
