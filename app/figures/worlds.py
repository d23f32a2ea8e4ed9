"""Two-dimensional worlds: a draw from the hierarchy, and decision regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Dataset
from bzsl_core.data import World
from bzsl_core.inspection import Contours, Ellipse
from bzsl_core.support import Floats, Ints

from .chart import NEUTRAL, SEEN, UNSEEN, Chart, faded, new_figure
from .ellipses import ellipse_row, joined, outlines
from .traces import dots, feature_axes, key, line, names

_FAMILY_STYLES = (("#7565cc", "circle"), ("#cc79a7", "square"), ("#9a8700", "triangle-up"))
_SEEN_SHADES = (0.05, 0.24, 0.32, 0.14, 0.05)  # so that neighbouring regions differ


@dataclass(frozen=True)
class Regions:
    """A model's decisions over a plane, and the ellipses behind them."""

    winners: Ints  # (ys, xs): the class that wins at each point of an even grid
    contours: Contours  # around the unseen class, which is the last
    global_prior: Ellipse


def hierarchy_chart(world: World, families: Ints, widest: World) -> Chart:
    """Examples around classes, around meta-classes. The axes hold `widest`, so they stay fixed."""
    origin = np.zeros((1, 2))
    pairs = [(origin[0], mean) for mean in world.meta_means]
    pairs += zip(world.meta_means[families], world.class_means, strict=True)
    traces = [line(joined(map(np.array, pairs)), NEUTRAL, 1)]
    layers: dict[str, list[Any]] = {"Examples": [], "Classes": [], "Meta-classes": []}
    for j, (color, symbol) in enumerate(_FAMILY_STYLES):
        rows = world.rows[families[world.labels] == j]
        layers["Examples"].append(dots(rows, symbol, 6, faded(color, 0.4)))
        layers["Classes"].append(dots(world.class_means[families == j], "diamond", 12, color, 1))
        layers["Meta-classes"].append(dots(world.meta_means[[j]], "star", 20, color, 1))
    for name, (first, *others) in layers.items():
        traces += [first | key(name), *others]
    traces.append(dots(origin, "x", 12, NEUTRAL) | key("Global mean"))
    corners = np.vstack([widest.rows, [[-8, -8], [8, 8]]])
    figure = new_figure(traces, **feature_axes(np.array([corners.min(0), corners.max(0)])))
    table = pd.DataFrame(world.rows, columns=["x", "y"])
    table = table.assign(**{"class": world.labels, "meta-class": families[world.labels]})
    return Chart(figure, table, "Examples around classes, around three meta-classes.")


def regions_chart(data: Dataset, regions: Regions, bounds: Floats) -> Chart:
    """Where each class wins, under each layer's ellipses and the examples."""
    contours = regions.contours
    ellipses = contours.predictives | {contours.target: contours.meta_class}
    shades = [*(faded(SEEN, opacity) for opacity in _SEEN_SHADES), faded(UNSEEN, 0.3)]
    dx, dy = (bounds[1] - bounds[0]) / (np.array(regions.winners.shape[::-1]) - 1)
    tiles = {
        "type": "heatmap",
        "z": regions.winners,
        "colorscale": [[c / (len(shades) - 1), shade] for c, shade in enumerate(shades)],
        "zmin": 0,
        "zmax": len(shades) - 1,
        "showscale": False,
        "hoverinfo": "skip",
    }
    centers = np.array([ellipse.center for ellipse in ellipses.values()])
    traces = [
        tiles | {"x0": bounds[0, 0], "dx": dx, "y0": bounds[0, 1], "dy": dy},
        line(outlines([regions.global_prior]), NEUTRAL, 2, "dot") | key("Global prior"),
        line(outlines([contours.meta_class]), UNSEEN, 3) | key("+ local prior"),
        line(outlines(contours.predictives.values()), SEEN, 2) | key("+ own data"),
        dots(data.X_train, "square", 5, faded(SEEN, 0.7)),
        dots(data.X_test[~data.seen[data.test_labels]], "triangle-up", 7, faded(UNSEEN, 0.8))
        | key("Real examples"),
        names(centers, [data.class_names[c] for c in ellipses]),
    ]
    rows = [ellipse_row(data.class_names[c], "predictive", e) for c, e in ellipses.items()]
    description = "Decision regions of five seen classes and one unseen."
    return Chart(new_figure(traces, **feature_axes(bounds)), pd.DataFrame(rows), description)
