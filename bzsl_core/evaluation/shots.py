from .tasks import evaluate_with_shots, shots_curve  # noqa: F401  # MOVED: bzsl_core.evaluation.tasks
