"""The hyperparameters, declared once for the sliders, flags, links and estimator."""

from .fields import (
    ADAPT_STEPS,
    DEFAULTS,
    PARAMETERS,
    Params,
    as_text,
    changed_fields,
    is_corrected,
    moved,
    parse_target_prior,
)

__all__ = [
    "ADAPT_STEPS",
    "DEFAULTS",
    "PARAMETERS",
    "Params",
    "as_text",
    "changed_fields",
    "is_corrected",
    "moved",
    "parse_target_prior",
]
