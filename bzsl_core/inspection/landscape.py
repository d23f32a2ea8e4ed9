"""The landscape: U, S and H on a full grid of settings, and which settings matter.

On a full grid the functional analysis of variance is exact. With V the variance of H over the grid:

    a setting alone    the variance of H's mean at each of its values, over V
    a pair             the variance of their joint means, over V, less the two alone
    a setting's total  the mean variance along its axis, over V
"""

import hashlib
import math
import struct
from dataclasses import dataclass, field, replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..evaluation.provenance import Provenance
from ..evaluation.tasks import Task
from ..families.registry import family_of, resolve
from ..metrics import percent
from ..params import DEFAULTS, PARAMETERS, STRENGTHS, Params, moved
from ..support.database import DiskCache
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Floats, Progress
from .sweeps import sliders_of, slowest_first, stops

_LEAST_SETTINGS = 3000
#: The values of each axis, all of them slider stops. Other settings take all their stops.
_AXES: dict[str, tuple[float, ...]] = {
    "n_neighbors": (1, 2, 3, 4, 5),
    "m_ratio": (2, 10, 50, 500),
    "a0": (10, 100, 10_000),
    "s": (0.5, 1, 2, 4, 8, 15),
    "kappa0": (0.01, 0.1, 1, 10, 100),
    "kappa1": (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100),
    "shrinkage": (0, 0.1, 0.4, 0.8, 1),
    "unseen_bias": (0, 0.1, 0.2, 0.4, 0.6),
}
_NEGLIGIBLE = 5  # percent of the variance, in total
_STORED = DiskCache("landscapes-v1", budget=32 * 2**20)
_CELL = "<3d"  # U, S and H as they are stored


