"""The note for exports of another model's scores. `Explorer.provenance` gives all others."""

from bzsl_core import Dataset, Params
from bzsl_core.calibration import SEED, Corrected
from bzsl_core.evaluation import NOT_ZERO_SHOT, Provenance, describe_data


def provenance(
    data: Dataset, seed: int, params: Params, origin: str, unseen_labels: bool = False
) -> str:
    """`Explorer.provenance`, for callers that have no explorer."""
    return str(Provenance(describe_data(data), params, origin, data.simulated, unseen_labels))


def scores_provenance(file: str, corrected: Corrected) -> str:
    """The file, the α and β that corrected it, and how the terms were fitted."""
    strengths = corrected.describe()
    return f"Scores: {file}. {strengths}; cross-fitted on two folds, seed {SEED}. {NOT_ZERO_SHOT}"
