"""What a reader says about a data set: its classes' roles, and what would mislead the scores."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ..support.types import Bools
from .dataset import Dataset
from .names import listed


def roles(data: Dataset) -> list[str]:
    """Each class's role: seen, validation (seen, but unseen while tuning) or unseen."""
    validating = np.isin(np.arange(len(data.seen)), data.validation_classes)
    return np.where(validating, "validation", np.where(data.seen, "seen", "unseen")).tolist()


def uninformative_attributes(attributes: pd.DataFrame, seen: Bools) -> list[str]:
    """Notices about classes that their attributes do not describe, or do not tell apart."""
    notices, classes = [], np.array([str(name) for name in attributes.index], dtype=object)
    if empty := classes[~attributes.to_numpy().any(axis=1)].tolist():
        notices.append(
            f"Every attribute is 0 for {listed(empty, 6)}. If that stands for a missing "
            "description, the scores of such a class mean little."
        )
    by_values = defaultdict(list)
    for position, row in enumerate(attributes.to_numpy()):
        by_values[(row + 0.0).tobytes()].append(position)  # Adding 0 turns −0 into 0.
    groups = [group for group in by_values.values() if len(group) > 1 and not seen[group].all()]
    if alike := [" = ".join(classes[group][:6]) for group in groups]:
        notices.append(
            "An unseen class cannot be told from one with the same attributes, so the scores of "
            f"these mean little: {listed(alike, 6)}."
        )
    return notices


def leaks(data: Dataset) -> list[str]:
    """Notices about test rows that repeat training rows, or that share a group with them."""
    notices, kind = [], data.examples.kind if data.examples else "row"
    # Equal photos or texts are encoded once, so their features are equal to the last bit.
    sums = data.features.sum(axis=1)
    train = data.train_rows[np.isin(sums[data.train_rows], sums[data.test_rows])]
    first = {data.features[row].tobytes(): row for row in train[::-1]}
    twins = [(first.get(data.features[row].tobytes()), row) for row in data.test_rows if first]
    if pairs := [f"{data.ids[a]} = {data.ids[b]}" for a, b in twins if a is not None]:
        notices.append(
            f"Test {kind}s that are also training {kind}s ({len(pairs):,}), which flatters the "
            f"scores: {'' if kind == 'photo' else 'rows '}{listed(pairs, 5)}."
        )
    if data.groups is not None:
        shared = np.intersect1d(data.groups[data.train_rows], data.groups[data.test_rows])
        if len(shared):
            notices.append(
                f"The given split puts {len(shared):,} groups on both sides, which flatters the "
                "scores. Ignore it, and a seed will hold out whole groups."
            )
    return notices
