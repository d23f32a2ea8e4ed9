"""Records that show what a model does: curves, confusion, meta-classes and explanations."""

from .confusion import OUTCOMES, Confusion, most_confused
from .explanation import Explanation
from .landscape import Landscape
from .meta_class import Cloud, Contours, Ellipse, MetaClass, typical_rows
from .sweeps import Curve, HeatMap, controls_of, sliders_of

__all__ = [
    "OUTCOMES",
    "Cloud",
    "Confusion",
    "Contours",
    "Curve",
    "Ellipse",
    "Explanation",
    "HeatMap",
    "Landscape",
    "MetaClass",
    "controls_of",
    "most_confused",
    "sliders_of",
    "typical_rows",
]
