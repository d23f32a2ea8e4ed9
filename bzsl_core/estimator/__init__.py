"""The one fitted model: a scikit-learn classifier that can be saved, corrected and explained."""

from .classifier import BZSLClassifier
from .loaded import load_model

__all__ = ["BZSLClassifier", "load_model"]
