"""Names beside shapes. No name covers another, and each keeps off lines and points if it can.

Labels are planned for the smallest plot on which they will be drawn. Each is pinned at the end of
its leader line, so on a larger plot it shrinks into the room that was kept for it.
"""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bzsl_core.support import Bools, Floats

LINE_HEIGHT = 1.3  # in font sizes, as Plotly sets it
_LINE_LENGTH = 18  # characters
_PADDING = 5  # pixels around a label
_GRID = 15  # pixels between the places tried
_PLACES_WEIGHED = 120  # of those that are clear, nearest first
_TARGET_MARGIN = 10  # pixels around a target, through which its own leader must get out
#: Pixels of leader line that are as bad as hiding a point; and as hiding a target or a line.
_HIDDEN_POINT, _CLASH = 7, 200

#: Where a label's pin lies in its box, as shares of its width and height: at the middle of a side.
_PINS = np.array([[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]])


class LabelRequest(NamedTuple):
    """Lines of text that should be placed near a point."""

    lines: tuple[str, ...]
    target: Floats  # (2,)


@dataclass(frozen=True)
class Label:
    """Lines of text, and a leader line from `end` to `target`, all in the plot's own units."""

    lines: tuple[str, ...]
    target: Floats  # (2,)
    box: Floats  # (2, 2) the lowest and highest corner of the room kept for the text
    pin: Floats  # (2,) where the leader meets the box: (0, 0) is its lowest corner

    @property
    def end(self) -> Floats:
        """(2,): the point at which the text is pinned."""
        return self.box[0] + self.pin * (self.box[1] - self.box[0])

    @property
    def leader(self) -> Floats:
        """(2, 2): the line from the text to its target."""
        return np.array([self.end, self.target])


@dataclass(frozen=True)
class LabelArea:
    """A plot on which labels are placed. They keep off what it shows where they can."""

    bounds: Floats  # (2, 2) its lowest and highest corner
    size: tuple[float, float]  # its least width and height, in pixels
    font_size: float
    points: Floats  # (m, 2)
    targets: Floats  # (n, 2)
    arrows: Floats  # (k, 2, 2), by their two ends

    def place_all(self, requests: Sequence[LabelRequest]) -> list[Label | None]:
        """A label for each request in turn, or None where there is no room."""
        labels: list[Label | None] = []
        for request in requests:
            labels.append(self._place(request, [label for label in labels if label]))
        return labels

    def _place(self, request: LabelRequest, placed: Sequence[Label]) -> Label | None:
        """The best label that covers none of those `placed`, if any fits."""
        lines, target = request.lines, np.clip(request.target, *self.bounds)
        spot, text = self._pixels(target), _text_size(lines, self.font_size)
        boxes, leaders, pins = _places(text, spot, np.array(self.size))
        other_boxes = self._pixels(np.reshape([other.box for other in placed], (-1, 2, 2)))
        other_leaders = self._pixels(np.reshape([other.leader for other in placed], (-1, 2, 2)))
        lengths = np.linalg.norm(leaders[:, 0] - spot, axis=1)
        clear = np.argsort(lengths, kind="stable")
        clear = clear[~_overlap(boxes[clear], other_boxes).any(axis=1)][:_PLACES_WEIGHED]
        if not len(clear):
            return None
        boxes, leaders, arrows = boxes[clear], leaders[clear], self._pixels(self.arrows)
        roomy = boxes + _TARGET_MARGIN * np.array([[-1], [1]])
        clashes = (
            _count_inside(roomy, self._pixels(self.targets))
            + _pierces(leaders, other_boxes).sum(axis=1)
            + _pierces(np.vstack([arrows, other_leaders]), boxes).sum(axis=0)
        )
        hidden = _count_inside(boxes, self._pixels(self.points))
        best = np.argmin(lengths[clear] + _HIDDEN_POINT * hidden + _CLASH * clashes)
        return Label(lines, target, self.bounds[0] + boxes[best] / self._scale, pins[clear[best]])

    @property
    def _scale(self) -> Floats:
        """(2,): pixels to a unit of each axis."""
        return np.array(self.size) / (self.bounds[1] - self.bounds[0])

    def _pixels(self, points: Floats) -> Floats:
        """Points measured in pixels from the lowest corner."""
        return (points - self.bounds[0]) * self._scale


