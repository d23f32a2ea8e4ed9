"""A meta-class among its members: the paper's Figure 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core.inspection import Contours, Ellipse, Plane
from bzsl_core.support import Bools

from .chart import CLICKABLE, NEUTRAL, SEEN, UNSEEN, Chart, Scrub, faded, new_figure, plain
from .labels import place_labels

_SYMBOLS = ("circle", "square", "diamond", "cross", "x", "pentagon", "hexagram")


def outlines(ellipses: Sequence[Ellipse]) -> dict[str, Any]:
    """The x and y of one trace that draws them all."""
    gap = np.full((1, 2), np.nan)
    points = np.vstack([gap, *(np.vstack([ellipse.outline(), gap]) for ellipse in ellipses)])
    return {"type": "scatter", "x": points[:, 0].astype("f4"), "y": points[:, 1].astype("f4")}


def ellipse_row(name: str, kind: str, ellipse: Ellipse) -> dict[str, Any]:
    (x, y), ((xx, xy), (_, yy)) = ellipse.center, ellipse.covariance
    return {"class": name, "kind": kind, "x": x, "y": y, "var x": xx, "cov": xy, "var y": yy}


def contour_chart(
    plane: Plane,
    contours: Contours,
    names: Sequence[str],
    seen: Bools,
    reveal: bool,
    selected_row: int | None = None,
    frames: Sequence[Contours] = (),
    scrub: Scrub | None = None,
) -> Chart:
    target, near = contours.target, {contours.target, *contours.members}
    own_color = SEEN if seen[target] else UNSEEN
    shown = [c for c in plane.clouds if seen[c] or reveal]
    colors = {c: own_color if c == target else SEEN if c in near else NEUTRAL for c in plane.clouds}
    styles: list[dict[str, Any]] = [
        {"name": "Other classes", "line": {"color": NEUTRAL, "width": 1.5}},
        {"name": "Members", "line": {"color": SEEN, "width": 2.5}},
        {"name": "Meta-class", "line": {"color": own_color, "width": 3, "dash": "dash"}},
        {"name": "Its own predictive", "line": {"color": SEEN, "width": 4}},
        {
            "name": "Toward the prototype",
            "mode": "lines+markers",
            "line": {"color": own_color, "width": 1.5, "dash": "dot"},
            "marker": {"symbol": ["circle-open", "circle", "star"], "size": [9, 9, 15]},
        },
    ]
    traces = [
        {"mode": "lines", "hoverinfo": "skip", "zorder": 1} | style | layer
        for style, layer in zip(styles, _moving_layers(contours), strict=True)
    ]
    samples = {c: sample for c in shown if (sample := plane.clouds[c].sample)}
    faint = {"color": faded(NEUTRAL, 0.45), "width": 1, "dash": "dot"}
    sample_style = {"name": "Sample ellipses", "mode": "lines", "line": faint, "hoverinfo": "skip"}
    traces.append(outlines(list(samples.values())) | sample_style)
    for position, c in enumerate(shown):
        symbol = _SYMBOLS[position % len(_SYMBOLS)] if seen[c] else "triangle-up"
        traces.append(_points(plane, c, names[c], colors[c], symbol, selected_row))

    centers = {c: cloud.points.mean(axis=0) for c, cloud in plane.clouds.items() if seen[c]}
    if not seen[target]:
        centers = {target: contours.meta_class.center} | centers
    bounds, shares = plane.bounds, plane.variance_shares
    labels = place_labels(
        [names[c] + ("" if seen[c] else " (unseen)") for c in centers],
        np.array(list(centers.values())),
        [colors[c] for c in centers],
        bounds,
    )
    x_axis, y_axis = (
        {"title": {"text": f"PC {d + 1} ({shares[d]:.0f}% of variance)"}, "range": bounds[:, d]}
        for d in range(2)
    )
    figure = new_figure(
        traces, 430, xaxis=x_axis, yaxis=y_axis, annotations=labels, uirevision=str(bounds)
    )
    moving = list(range(len(styles)))
    figure["frames"] = [{"data": _moving_layers(frame), "traces": moving} for frame in frames]
    table = pd.DataFrame(
        [
            ellipse_row(names[target], "meta-class", contours.meta_class),
            *(ellipse_row(names[c], "predictive", e) for c, e in contours.predictives.items()),
            *(ellipse_row(names[c], "sample", e) for c, e in samples.items()),
            *(
                {"class": names[c], "kind": "example", "x": x, "y": y}
                for c in shown
                for x, y in plane.clouds[c].points
            ),
        ]
    )
    members = ", ".join(names[c] for c in contours.members) or "the global prior alone"
    description = (
        f"The meta-class of {names[target]}, built from {members}, in a plane that holds "
        f"{shares.sum():.0f}% of the variance."
    )
    return Chart(figure, table, description, scrub)


def _moving_layers(contours: Contours) -> list[dict[str, Any]]:
    predictives = dict(contours.predictives)
    own = [predictives.pop(contours.target)] if contours.target in predictives else []
    members = [predictives.pop(c) for c in contours.members]
    groups = [list(predictives.values()), members, [contours.meta_class], own]
    layers = [outlines(group) | {"visible": bool(group)} for group in groups]
    path = np.zeros((0, 2))
    if contours.origin is not None and contours.prototype is not None:
        path = np.array([contours.origin, contours.meta_class.center, contours.prototype])
    trail = {"type": "scatter", "x": path[:, 0], "y": path[:, 1], "visible": bool(len(path))}
    return [*layers, trail]


def _points(
    plane: Plane, c: int, name: str, color: str, symbol: str, selected_row: int | None
) -> dict[str, Any]:
    cloud = plane.clouds[c]
    is_selected = cloud.rows == selected_row
    faintness = 0.6 if color == UNSEEN else 0.4
    return {
        "type": "scatter",
        "mode": "markers",
        "meta": CLICKABLE,
        "showlegend": False,
        "x": cloud.points[:, 0],
        "y": cloud.points[:, 1],
        "customdata": cloud.rows.tolist(),
        "hovertext": plain(name),
        "hoverinfo": "text",
        "marker": {
            "symbol": symbol,
            "color": color,
            "line": {"width": 0},
            "size": np.where(is_selected, 17, 6).tolist(),
            "opacity": np.where(is_selected, 1, faintness).tolist(),
        },
    }
