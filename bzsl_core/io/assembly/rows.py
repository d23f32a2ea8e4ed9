"""The examples: their features or texts, their classes, and their ids."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data import names
from ...data.examples import Examples
from ...support.errors import InputError
from ...support.types import Bools, Floats
from ..errors import role_error
from ..examples import Photos, Texts
from ..formats.named_array import NamedArray
from .inventory import Item


@dataclass
class Rows:
    """N examples. Photos and texts have no features yet."""

    item: Item | None  # where the labels came from
    labels: list[NamedArray]  # one for each file or array that the rows came from
    features: Floats  # (N, F)
    feature_names: tuple[str, ...] | None = None
    is_table: bool = False  # so that the features may each have a unit of their own
    ids: NDArray[Any] | None = None
    examples: Examples | None = None
    is_test: Bools | None = None
    kept: Bools | None = None  # the rows that the split uses, if not all
    class_marks: list[tuple[NamedArray, str]] = field(default_factory=list)
    more_classes: list[str] = field(default_factory=list)  # that have no examples

    @property
    def class_names(self) -> list[str]:
        """The distinct labels as text, in the order in which they appear."""
        return list(dict.fromkeys(text for array in self.labels for text in array.texts()))


def stacked(parts: list[Rows]) -> Rows:
    """Rows from several files or arrays, whose roles give the split."""
    first = parts[0]
    for part in parts:
        for_testing = part.item is not None and (part.item.role or "").startswith("test")
        if part.is_test is None or for_testing:
            part.is_test = np.full(len(part.features), for_testing)
        _match_features(part, first)
    is_test = np.concatenate([part.is_test for part in parts if part.is_test is not None])
    whole = replace(
        first,
        labels=[array for part in parts for array in part.labels],
        features=np.concatenate([part.features for part in parts]),
        is_test=is_test if is_test.any() else None,
        ids=None,
        class_marks=[],
    )
    if all(part.ids is not None for part in parts):
        whole.ids = np.concatenate([part.ids for part in parts if part.ids is not None])
    if len({len(part.class_marks) for part in parts}) == 1:
        for pieces in zip(*(part.class_marks for part in parts), strict=True):
            values = np.concatenate([array.values for array, _ in pieces])
            array, role = pieces[0]
            whole.class_marks.append((replace(array, values=values, row_numbers=None), role))
    if first.examples is not None:
        examples = [(part.examples, len(part.features)) for part in parts]
        texts = tuple(each.text(row) for each, count in examples if each for row in range(count))
        if isinstance(first.examples, Photos):
            whole.examples = replace(first.examples, names=texts)
        else:
            whole.examples = Texts(texts)
    return whole


def _match_features(part: Rows, first: Rows) -> None:
    """Put a part's features in the order of the first part's, which must be the same features."""
    given, wanted = part.feature_names, first.feature_names
    if given and wanted and set(given) != set(wanted):
        odd = sorted(set(given) ^ set(wanted))[0]
        raise role_error(
            f"Only one of {first.labels[0].file} and {part.labels[0].file} has the feature "
            f"{odd!r}. Give both the same columns, or ignore it",
            odd,
            "ignored",
        )
    if part.features.shape[1] != first.features.shape[1]:
        raise InputError(
            f"The rows of {first.labels[0].label} have {first.features.shape[1]} features, and "
            f"those of {part.labels[0].label} have {part.features.shape[1]}. Give both the same."
        )
    if given and wanted and given != wanted:
        part.features = part.features[:, names.positions(wanted, given)]
