"""The hyperparameters, declared once for the sliders, flags, links and estimator."""

from .fields import DEFAULTS, PARAMETERS, as_text, changed_fields, is_corrected, parse_target_prior

__all__ = [
    "DEFAULTS",
    "PARAMETERS",
    "as_text",
    "changed_fields",
    "is_corrected",
    "parse_target_prior",
]
