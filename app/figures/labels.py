"""Names beside shapes, placed so that they do not cover each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bzsl_core.support import Floats

from .chart import plain

_LONGEST = 26
_CHARACTER, _LINE = 0.0125, 0.06  # as shares of a typical plot's width and height
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_REACHES = (0.13, 0.2, 0.28)


def place_labels(
    names: Sequence[str], centers: Floats, colors: Sequence[str], bounds: Floats
) -> list[dict[str, Any]]:
    """Annotations with a leader line to each centre. Earlier names get the better places."""
    low, span = bounds[0], bounds[1] - bounds[0]
    points = (centers - low) / span
    ring = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    steps = np.vstack([reach * ring for reach in _REACHES])
    taken: list[tuple[Floats, Floats]] = []
    annotations = []
    for name, point, center, color in zip(names, points, centers, colors, strict=True):
        text = name if len(name) <= _LONGEST else name[: _LONGEST - 1] + "…"
        half = np.array([_CHARACTER * (len(text) + 1), _LINE]) / 2
        spots = np.clip(point + steps, half, 1 - half)
        clearance = np.linalg.norm(spots[:, None] - points, axis=2).min(axis=1)
        cost = 0.7 * np.linalg.norm(spots - point, axis=1) - clearance
        for other, other_half in taken:
            cost += (np.abs(spots - other) < half + other_half).all(axis=1)
        spot = spots[cost.argmin()]
        taken.append((spot, half))
        x, y = low + spot * span
        annotations.append(
            {
                "text": plain(text),
                "x": center[0], "y": center[1], "ax": x, "ay": y, "axref": "x", "ayref": "y",
                "font": {"color": color, "size": 14, "weight": "bold"},
                "arrowcolor": color, "arrowwidth": 1, "arrowhead": 0,
            }
        )  # fmt: skip
    return annotations
