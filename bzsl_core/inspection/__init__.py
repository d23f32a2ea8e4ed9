"""Records that show what a model does: curves, confusion, meta-classes and explanations."""

from .attributes import shared_attributes, words_for
from .class_map import ClassMap
from .confusion import OUTCOMES, Confusion, most_confused
from .diagnosis import REMEDIES, Diagnosis
from .explanation import Explanation
from .landscape import Landscape
from .meta_class import Contours, MetaClass, contours_of, typical_rows
from .planes import Ellipse
from .rivals import locate
from .sweeps import Curve, HeatMap, controls_of, sliders_of
