"""Scoring the ImageNet benchmark shard by shard, with a checkpoint after each.

Blocks of classes pass, and each row counts those that beat its own, so no rows × classes matrix
exists.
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
from ..families.scoring import class_scores, scorer_of, without_twins
from ..model.fitting import in_working_precision
from ..model.statistics import ClassStatistics
from ..params import DEFAULTS, Params, changed_fields, is_corrected
from ..support.errors import InputError
from ..support.files import cache_folder, make_folder, written_atomically
from ..support.parallel import blocks, for_each
from ..support.types import Bools, Components, Floats, Ints, Progress, no_progress
from .cluster import Runner
from .fitting import fit_streamed
from .imagenet import ImageNet, Shard, packed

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
        """Count a shard. `ranks` is (searches, N): the true class's place, from 0."""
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
    winners: Ints  # (C,) each class, or the twin that beats it
    precedence: Ints  # (C,) each class's place in a tie


def results_folder() -> Path:
    """Where checkpoints and finished results are kept."""
    return cache_folder() / "imagenet"


def run_name(files: ImageNet, params: Params, n_components: Components) -> str:
    """A run's name, from its settings and its files' sizes and times: 100 GB is slow to hash."""
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files.files]
    run = f"({stamps!r}, {_settings_text(params)}, {n_components!r}, {SHARD_VALUES})"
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
) -> Tally:
    """Fit, and count the top-k hits. `stage` takes each stage's name, and gives its Progress."""
    if is_corrected(params):
        raise InputError("The correction needs every score in memory. Leave α and β at 0 here.")
    if is_transductive(params):
        raise InputError("Adapting needs every test row in memory. Leave --transductive out here.")
    seen = files.train_counts > 0
    searches = np.vstack([files.splits.any(axis=0), files.splits]) | seen
    checkpoint = make_folder(results_folder()) / f"{run_name(files, params, n_components)}.npz"
    tally = Tally.resumed(checkpoint, *searches.shape)
    if tally.rows.sum() == sum(piece.stop - piece.start for piece in files.tests):
        return tally

    pieces = [piece for (piece,) in packed([files.training], SHARD_VALUES // files.n_features)]
    statistics = fit_streamed(files, pieces, params, n_components, runner, stage("Fitting"))
    # A class that takes no part must not hold a meta-class that another one wants.
    statistics = replace(statistics, neighbors=statistics.neighbors.among(searches[0]))
    scorer_of(statistics, params, np.flatnonzero(searches[0])[:1])  # Forms them once, for all.
    winners = without_twins(np.arange(len(seen)), statistics, params)
    precedence = statistics.neighbors.precedence(params.ties)
    model = _Model(statistics, params, searches, winners, precedence)
    shards = packed(files.tests, SHARD_VALUES // statistics.dimension)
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


def _rank_true_classes(model: _Model, shard: Shard, progress: Progress) -> tuple[Ints, Ints]:
    """A shard's (N,) labels, and the (searches, N) places of those classes, from 0."""
    mapped: list[Floats] = []
    labels: list[Ints] = []
    for batch in packed(shard, _ROWS_AT_ONCE):  # A class's file alone may be too few rows to pay.
        features, batch_labels = zip(*(piece.read() for piece in batch), strict=True)
        mapped.append(model.statistics.space.transform(np.vstack(features)))
        labels += batch_labels
    rows, truth = in_working_precision(model.statistics, np.vstack(mapped)), np.concatenate(labels)
    del mapped
    own, candidates = _own_scores(model, rows, truth), np.flatnonzero(model.searches[0])
    places = np.zeros((len(model.searches), len(truth)), dtype=np.int32)
    for block in blocks(len(candidates), _CLASSES_AT_ONCE):
        places += _n_ahead(model, candidates[block], rows, truth, own)
        progress(block.stop / len(candidates))
    return truth, np.where(model.searches[:, truth], places, max(TOP))


def _own_scores(model: _Model, rows: Floats, truth: Ints) -> Floats:
    """(N,): each row's score for its true class."""
    own = np.empty(len(truth))
    for some in blocks(len(truth), _ROWS_AT_ONCE):
        classes, columns = np.unique(truth[some], return_inverse=True)
        scores = class_scores(model.statistics, model.params, rows[some], classes)
        own[some] = scores[np.arange(len(scores)), columns]
    return own


def _n_ahead(model: _Model, classes: Ints, rows: Floats, truth: Ints, own: Floats) -> Ints:
    """(searches, N): how many of these classes are ahead of each row's true class."""
    scores = class_scores(model.statistics, model.params, rows, classes)
    counts = np.empty((len(model.searches), len(truth)), dtype=np.int32)
    competes = model.searches[:, classes].astype(np.float32)

    def count(some: slice) -> None:
        """Between twins the tie rule decides, and never rounding."""
        true = truth[some, None]
        is_twin = model.winners[classes] == model.winners[true]
        wins_tie = model.precedence[classes] < model.precedence[true]
        is_ahead = np.where(is_twin, wins_tie, scores[some] > own[some, None])
        counts[:, some] = competes @ is_ahead.astype(np.float32).T

    for_each(count, blocks(len(truth), _ROWS_RANKED_AT_ONCE))
    return counts
