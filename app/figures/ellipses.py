"""Ellipses and arrows as paths that one trace can draw, and an ellipse as a table's row."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bzsl_core.inspection import Ellipse
from bzsl_core.support import Floats

_PLOT_SHAPE = np.array([1.4, 1])  # a typical plot's width and height
_DIGITS = 4
_HEAD = 0.022  # of an arrow, in heights of the plot


def xy(points: Floats) -> dict[str, Any]:
    """(n, 2) points as a trace's x and y, rounded to well within a pixel so that less is sent."""
    largest = np.nanmax(np.abs(points), axis=0, initial=np.finfo("f4").tiny)
    decimals = _DIGITS - np.ceil(np.log10(largest)).astype(int)
    return {axis: points[:, d].round(decimals[d]).astype("f4") for d, axis in enumerate("xy")}


def joined(paths: Iterable[Floats]) -> Floats:
    """Several (n, 2) paths as one, with the gap between them at which a line lifts its pen."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([np.zeros((0, 2)), *(part for path in paths for part in (path, gap))])


def outlines(ellipses: Iterable[Ellipse]) -> Floats:
    """One path around all these ellipses."""
    return joined(ellipse.outline() for ellipse in ellipses)


def arrow(start: Floats, end: Floats, extent: Floats) -> Floats:
    """A path from `start` to `end` with a head halfway, sized for axes of this (2,) extent."""
    if np.linalg.norm((end - start) * _PLOT_SHAPE / extent) < 3 * _HEAD:
        return np.array([start, end])
    return joined([np.array([start, end]), arrowhead((start + end) / 2, end - start, extent)])


def arrowhead(tip: Floats, direction: Floats, extent: Floats) -> Floats:
    """(3, 2): the path of a head that points in this direction, on axes of this (2,) extent."""
    on_page = _PLOT_SHAPE / extent
    back = _HEAD * direction * on_page / np.linalg.norm(direction * on_page)
    side = 0.6 * np.array([-back[1], back[0]])
    return np.array([tip - (back + side) / on_page, tip, tip - (back - side) / on_page])


def ellipse_row(name: str, kind: str, ellipse: Ellipse) -> dict[str, Any]:
    """The centre and the covariance, under the headings of a figure's table."""
    (x, y), ((var_x, cov), (_, var_y)) = ellipse.center, ellipse.covariance
    return {"class": name, "kind": kind, "x": x, "y": y, "var x": var_x, "cov": cov, "var y": var_y}