def wrapped(name: str, most_lines: int = 2) -> tuple[str, ...]:
    """A name in a few short lines."""
    spaced = name.replace("_", " ")
    return tuple(textwrap.wrap(spaced, _LINE_LENGTH, max_lines=most_lines, placeholder="…"))


def _text_size(lines: Sequence[str], font_size: float) -> Floats:
    """A generous width and height, in pixels, of these lines in a bold sans-serif face."""
    width = max((sum(map(_character_width, line)) for line in lines), default=0)
    return font_size * np.array([width, LINE_HEIGHT * len(lines)]) + _PADDING


def _character_width(character: str) -> float:
    """An upper estimate, in font sizes."""
    if character in "mwMW@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in " fijlrtI.,'()-":
        return 0.38
    return 0.78 if character.isupper() else 0.62


def _places(text: Floats, spot: Floats, plot: Floats) -> tuple[Floats, Floats, Floats]:
    """Every place in the plot for a text that is pinned on the side facing `spot`.

    Gives (n, 2, 2) boxes by their lowest and highest corner, (n, 2, 2) leaders from the pin to
    `spot`, and the (n, 2) pins.
    """
    xs, ys = (np.arange(0, room, _GRID) for room in plot - text)
    corners = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    before, after = corners - spot, spot - (corners + text)
    gaps = np.column_stack([before[:, 0], after[:, 0], before[:, 1], after[:, 1]])
    pins = _PINS[gaps.argmax(axis=1)]
    ends = corners + pins * text
    is_beside = gaps.max(axis=1) > _PADDING
    corners, pins, ends = corners[is_beside], pins[is_beside], ends[is_beside]
    leaders = np.stack([ends, np.broadcast_to(spot, ends.shape)], axis=1)
    return np.stack([corners, corners + text], axis=1), leaders, pins


def _count_inside(boxes: Floats, points: Floats) -> Floats:
    """(n,): how many of the points lie in each box."""
    (left, bottom), (right, top) = boxes.transpose(1, 2, 0)[..., None]
    x, y = points.T
    return ((left < x) & (x < right) & (bottom < y) & (y < top)).sum(axis=1, dtype=float)


def _overlap(first: Floats, second: Floats) -> Bools:
    """(m, n): whether each of (m, 2, 2) boxes shares any area with each of (n, 2, 2) others."""
    (left, bottom), (right, top) = first.transpose(1, 2, 0)[..., None]
    (its_left, its_bottom), (its_right, its_top) = second.transpose(1, 2, 0)
    return (left < its_right) & (its_left < right) & (bottom < its_top) & (its_bottom < top)


def _sides(segments: Floats, points: Floats) -> Floats:
    """(m, n): positive where a point is to the left of a segment's line, and else negative."""
    starts = segments[:, 0]
    normals = (segments[:, 1] - starts)[:, ::-1] * [-1, 1]
    return normals @ points.T - np.einsum("md,md->m", normals, starts)[:, None]


def _parts(segments: Floats, others: Floats) -> Bools:
    """(m, n): whether a segment's line has the ends of another on opposite sides."""
    return _sides(segments, others[:, 0]) * _sides(segments, others[:, 1]) < 0


def _pierces(segments: Floats, boxes: Floats) -> Bools:
    """(m, n): whether a segment enters a box: their extents overlap, and it parts a diagonal."""
    falling = np.stack([boxes[:, :, 0], boxes[:, ::-1, 1]], axis=2)
    starts, ends = segments[:, 0], segments[:, 1]
    extents = np.stack([np.minimum(starts, ends), np.maximum(starts, ends)], axis=1)
    return _overlap(extents, boxes) & (_parts(segments, boxes) | _parts(segments, falling))
