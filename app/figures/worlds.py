"""Two-dimensional worlds: a draw from the hierarchy, and decision regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Dataset
from bzsl_core.data import World
from bzsl_core.inspection import Ellipse
from bzsl_core.support import Floats, Ints

from .chart import NEUTRAL, SEEN, UNSEEN, Chart, Scrub, faded, new_figure
from .ellipses import ellipse_row, outlines

_FAMILY_STYLES = (("#7565cc", "circle"), ("#cc79a7", "square"), ("#9a8700", "triangle-up"))


@dataclass(frozen=True)
class Regions:
    winners: Ints  # (ys, xs): the class that wins at each point of an even grid
    predictives: list[Ellipse]  # the unseen class's is last
    global_prior: Ellipse


def _xy(points: Floats) -> dict[str, Any]:
    return {"type": "scatter", "x": points[:, 0].astype("f4"), "y": points[:, 1].astype("f4")}


def _axes(bounds: Floats) -> dict[str, Any]:
    return {
        f"{axis}axis": {"title": {"text": f"Feature {d + 1}"}, "range": bounds[:, d].tolist()}
        for d, axis in enumerate("xy")
    }


def hierarchy_chart(
    world: World, families: Ints, frames: Sequence[World], scrub: Scrub, widest: World
) -> Chart:
    """The axes hold `widest`, so that they stay fixed."""

    def layers(world: World) -> list[dict[str, Any]]:
        def spokes(ends: Floats, hubs: Floats) -> Floats:
            return np.stack([hubs, ends, np.full_like(ends, np.nan)], axis=1).reshape(-1, 2)

        meta, classes = world.meta_means, world.class_means
        links = np.vstack([spokes(meta, 0 * meta), spokes(classes, meta[families])])
        examples = [world.rows[families[world.labels] == j] for j in range(len(meta))]
        return [_xy(points) for points in (*examples, links, classes, meta, np.zeros((1, 2)))]

    colors, rim = [color for color, _ in _FAMILY_STYLES], {"color": "white", "width": 1}
    styles: list[dict[str, Any]] = [
        *(
            {"name": "Examples", "showlegend": not j,
             "marker": {"color": faded(c, 0.4), "symbol": s}}
            for j, (c, s) in enumerate(_FAMILY_STYLES)
        ),
        {"mode": "lines", "line": {"color": NEUTRAL, "width": 1}, "showlegend": False},
        {"name": "Classes", "marker": {"symbol": "diamond", "size": 12, "line": rim,
                                       "color": [colors[j] for j in families]}},
        {"name": "Meta-classes", "marker": {"symbol": "star", "size": 20, "color": colors,
                                            "line": rim}},
        {"name": "Global mean", "marker": {"symbol": "x", "size": 12, "color": NEUTRAL}},
    ]  # fmt: skip
    pairs = zip(styles, layers(world), strict=True)
    traces = [{"mode": "markers", "hoverinfo": "skip"} | style | layer for style, layer in pairs]
    corners = np.vstack([widest.rows, [[-8, -8], [8, 8]]])
    figure = new_figure(traces, **_axes(np.array([corners.min(axis=0), corners.max(axis=0)])))
    figure["frames"] = [{"data": layers(f), "traces": list(range(len(traces)))} for f in frames]
    table = pd.DataFrame(world.rows, columns=["x", "y"])
    table = table.assign(**{"class": world.labels, "meta-class": families[world.labels]})
    return Chart(figure, table, "Examples around classes, around three meta-classes.", scrub)


def regions_chart(
    data: Dataset, regions: Regions, bounds: Floats, frames: Sequence[Regions], scrub: Scrub
) -> Chart:
    names = data.class_names

    def layers(regions: Regions) -> list[dict[str, Any]]:
        *seen, unseen = regions.predictives
        centers = np.array([ellipse.center for ellipse in regions.predictives])
        shapes = [_xy(outlines(group)) for group in ([regions.global_prior], [unseen], seen)]
        return [{"type": "heatmap", "z": regions.winners}, *shapes, _xy(centers)]

    shades = [
        *(faded(SEEN, opacity) for opacity in (0.05, 0.24, 0.32, 0.14, 0.05)),
        faded(UNSEEN, 0.3),
    ]
    colorscale = [[c / (len(shades) - 1), shade] for c, shade in enumerate(shades)]
    dx, dy = (bounds[1] - bounds[0]) / (np.array(regions.winners.shape[::-1]) - 1)
    grid = {"x0": bounds[0, 0], "dx": dx, "y0": bounds[0, 1], "dy": dy}
    styles: list[dict[str, Any]] = [
        grid | {"colorscale": colorscale, "zmin": 0, "zmax": len(names) - 1, "showscale": False},
        {"name": "Global prior", "mode": "lines", "line": {"color": NEUTRAL, "dash": "dot"}},
        {"name": "+ local prior", "mode": "lines", "line": {"color": UNSEEN, "dash": "dash"}},
        {"name": "+ own data", "mode": "lines", "line": {"color": SEEN}},
        {"mode": "text", "text": names, "showlegend": False, "zorder": 1,
         "textfont": {"size": 17, "weight": "bold"}},
    ]  # fmt: skip
    traces = [style | layer for style, layer in zip(styles, layers(regions), strict=True)]
    for name, points, color, symbol in (
        ("Seen", data.X_train, SEEN, "square"),
        ("Unseen", data.X_test[~data.seen[data.test_labels]], UNSEEN, "triangle-up"),
    ):
        marker = {"color": faded(color, 0.7), "symbol": symbol, "size": 5}
        traces.append(_xy(points) | {"name": name, "mode": "markers", "marker": marker})
    figure = new_figure([trace | {"hoverinfo": "skip"} for trace in traces], **_axes(bounds))
    figure["frames"] = [{"data": layers(f), "traces": list(range(len(styles)))} for f in frames]
    pairs = zip(names, regions.predictives, strict=True)
    table = pd.DataFrame(ellipse_row(name, "predictive", ellipse) for name, ellipse in pairs)
    return Chart(figure, table, "Decision regions of five seen classes and one unseen.", scrub)
