"""Records that show what a model does: curves, confusion, meta-classes and explanations."""

from .confusion import OUTCOMES, class_table, confusion_cells, most_confused, outcome_shares
from .explanation import Explanation, explain
from .membership import membership_of, model_notices
from .plane import Contours, Ellipse, Plane, contours_of, plane_of
from .sweeps import Curve, coarse, harmonic_map, is_at_hand, moved, sliders_of, stops, sweep

__all__ = [
    "OUTCOMES",
    "Contours",
    "Curve",
    "Ellipse",
    "Explanation",
    "Plane",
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
]
