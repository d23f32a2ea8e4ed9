"""Which examples are most worth labelling."""

from numbers import Integral

import numpy as np
import pandas as pd

from ..support.errors import InputError
from .edits import row_keys
from .pile import Pile
from .predictor import Predictor


def queue_of(predictor: Predictor, pile: Pile, count: int) -> pd.DataFrame:
    """Up to `count` rows, best first: position in the pile, best class and its probability.

    A label moves a class's mean by about 1/(n + 1) of the way, where n counts its examples. So a
    row's worth is its doubt, times the sum over classes of its probability over n + 1. Each row
    that is chosen counts toward n for the next, which spreads the queue over the classes.
    """
    if not isinstance(count, Integral) or count < 1:
        raise InputError(f"The queue's length is {count!r}. Use a whole number of at least 1.")
    probabilities = predictor.probabilities(predictor.logits(predictor.scores(pile.features)))
    best, doubt = probabilities.argmax(axis=1), 1 - probabilities.max(axis=1)
    # A label covers every copy of its row, so only the first is offered.
    is_copy = pd.Index(row_keys(pile.features), dtype=object).duplicated()
    is_open = (predictor.labels_of(pile.features) < 0) & ~is_copy
    examples, chosen = predictor.statistics.counts.astype(np.float64), []
    for _ in range(min(count, np.count_nonzero(is_open))):
        worth = doubt * (probabilities @ (1 / (examples + 1)))
        row = int(np.where(is_open, worth, -1).argmax())
        chosen.append(row)
        is_open[row] = False
        examples += probabilities[row]
    rows = np.array(chosen, dtype=np.intp)
    table = {
        "position": rows,
        "class": predictor.classes.to_numpy()[best[rows]],
        "probability": probabilities[rows, best[rows]],
    }
    return pd.DataFrame(table, index=pile.ids[rows])
