"""Which examples are most worth labelling.

A label moves a class's mean about 1/(n + 1) of the way to the example, where n counts the class's
examples. So row j stands to gain

    need_j = (1 − its margin between the top two probabilities) · Σ_c p_jc / (n_c + 1)

The neediest rows are often odd ones, which would pull a mean the wrong way. The queue instead
takes, one after another, the row i that best stands for needy rows which no label yet covers:

    Σ_j need_j · max(0, likeness(i, j) − j's likeness to the nearest labelled or queued row)

Likeness is the squared cosine of two rows about the global mean, and 0 if the cosine is negative.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.pile import Pile
from ..support.errors import InputError
from ..support.types import Floats, Ints
from .edits import UNLABELLED
from .predictor import Predictor

MOST_CANDIDATES = 2000  # A larger pile is sampled, since every pair of rows is compared.
# A model that started from names is often surely wrong, so its sure rows need labels too.
_DOUBT_OF_NAMES = 0.3
_SEED = 2**31  # of no guarantee's sample, which must owe nothing to the queue


def queue_of(
    predictor: Predictor, pile: Pile, count: int, skip: Sequence[int] = ()
) -> pd.DataFrame:
    """Up to `count` rows, best first: position in the pile, best class and its probability."""
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"The queue's length is {count!r}. Use a whole number of at least 1.")
    candidates = _candidates(predictor, pile, skip)
    features = pile.features[candidates]
    probabilities = predictor.probabilities(predictor.logits(predictor.scores(features)))
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    doubt = 1 - first + second + (0 if predictor.pile is None else _DOUBT_OF_NAMES)
    need = doubt * (probabilities @ (1 / (_examples(predictor) + 1)))

    directions = predictor.directions.of(features).astype(np.float32)
    labelled = predictor.shots.features if predictor.shots else features[:0]
    covered = _likeness(directions, predictor.directions.of(labelled).astype(np.float32)).max(
        axis=1, initial=0
    )
    chosen = _best_cover(_likeness(directions, directions), covered, need, count)
    table = {
        "position": candidates[chosen],
        "class": predictor.classes.to_numpy()[probabilities[chosen].argmax(axis=1)],
    }
    if predictor.is_calibrated:
        table["probability"] = first[chosen]
    return pd.DataFrame(table, index=pile.ids[candidates[chosen]])


def _candidates(predictor: Predictor, pile: Pile, skip: Sequence[int]) -> Ints:
    """The unlabelled rows, or a seeded sample of them. A label covers every copy of its row."""
    is_open = (predictor.labels_of(pile) == UNLABELLED) & ~np.isin(np.arange(len(pile)), skip)
    shuffled = pile.shuffled(_SEED)
    return np.sort(shuffled[is_open[shuffled]][:MOST_CANDIDATES])


def _examples(predictor: Predictor) -> Ints:
    """(C,): each class's training rows and labelled examples."""
    trained = predictor.trained.counts
    counts = np.pad(trained, (0, len(predictor.classes) - len(trained))) * predictor.seen
    if predictor.shots:
        labels = predictor.shots.classes
        counts += np.bincount(labels[labels >= 0], minlength=len(counts))
    return counts


def _likeness(directions: Floats, others: Floats) -> Floats:
    """(N, M) for two sets of unit vectors."""
    return np.square(np.maximum(directions @ others.T, 0))


def _best_cover(likeness: Floats, covered: Floats, need: Floats, count: int) -> Ints:
    """Choose rows greedily, by the module's formula."""
    chosen: list[int] = []
    for _ in range(min(count, len(need))):
        gains = np.maximum(likeness - covered, 0) @ need.astype(likeness.dtype)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return np.array(chosen, dtype=np.intp)
