from .evaluator import FittedSplit  # noqa: F401  # MOVED: bzsl_core.evaluation.evaluator
