"""What looks suspect in a data set."""

from dataclasses import dataclass

import numpy as np

from .dataset import Dataset
from .names import listed

_UNEVEN_SCALES = 20  # the widest attribute's range, against the typical one's


@dataclass(frozen=True)
class Suspicion:
    text: str
    normalizing_helps: bool = False


def roles(data: Dataset) -> list[str]:
    """Each class's role: seen, validation (seen, but unseen while tuning) or unseen."""
    validating = np.isin(np.arange(len(data.seen)), data.validation_classes)
    return np.where(validating, "validation", np.where(data.seen, "seen", "unseen")).tolist()


def suspicions(data: Dataset) -> list[Suspicion]:
    found, classes = [], np.array(data.class_names, dtype=object)
    if single := classes[data.train_counts == 1].tolist():
        found.append(
            Suspicion(
                "A class with one training row takes its shape wholly from its meta-class: "
                f"{listed(single)}."
            )
        )
    _, groups = np.unique(data.attributes.to_numpy(), axis=0, return_inverse=True)
    repeated = np.flatnonzero(np.bincount(groups.ravel()) > 1)
    if alike := [" = ".join(classes[groups.ravel() == group]) for group in repeated]:
        found.append(
            Suspicion(
                "These classes have the same attributes, so only the tie rule tells them apart "
                f"when unseen: {listed(alike, 6)}."
            )
        )
    if constant := np.flatnonzero(np.ptp(data.X_train, axis=0) == 0).tolist():
        which = [
            data.feature_names[c] if data.feature_names else f"column {c + 1}" for c in constant
        ]
        found.append(Suspicion(f"Features that never vary in the training rows: {listed(which)}."))
    ranges = np.ptp(data.attributes.to_numpy(), axis=0)
    varying = np.sort(ranges[ranges > 0])
    if len(varying) and (ratio := varying[-1] / varying[(len(varying) - 1) // 2]) > _UNEVEN_SCALES:
        widest = data.attributes.columns[ranges.argmax()]
        found.append(
            Suspicion(
                f"Attribute {widest!r} spans {ratio:,.0f} times the range of a typical one, so it "
                "alone decides which classes are neighbours.",
                normalizing_helps=True,
            )
        )
    return found
