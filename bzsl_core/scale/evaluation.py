"""Score the ImageNet benchmark shard by shard, saving the counts after each."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..families.registry import effective, is_transductive, meta_class_size
from ..families.scoring import scorer_of
from ..model.fitting import in_working_precision
from ..model.statistics import ClassStatistics
from ..params.fields import DEFAULTS, Params, changed_fields, is_corrected
from ..support.errors import InputError
from ..support.files import cache_folder, make_folder
from ..support.types import Bools, Components, Floats, Ints, Progress, no_progress
from .fitting import fit_streamed
from .imagenet import ImageNet
from .ranking import top_classes
from .runners import Runner
from .shards import Shard, cut, packed
from .tally import TOP, Tally

#: Values of the rows that one task holds. More rows repay each class's set-up better.
SHARD_VALUES = 2**23
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class _Model:
    """What a worker needs to score a shard. Each row of `searches` marks the classes in one."""

    statistics: ClassStatistics
    params: Params
    searches: Bools


def results_folder() -> Path:
    """Where checkpoints and finished results are kept."""
    return cache_folder() / "imagenet"


def run_name(files: ImageNet, params: Params, n_components: Components, shard_values: int) -> str:
    """Hashing 100 GB would take too long, so files are known by their size and time."""
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files.files]
    run = f"({stamps!r}, {_settings_text(params)}, {n_components!r}, {shard_values})"
    return hashlib.sha256(run.encode()).hexdigest()[:16]


def _settings_text(params: Params) -> str:
    """The settings as a run's name has always held them, so that no checkpoint is orphaned.

    Those declared after `target_prior` enter only when they are set.
    """
    params, names = effective(params), list(vars(DEFAULTS))
    always = names[: names.index("target_prior") + 1]
    values = {name: getattr(params, name) for name in always} | changed_fields(params)
    if not meta_class_size(params):
        values |= {"n_neighbors": 0, "prototype_weight": 0}
    return f"Params({', '.join(f'{name}={value!r}' for name, value in values.items())})"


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
    if is_transductive(params):
        raise InputError("Adapting needs every test row in memory. Leave --transductive out here.")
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
        """One shard's progress, as a share of all the work."""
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
    """Fit on the training file, piece by piece."""
    pieces = list(cut(files.training, max(1, shard_values // files.n_features)))
    statistics = fit_streamed(
        pieces,
        files.train_counts,
        files.n_features,
        files.attributes,
        params,
        n_components,
        runner,
        progress,
    )
    # A class that takes no part must not hold a meta-class that another one wants.
    statistics = replace(statistics, neighbors=statistics.neighbors.among(searches[0]))
    scorer_of(statistics, params, np.flatnonzero(searches[0])[:1])  # Forms them once, for all.
    return _Model(statistics, params, searches)


def _rank_true_classes(model: _Model, shard: Shard, progress: Progress) -> tuple[Ints, Ints]:
    """A shard's (N,) labels, and the (searches, N) places of those classes from 0 to 10."""
    mapped: list[Floats] = []
    labels: list[Ints] = []
    for batch in packed(shard, _ROWS_AT_ONCE):  # A class's file alone may be too few rows to pay.
        features, batch_labels = zip(*(piece.read() for piece in batch), strict=True)
        mapped.append(model.statistics.space.transform(np.vstack(features)))
        labels += batch_labels
    rows, truth = in_working_precision(model.statistics, np.vstack(mapped)), np.concatenate(labels)
    del mapped
    top = top_classes(model.statistics, model.params, rows, model.searches, max(TOP), progress)
    is_true = top == truth[:, None]
    return truth, np.where(is_true.any(axis=2), is_true.argmax(axis=2), max(TOP)).astype(np.int8)
