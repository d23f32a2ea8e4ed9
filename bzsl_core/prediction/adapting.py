"""Adapting a fitted model to a pile of any size. `families.adaptation` has the formulas."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile

import numpy as np

from ..families.adaptation import soft_counts
from ..families.registry import family_of, is_transductive
from ..model.statistics import SoftCounts
from ..params.fields import Params
from ..support.errors import InputError
from ..support.types import Floats
from .edits import Adaptation
from .predictor import Predictor, transductive

_BYTES_IN_MEMORY = 16 * 2**20


def can_adapt(params: Params) -> bool:
    """Whether the setting's family learns from unlabelled rows."""
    return is_transductive(transductive(params))


def adaptation(predictor: Predictor, batches: Iterable[Floats]) -> Adaptation:
    """What batches of (n, F) unlabelled rows teach, exactly as if they were one.

    The batches are read once. Their rows wait in a temporary file for the later steps.
    """
    params = transductive(predictor.params)
    # Start from the model as it will score, with labels at their weight after adapting.
    nothing = Adaptation(np.zeros(0), np.zeros((0, predictor.trained.dimension)), 0)
    statistics = predictor.after(nothing).statistics
    if not can_adapt(params):
        raise InputError(
            f"{family_of(params).label} cannot learn from unlabelled rows. "
            "Choose the full, diagonal or tied model."
        )
    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool:
        sizes = []
        for features in batches:
            spool.write(statistics.space.transform(features).tobytes())
            sizes.append(len(features))
        for _ in range(params.adapt_steps):
            spool.seek(0)
            counts, sums = np.zeros(len(statistics.means)), np.zeros_like(statistics.means)
            for size in sizes:
                rows = np.frombuffer(spool.read(8 * size * statistics.dimension))
                share = soft_counts(statistics, params, rows.reshape(size, statistics.dimension))
                counts += share.counts
                sums += share.sums
            statistics = statistics.with_unlabelled(SoftCounts(counts, sums))
    return Adaptation(counts, sums, sum(sizes))
