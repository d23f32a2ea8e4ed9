from .calibration.prior_correction import PriorCorrection
from .data.dataset import Dataset
from .estimator import BZSLClassifier, load_model
from .explorer import Explorer
from .io.load import load_dataset
from .params import Params
from .selection.scikit import ClassHoldout, harmonic_scorer
from .support.errors import InputError

__all__ = [
    "BZSLClassifier",
    "ClassHoldout",
    "Dataset",
    "Explorer",
    "InputError",
    "Params",
    "PriorCorrection",
    "harmonic_scorer",
    "load_dataset",
    "load_model",
]