@dataclass(repr=False)
class Landscape(Record):
    """U, S and H at every combination of some settings' values, with the others held.

    It fills in as it is scored, and its shares are those of the part of the grid that is whole.
    Shares depend on the ranges, which are `axes`.

    Attributes
    ----------
    axes : dict
        Each setting's values. The last setting changes fastest.
    finished : bool
        False while it is being scored, and if that was stopped.
    findings : str
        One sentence on what matters.
    rows : {"test", "validation"}
        The rows that were scored.
    provenance : Provenance
        How the record came about.
    """

    axes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    scores: list[tuple[float, float, float]] = field(default_factory=list)  # U, S and H so far
    params: Params = DEFAULTS  # as asked for; it holds the settings that are not axes
    key: bytes = b""  # under which it is stored
    rows: str = "validation"
    provenance: Provenance | None = None

    @property
    def size(self) -> int:
        """The number of settings in the whole grid."""
        return math.prod(map(len, self.axes.values()))

    @property
    def finished(self) -> bool:
        """Whether every setting has been scored."""
        return len(self.scores) == self.size

    def to_frame(self) -> pd.DataFrame:
        """One row a scored setting: its fields, and U, S and H."""
        cells = zip(product(*self.axes.values()), self.scores[:], strict=False)
        return pd.DataFrame([(*cell, *ush) for cell, ush in cells], columns=[*self.axes, *"USH"])

    def importance(self, score: str = "H") -> pd.DataFrame:
        """By field, the percent of a score's variance that is due to it `alone`, and in `total`."""
        grid = self._grid(score)
        axes = range(grid.ndim)
        alone = [_variance_of_means(grid, axis) for axis in axes]
        total = [grid.var(axis=axis).mean() for axis in axes]
        table = pd.DataFrame(percent(np.array([alone, total]).T, grid.var()), list(self.axes))
        table = table.set_axis(["alone", "total"], axis=1).rename_axis("field")
        return table.sort_values("total", ascending=False, kind="stable")

    def interactions(self, score: str = "H") -> pd.DataFrame:
        """The pairs of fields, `first` and `second`, by the `share` that only both explain."""
        grid, names, rows = self._grid(score), list(self.axes), []
        for i, j in combinations(range(grid.ndim), 2):
            alone = _variance_of_means(grid, i) + _variance_of_means(grid, j)
            joint = max(0.0, _variance_of_means(grid, i, j) - alone)
            rows.append((names[i], names[j], float(percent(np.array(joint), grid.var()))))
        table = pd.DataFrame(rows, columns=["first", "second", "share"])
        return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    def frontier(self) -> pd.DataFrame:
        """The rows of `to_frame` that no other beats on both U and S, by rising U."""
        table = self.to_frame().sort_values(["U", "S"], ascending=False)
        return table[table["S"] > table["S"].cummax().shift(fill_value=-np.inf)][::-1]

    @property
    def findings(self) -> str:
        """What matters most, which pair acts together, and what hardly matters."""
        shares, pairs = self.importance().dropna(), self.interactions()
        if shares.empty:
            return "H is the same at every setting scored, or unknown."
        symbols = {name: PARAMETERS[name].symbol for name in self.axes}
        first, alone = shares["alone"].idxmax(), shares["alone"].max()
        parts = [f"Over these ranges, {symbols[first]} alone explains {alone:.0f}% of how H varies"]
        if len(pairs) and pairs["share"][0] >= 1:
            one, other, share = pairs.iloc[0]
            parts.append(f"{symbols[one]} and {symbols[other]} act together for {share:.0f}%")
        is_idle = shares["total"] < _NEGLIGIBLE
        if idle := [symbols[name] for name in shares.index[is_idle]] if self.finished else []:
            parts.append(f"under {_NEGLIGIBLE}% involves {' or '.join(idle)}")
        return "; ".join(parts) + "."

    def _grid(self, score: str) -> Floats:
        """One score on the largest whole grid that has been scored, with an axis a setting."""
        values = np.array([ush["USH".index(score)] for ush in self.scores[:]] or [np.nan])
        shape = [len(axis) for axis in self.axes.values()]
        for axis in range(len(shape)):
            shape[axis] = max(1, min(shape[axis], len(values) // math.prod(shape[axis + 1 :])))
        return values[: math.prod(shape)].reshape(shape)

    def _headline(self) -> str:
        return f"{len(self.scores):,} of {self.size:,} settings on {self.rows}. {self.findings}"

    def _summary(self) -> pd.DataFrame:
        return self.importance()


def _variance_of_means(grid: Floats, *kept: int) -> float:
    """The variance of the grid's means over all axes but `kept`."""
    return float(grid.mean(axis=tuple(set(range(grid.ndim)) - set(kept))).var())


def _axes_of(params: Params, n_seen: int) -> dict[str, tuple[float, ...]]:
    """The grid over the family's main sliders, made finer until it has 3,000 settings if it can."""
    family = family_of(params)
    names = slowest_first({*sliders_of(params), *family.grid} - set(STRENGTHS))
    if not names:
        raise InputError(f"{family.label} has no settings, and so no landscape.")
    every = {name: stops(name, n_seen) for name in names}
    axes = {n: tuple(v for v in every[n] if v in _AXES.get(n, every[n])) for n in names}
    for name in reversed(names):
        if math.prod(map(len, axes.values())) < _LEAST_SETTINGS:
            axes[name] = every[name]
    return axes


def resume(landscape: Landscape, params: Params, data: Dataset, task: Task) -> Landscape:
    """Lay out the grid around a setting, and fill in the scores that are stored."""
    axes = _axes_of(params, task.fewest_seen)
    landscape.params, landscape.axes = params, axes
    for name, values in axes.items():
        params = moved(params, name, values[0])
    first = resolve(params)
    rows = (data.digest, data.name_ranks.tolist(), task.folds[0].n_components, landscape.rows)
    what = repr((rows, axes, first.model, first.correction))
    landscape.key = hashlib.sha256(what.encode()).digest()
    stored = _STORED.get([landscape.key]).get(landscape.key, b"")
    landscape.scores = list(struct.iter_unpack(_CELL, stored))
    if provenance := landscape.provenance:
        varied = {name: (values[0], values[-1]) for name, values in axes.items()}
        scored_on = f"Scored on {landscape.rows} rows."
        landscape.provenance = replace(provenance, varied=varied, scored_on=scored_on)
    return landscape


def fill(landscape: Landscape, task: Task, progress: Progress) -> None:
    """Score the settings that the landscape still lacks, and store them even if that is stopped."""
    settings, n_stored = [landscape.params], len(landscape.scores)
    for name, values in landscape.axes.items():
        settings = [moved(params, name, value) for params in settings for value in values]
    try:
        for result in task.along(settings[n_stored:]):
            landscape.scores.append((result.unseen, result.seen, result.harmonic))
            progress(len(landscape.scores) / landscape.size)
    finally:
        if len(landscape.scores) > n_stored:
            _STORED.put({landscape.key: b"".join(struct.pack(_CELL, *s) for s in landscape.scores)})
