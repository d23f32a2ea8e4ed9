"""The notes of exports that rest on no one setting. `Explorer.provenance` gives all others."""

from bzsl_core import Dataset, Params
from bzsl_core.calibration import SEED, Corrected
from bzsl_core.evaluation import NOT_ZERO_SHOT, ORIGINS, ZERO_SHOT, Provenance, describe_data

__all__ = [
    "ORIGINS",
    "ZERO_SHOT",
    "comparison_provenance",
    "data_note",
    "provenance",
    "scores_provenance",
]


def data_note(data: Dataset, seed: int = 0) -> str:
    """`describe_data`, which names the seed only where it made a choice."""
    return describe_data(data)


def provenance(
    data: Dataset, seed: int, params: Params, origin: str, unseen_labels: bool = False
) -> str:
    """`Explorer.provenance`, for callers that have no explorer."""
    return str(Provenance(describe_data(data), params, origin, data.simulated, unseen_labels))


def comparison_provenance(data: Dataset, seed: int = 0) -> str:
    """The note for a table of models, each tuned on its own."""
    return f"{describe_data(data)} Test scores; each row tuned on validation. {ZERO_SHOT}"


def scores_provenance(file: str, corrected: Corrected) -> str:
    """The note for another model's scores, with the α and β that corrected them."""
    strengths = corrected.describe()
    return f"Scores: {file}. {strengths}; cross-fitted on two folds, seed {SEED}. {NOT_ZERO_SHOT}"
