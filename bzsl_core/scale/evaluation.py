"""Scoring the ImageNet benchmark shard by shard, with a checkpoint after each.

Each row's best classes are kept while blocks of classes pass, so no rows × classes matrix exists.
"""

import hashlib
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from ..families.registry import effective, is_transductive, resolve
from ..families.scoring import class_scores, scorer_of
from ..model.fitting import in_working_precision
from ..model.statistics import ClassStatistics
from ..params import DEFAULTS, Params, changed_fields, is_corrected
from ..support.compiled import compiled
from ..support.errors import InputError
from ..support.files import cache_folder, make_folder, written_atomically
from ..support.parallel import blocks, for_each
from ..support.types import Bools, Components, Floats, Ints, Progress, no_progress
from .cluster import Runner
from .fitting import fit_streamed
from .imagenet import ImageNet, Shard, cut, packed

CHECKPOINT_VERSION = 1
TOP = (1, 5, 10)
#: Values of the rows that one task holds. More rows repay each class's set-up better.
SHARD_VALUES = 2**23
_ROWS_AT_ONCE = 2048
_CLASSES_AT_ONCE = 1024
_ROWS_RANKED_AT_ONCE = 512


@dataclass
class Tally:
    """The counts of rows and of top-k hits so far, which a checkpoint holds.

    Search 0 is over all classes, and search i over the seen classes and those of split i.
    """

    rows: Ints  # (C,)
    hits: Ints  # (searches, 3, C): rows whose class is among the top 1, 5 and 10
    shards_done: int = 0

    @classmethod
    def resumed(cls, checkpoint: Path, n_searches: int, n_classes: int) -> Self:
        """The saved tally, or an empty one if there is none that can be read."""
        try:
            with checkpoint.open("rb") as stream, np.load(stream, allow_pickle=False) as saved:
                if saved["format_version"] == CHECKPOINT_VERSION:
                    return cls(saved["rows"], saved["hits"], int(saved["shards_done"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            pass
        shape = (n_searches, len(TOP), n_classes)
        return cls(np.zeros(n_classes, np.int64), np.zeros(shape, np.int64))

    def add(self, labels: Ints, ranks: Ints) -> None:
        """Count a shard. `ranks` is (searches, N): the true class's place from 0, or 10."""
        np.add.at(self.rows, labels, 1)
        for hits, places in zip(self.hits, ranks, strict=True):
            hits += [np.bincount(labels[places < k], minlength=len(self.rows)) for k in TOP]
        self.shards_done += 1

    def save(self, checkpoint: Path) -> None:
        """Replace the checkpoint in one step."""
        with written_atomically(checkpoint) as temporary, temporary.open("wb") as stream:
            np.savez(stream, format_version=CHECKPOINT_VERSION, **vars(self))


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
    """A run's name, from its settings and its files' sizes and times: 100 GB is slow to hash."""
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
    if not resolve(params).n_members:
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
    """Fit, and count the top-k hits. `stage` takes each stage's name, and gives its Progress."""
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


def top_classes(
    statistics: ClassStatistics,
    params: Params,
    rows: Floats,
    searches: Bools,
    k: int,
    progress: Progress = no_progress,
) -> Ints:
    """(searches, N, k) classes, best first, and −1 where a search has fewer than k.

    Each row of `searches` marks the classes that compete in it. The first class wins a tie.
    """
    best = np.full((len(searches), k, len(rows)), -np.inf)
    winners = np.full(best.shape, -1, dtype=np.int32)
    candidates = np.flatnonzero(searches.any(axis=0))
    for block in blocks(len(candidates), _CLASSES_AT_ONCE):
        classes = candidates[block]
        scores = class_scores(statistics, params, rows, classes)
        insert = partial(_insert, np.ascontiguousarray(scores.T), classes, searches, best, winners)
        for_each(
            insert, [(some.start, some.stop) for some in blocks(len(rows), _ROWS_RANKED_AT_ONCE)]
        )
        progress(block.stop / len(candidates))
    return winners.transpose(0, 2, 1)


@compiled()
def _insert(
    by_class: Floats,
    classes: Ints,
    searches: Bools,
    best: Floats,
    winners: Ints,
    rows: tuple[int, int],
) -> None:
    """Put a block of classes into each search's sorted (k, N) lists, for the rows in a range."""
    (first, stop), last = rows, best.shape[1] - 1
    # Most scores are too low for every list, and one comparison shows that.
    floors = np.array([best[:, last, n].min() for n in range(first, stop)])
    for position, c in enumerate(classes):
        scores = by_class[position, first:stop]
        for row in range(len(scores)):
            score, n = scores[row], first + row
            if score <= floors[row]:
                continue
            for search in range(len(searches)):
                if searches[search, c] and score > best[search, last, n]:
                    place = last
                    while place and score > best[search, place - 1, n]:
                        best[search, place, n] = best[search, place - 1, n]
                        winners[search, place, n] = winners[search, place - 1, n]
                        place -= 1
                    best[search, place, n], winners[search, place, n] = score, c
            floors[row] = best[:, last, n].min()
