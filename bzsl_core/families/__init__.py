"""The model families, one a module, behind one interface."""

from .registry import FAMILIES, class_scores, densities_of, family_of

__all__ = ["FAMILIES", "class_scores", "densities_of", "family_of"]
