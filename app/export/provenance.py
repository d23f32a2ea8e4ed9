"""The note for exports of another model's scores. `Explorer.provenance` gives all others."""

from bzsl_core.calibration import SEED, Corrected
from bzsl_core.evaluation import NOT_ZERO_SHOT


def scores_provenance(file: str, corrected: Corrected) -> str:
    """The file, the α and β that corrected it, and how the terms were fitted."""
    strengths = corrected.describe()
    return f"Scores: {file}. {strengths}; cross-fitted on two folds, seed {SEED}. {NOT_ZERO_SHOT}"
