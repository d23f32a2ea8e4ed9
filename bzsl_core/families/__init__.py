"""The model families, one a module, behind one interface."""

from .family import Family
from .registry import FAMILIES, describe, effective, family_of, is_transductive, register
from .scoring import class_scores, densities_of
