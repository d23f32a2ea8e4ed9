"""Scores of the test rows and of the validation task, with each stage cached."""

from .caches import DEFAULT_BUDGET, Caches, bytes_needed, search_budget, share_that_fits
from .evaluator import Evaluator
from .provenance import NOT_ZERO_SHOT, ORIGINS, PRETRAINED, ZERO_SHOT, Provenance, describe_data
from .tasks import Validation, warm_around
