"""Names beside shapes. No name covers another, and each keeps off lines and points if it can.

Labels are planned for the smallest plot on which they will be drawn. Each is pinned at the end of
its leader line, so on a larger plot it shrinks into the room that was kept for it.
"""

import textwrap
import unicodedata
from collections.abc import Sequence

import numpy as np

from bzsl_core.support import Floats

_LINE_HEIGHT = 1.3  # in font sizes, as Plotly sets it
_LINE_LENGTH = 18  # characters
_CELL, _PADDING = 8, 4  # pixels
#: Cells of leader line that are as bad as hiding a point, a cell of a line, a target, and a label.
_POINT, _LINE, _TARGET, _LABEL = 1, 4, 40, 10**6
#: Where a label's pin lies in its box, as shares of its width and height: at the middle of a side.
_PINS = np.array([[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]])


class LabelArea:
    """A plot between (2, 2) corners, as a grid of cells that each cost something to cover."""

    def __init__(self, bounds: Floats, pixels: tuple[float, float], font_size: float) -> None:
        self._costs = np.zeros((np.array(pixels) // _CELL).astype(int))
        self._corner, self._font_size = bounds[0], font_size
        self._scale = self._costs.shape / (bounds[1] - bounds[0])  # cells to a unit

    def keep_off(self, points: Floats, targets: Floats, lines: Sequence[Floats]) -> None:
        """Have labels avoid (n, 2) points and targets, and lines between (2, 2) ends."""
        np.add.at(self._costs, self._cells(points), _POINT)
        self._costs[self._cells(targets)] += _TARGET
        for start, end in lines:
            self._costs[self._cells(np.linspace(start, end, len(self._costs)))] += _LINE

    def place(self, lines: Sequence[str], target: Floats) -> tuple[Floats, Floats] | None:
        """Where to pin a text that names `target`, and the pin's place in it; None if no room."""
        width = max((sum(map(_character_width, line)) for line in lines), default=0)
        text = self._font_size * np.array([width, _LINE_HEIGHT * len(lines)]) + _PADDING
        w, h = size = (text // _CELL + 1).astype(int)
        sums = np.pad(self._costs.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
        covered = sums[w:, h:] - sums[:-w, h:] - sums[w:, :-h] + sums[:-w, :-h]
        if not len(corners := np.argwhere(covered < _LABEL)):
            return None
        spot = (target - self._corner) * self._scale
        gaps = np.stack([corners - spot, spot - corners - size], axis=2).reshape(-1, 4)
        pins = _PINS[gaps.argmax(axis=1)]  # on the side that faces the target
        ends = corners + pins * size
        is_too_near = gaps.max(axis=1) < 1
        costs = covered[covered < _LABEL] + np.hypot(*(ends - spot).T) + _TARGET * is_too_near
        (x, y), end = corners[best := costs.argmin()], self._corner + ends[best] / self._scale
        self._costs[x : x + w, y : y + h] = _LABEL
        self._costs[self._cells(np.linspace(end, target, len(self._costs)))] += _LINE
        return end, pins[best]

    def _cells(self, points: Floats) -> tuple[np.ndarray, ...]:
        """The columns and the rows of (n, 2) points, or of the cells nearest to them."""
        cells = ((points - self._corner) * self._scale).clip(0, np.array(self._costs.shape) - 1)
        return tuple(cells.astype(int).T)


def wrapped(name: str) -> tuple[str, ...]:
    """A name in one or two short lines."""
    return tuple(textwrap.wrap(name.replace("_", " "), _LINE_LENGTH, max_lines=2, placeholder="…"))


def _character_width(character: str) -> float:
    """An upper estimate for a bold sans-serif face, in font sizes."""
    if character in "mwMW@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in " fijlrtI.,'()-":
        return 0.38
    return 0.78 if character.isupper() else 0.68
