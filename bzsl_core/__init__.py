"""Bayesian zero-shot learning. What this module exports is the public API; see docs/api.md."""

from .calibration.prior_correction import PriorCorrection
from .data.dataset import Dataset
from .estimator import BZSLClassifier
from .explorer import Explorer
from .io.load import load_dataset
from .params.fields import Params
from .saved.file import load_model
from .support.errors import InputError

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
