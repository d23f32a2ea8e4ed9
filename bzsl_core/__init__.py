"""Bayesian zero-shot learning. What this module exports is the public API; see docs/api.md."""

from .calibration.prior_correction import PriorCorrection
from .datasets.dataset import Dataset
from .datasets.load import load_dataset
from .errors import InputError
from .explore.explorer import Explorer
from .model.estimator import BZSLClassifier
from .params import Params
from .saved.file import load_model

__all__ = [
    "BZSLClassifier",
    "Dataset",
    "Explorer",
    "InputError",
    "Params",
    "PriorCorrection",
    "load_dataset",
    "load_model",
]
