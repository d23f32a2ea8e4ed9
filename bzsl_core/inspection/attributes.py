"""What the attributes decide, and what they cannot tell apart."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.names import listed, readable
from ..model.meta_classes import Neighbors

_MOST_NAMED, _MOST_SHARED = 4, 8


def deciding_attributes(
    data: Dataset, target: int, members: Sequence[int], runners_up: Sequence[int]
) -> pd.DataFrame:
    """Why these members were chosen over the next nearest seen classes, most telling first.

    An attribute's `pull` is its mean squared gap from the class to the runners-up, less that to the
    members. The pulls add up to the difference in mean squared distance. The other columns are the
    class's own value, and the two groups' means.
    """
    values = data.attributes.to_numpy()
    own, chosen, passed = values[target], values[list(members)], values[list(runners_up)]
    if not len(chosen) or not len(passed):
        return pd.DataFrame(columns=["attribute", "class", "members", "runners-up", "pull"])
    table = pd.DataFrame(
        {
            "attribute": data.attributes.columns,
            "class": own,
            "members": chosen.mean(axis=0),
            "runners-up": passed.mean(axis=0),
            "pull": np.square(passed - own).mean(axis=0) - np.square(chosen - own).mean(axis=0),
        }
    )
    return table.sort_values("pull", ascending=False, kind="stable", ignore_index=True)


def shared_attributes(data: Dataset, classes: list[int]) -> list[str]:
    """The attributes on which all these classes are above average, most distinctive first."""
    if data.is_described_in_words:
        return []  # An embedding's dimensions mean nothing one by one.
    attributes = data.attributes
    values = attributes.to_numpy()
    lift = (values[classes].min(axis=0) - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    lift[np.ptp(values, axis=0) == 0] = 0
    order = np.argsort(-lift, kind="stable")[:_MOST_SHARED]
    return [str(attributes.columns[column]) for column in order if lift[column] > 0]


def misleading(data: Dataset, target: int, nearest: list[int], best: list[int]) -> list[str]:
    """The attributes or words that put the classes `nearest` before the `best`, most telling first.

    An attribute comes with its value, and that of the best classes that were passed over. A word
    misleads if the class shares it with a wrong choice, and with none that was passed over.
    """
    wrong, passed = [c for c in nearest if c not in best], [c for c in best if c not in nearest]
    if not data.is_described_in_words:
        table = deciding_attributes(data, target, wrong, passed).head(_MOST_NAMED)
        return [
            f"{attribute} ({own:.2g}, where the best have {theirs:.2g})"
            for attribute, own, _, theirs, pull in table.to_numpy()
            if pull > 0
        ]

    def words(classes: list[int]) -> list[str]:
        text = " ".join(readable(words_for(data, c)) for c in classes)
        return re.findall(r"\w+", text.lower())

    shared = set(words(wrong)) - set(words(passed))
    return [word for word in dict.fromkeys(words([target])) if word in shared]


def words_for(data: Dataset, c: int) -> str:
    """The text from which class c's side information was made."""
    if data.descriptions and data.attribute_name == "descriptions":
        return data.descriptions[c] or data.class_names[c]
    return data.class_names[c]


def lookalikes(data: Dataset, count: int) -> pd.DataFrame:
    """Each unseen class and the class nearest to it in attributes, closest pairs first.

    Seen classes are told apart by their examples, so a pair of those is no problem. `distance` is
    in units of the median distance from a class to its nearest. `differ in` names the attributes
    with the largest gaps, and is empty for a pair that nothing tells apart.
    """
    values, names = data.attributes.to_numpy(), data.class_names
    everyone = Neighbors(values, np.ones(len(names), bool), name_ranks=data.name_ranks)
    nearest = everyone.nearest(np.arange(len(names)), 1)[:, 0]
    distances = np.linalg.norm(values - values[nearest], axis=1)
    unit = np.median(distances[distances > 0]) if distances.any() else 1.0
    unseen = np.flatnonzero(~data.seen)
    pairs: dict[frozenset[int], tuple[str, str, str, float, str]] = {}
    for c in unseen[np.lexsort((data.name_ranks[unseen], distances[unseen]))].tolist():
        other = int(nearest[c])
        gaps = np.abs(values[c] - values[other])
        widest = np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps)]
        differences = listed(data.attributes.columns[widest].tolist(), _MOST_NAMED)
        group = "seen" if data.seen[other] else "unseen"
        row = (names[c], names[other], group, distances[c] / unit, differences)
        pairs.setdefault(frozenset((c, other)), row)
    columns = ["unseen class", "nearest", "its group", "distance", "differ in"]
    return pd.DataFrame(list(pairs.values())[:count], columns=columns)
