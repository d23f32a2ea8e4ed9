"""Which examples are most worth labelling.

A label moves a class's mean about 1/(n + 1) of the way to the example, where n counts the class's
examples. So row j stands to gain

    need_j = (1 − its margin between the top two probabilities) · Σ_c p_jc / (n_c + 1)

The neediest rows are often odd ones, which would pull a mean the wrong way. The queue instead
takes, one after another, the row i that best stands for needy rows which no label yet covers:

    Σ_j need_j · max(0, likeness(i, j) − j's likeness to the nearest labelled or queued row)

Likeness is the squared cosine of two rows about the global mean, and 0 if the cosine is negative.
"""

import numpy as np
import pandas as pd

from ..model.transforms import transformed
from ..support.errors import InputError
from ..support.types import Floats, Ints
from .edits import row_keys
from .pile import Pile
from .predictor import Predictor

MOST_CANDIDATES = 2000  # A larger pile is sampled, since every pair of rows is compared.


def queue_of(predictor: Predictor, pile: Pile, count: int) -> pd.DataFrame:
    """Up to `count` rows, best first: position in the pile, best class and its probability."""
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"The queue's length is {count!r}. Use a whole number of at least 1.")
    candidates = _candidates(predictor, pile)
    features = pile.features[candidates]
    probabilities = predictor.probabilities(predictor.logits(predictor.scores(features)))
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    need = (1 - first + second) * (probabilities @ (1 / (_examples(predictor) + 1)))

    directions = _directions(predictor, features)
    labelled = predictor.shots.features if predictor.shots else features[:0]
    covered = _likeness(directions, _directions(predictor, labelled)).max(axis=1, initial=0)
    chosen = _best_cover(_likeness(directions, directions), covered, need, count)
    table = {
        "position": candidates[chosen],
        "class": predictor.classes.to_numpy()[probabilities[chosen].argmax(axis=1)],
        "probability": first[chosen],
    }
    return pd.DataFrame(table, index=pile.ids[candidates[chosen]])


def _candidates(predictor: Predictor, pile: Pile) -> Ints:
    """The unlabelled rows, or a seeded sample of them. A label covers every copy of its row."""
    is_copy = pd.Index(row_keys(pile.features), dtype=object).duplicated()
    is_open = (predictor.labels_of(pile.features) < 0) & ~is_copy
    shuffled = np.random.default_rng(0).permutation(len(pile))
    return np.sort(shuffled[is_open[shuffled]][:MOST_CANDIDATES])


def _examples(predictor: Predictor) -> Ints:
    """(C,): each class's training rows and labelled examples."""
    trained = predictor.trained.counts
    counts = np.pad(trained, (0, len(predictor.classes) - len(trained)))
    if predictor.shots:
        counts += np.bincount(predictor.shots.classes, minlength=len(counts))
    return counts


def _directions(predictor: Predictor, features: Floats) -> Floats:
    """(N, D) unit vectors from the global mean, in a space where a typical class is round."""
    offsets = predictor.trained.space.transform(features) - predictor.trained.global_mean
    return transformed(offsets * predictor.rounding_scale, "l2").astype(np.float32)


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
