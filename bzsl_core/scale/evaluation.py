"""Score the ImageNet benchmark shard by shard, saving the counts after each."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..families.registry import densities_of, effective
from ..model.statistics import ClassStatistics, in_working_precision
from ..params.fields import Params, is_corrected
from ..support.errors import InputError
from ..support.files import cache_folder, make_folder
from ..support.types import Bools, Components, Ints, Progress, no_progress
from .fitting import fit_streamed
from .imagenet import ImageNet
from .ranking import top_classes
from .runners import Runner
from .shards import Shard, cut, packed
from .tally import TOP, Tally

#: Values of the rows that one task holds. More rows repay each class's set-up better.
SHARD_VALUES = 2**23


@dataclass(frozen=True)
class _Model:
    statistics: ClassStatistics
    params: Params
    searches: Bools


def results_folder() -> Path:
    return cache_folder() / "imagenet"


def run_name(files: ImageNet, params: Params, n_components: Components, shard_values: int) -> str:
    """Hashing 100 GB would take too long, so files are known by their size and time."""
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files.files]
    run = (stamps, effective(params), n_components, shard_values)
    return hashlib.sha256(repr(run).encode()).hexdigest()[:16]


def count_hits(
    files: ImageNet,
    params: Params,
    n_components: Components,
    runner: Runner,
    stage: Callable[[str], Progress] = lambda name: no_progress,
    shard_values: int = SHARD_VALUES,
) -> Tally:
    """`stage` is given each stage's name, and returns its Progress."""
    if is_corrected(params):
        raise InputError("The correction needs every score in memory. Leave α and β at 0 here.")
    seen = files.train_counts > 0
    searches = np.vstack([files.splits.any(axis=0), files.splits]) | seen
    name = run_name(files, params, n_components, shard_values)
    checkpoint = make_folder(results_folder()) / f"{name}.npz"
    tally = Tally.resumed(checkpoint, *searches.shape)
    if tally.rows.sum() == sum(piece.stop - piece.start for piece in files.tests):
        return tally

    model = _fit(files, params, n_components, searches, runner, stage("Fitting"), shard_values)
    shards = packed(files.tests, max(1, shard_values // model.statistics.dimension))
    progress = stage("Scoring, resumed" if tally.shards_done else "Scoring")

    def within_shard(share: float) -> None:
        progress((tally.shards_done + share) / len(shards))

    work = partial(_rank_true_classes, progress=within_shard if runner.is_local else no_progress)
    for labels, ranks in runner.map(work, model, shards[tally.shards_done :]):
        tally.add(labels, ranks)
        tally.save(checkpoint)
        within_shard(0)
    return tally


def _fit(
    files: ImageNet,
    params: Params,
    n_components: Components,
    searches: Bools,
    runner: Runner,
    progress: Progress,
    shard_values: int,
) -> _Model:
    pieces = list(cut(files.training, max(1, shard_values // files.n_features)))
    statistics = fit_streamed(
        pieces,
        files.train_counts,
        files.n_features,
        files.attributes,
        params.covariance_type,
        n_components,
        runner,
        progress,
    )
    # A class that takes no part must not hold a meta-class that another one wants.
    statistics = replace(statistics, neighbors=statistics.neighbors.among(searches[0]))
    densities_of(statistics, params, np.flatnonzero(searches[0])[:1])  # Forms them once, for all.
    return _Model(statistics, params, searches)


def _rank_true_classes(model: _Model, shard: Shard, progress: Progress) -> tuple[Ints, Ints]:
    mapped, labels = [], []
    for features, piece_labels in (piece.read() for piece in shard):
        mapped.append(model.statistics.space.transform(features))
        labels.append(piece_labels)
    rows, truth = in_working_precision(model.statistics, np.vstack(mapped)), np.concatenate(labels)
    del mapped
    top = top_classes(model.statistics, model.params, rows, model.searches, max(TOP), progress)
    is_true = top == truth[:, None]
    return truth, np.where(is_true.any(axis=2), is_true.argmax(axis=2), max(TOP)).astype(np.int8)
