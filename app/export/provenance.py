"""The note that every export carries: data, seed, where settings were chosen, and labels used."""

from collections.abc import Sequence

from bzsl_core import Dataset, Params
from bzsl_core.calibration import SEED
from bzsl_core.families import family_of
from bzsl_core.params import is_corrected
from bzsl_core.selection import describe

NOT_ZERO_SHOT = "Not strictly zero-shot: labels of unseen classes were used."
ZERO_SHOT = "No labels of unseen classes were used in fitting."

#: Where the settings came from, by the word that a link holds.
ORIGINS = {
    "search": "chosen by the search on validation",
    "validation": "chosen by hand on validation",
    "test": "chosen by hand on test rows",
    "published": "as published by the authors",
    "lesson": "chosen by hand on test rows, to illustrate a lesson",
    "defaults": "at their defaults",
    "given": "given by hand, on rows unknown",
}


def data_note(data: Dataset, seed: int) -> str:
    simulated = " (simulated)" if data.simulated else ""
    return (
        f"Data: {data.name}{simulated}, side information {data.attribute_name}, "
        f"{len(data.train_rows):,} training rows, seed {seed}."
    )


def provenance(
    data: Dataset, seed: int, params: Params, origin: str, unseen_labels: bool = False
) -> str:
    labels = NOT_ZERO_SHOT if unseen_labels or is_corrected(params) else ZERO_SHOT
    settings = f"{family_of(params).label}: {describe(params)}; settings {ORIGINS[origin]}."
    return f"{data_note(data, seed)} {settings} {labels}"


def comparison_provenance(data: Dataset, seed: int) -> str:
    return f"{data_note(data, seed)} Test scores; each row tuned on validation. {ZERO_SHOT}"


def scores_provenance(file: str, choices: Sequence[tuple[float, float]]) -> str:
    """For another model's scores. `choices` holds each fold's α and β."""
    strengths = " and ".join(dict.fromkeys(f"α = {a:g}, β = {b:g}" for a, b in choices))
    return f"Scores: {file}. {strengths}; cross-fitted on two folds, seed {SEED}. {NOT_ZERO_SHOT}"
