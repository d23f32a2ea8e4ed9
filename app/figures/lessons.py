"""The lessons' own figures, each of which makes one point."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from bzsl_core import Dataset
from bzsl_core.data import World
from bzsl_core.inspection import Contours, Ellipse
from bzsl_core.metrics import Result
from bzsl_core.support import Floats, Ints

from .chart import HARMONIC, NEUTRAL, SEEN, UNSEEN, Chart, category_axis, faded, new_figure, plain
from .ellipses import ellipse_row, joined, outlines
from .traces import bars, dots, feature_axes, key, line, names, series

_SUMMARIES = {
    "U, unseen": UNSEEN,
    "S, seen": SEEN,
    "Per row": NEUTRAL,
    "Plain mean": NEUTRAL,
    "H": HARMONIC,
}
#: The colour and the symbol of each way of tuning.
_WAYS = {"test": ("#cc79a7", "x"), "validation": (HARMONIC, "circle")}
_FAMILY_STYLES = (("#7565cc", "circle"), ("#cc79a7", "square"), ("#9a8700", "triangle-up"))
_SEEN_SHADES = (0.05, 0.24, 0.32, 0.14, 0.05)  # so that neighbouring regions differ
_HULL_TOLERANCE = 1e-6


def neighbors_chart(distances: pd.Series, members: Collection[str]) -> Chart:
    """A bar for each class's distance from a description, with the meta-class's members marked."""
    labels, is_member = list(map(plain, distances.index)), distances.index.isin(members)
    marker = {"color": np.where(is_member, SEEN, faded(NEUTRAL, 0.5)).tolist()}
    words = {"text": np.where(is_member, "in the meta-class", "").tolist()}
    figure = new_figure(
        [bars("", distances, labels, marker, "%{y}: %{x:.2f}") | words],
        340,
        xaxis={"title": {"text": "Distance from the description"}, "range": [0, 4.7]},
        yaxis=category_axis(labels, "Nearest seen classes", autorange="reversed"),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
    table = distances.rename_axis("class").reset_index(name="distance").assign(member=is_member)
    return Chart(figure, table, f"The nearest seen classes: {', '.join(distances.index)}.")


def summaries_chart(unseen: float, result: Result | None) -> Chart:
    """U, and with a result of the generalized task also S and three summaries of the two."""
    values = [unseen]
    if result is not None:
        values += [result.seen, result.accuracy, (unseen + result.seen) / 2, result.harmonic]
    scores = dict(zip(_SUMMARIES, values, strict=False))
    colors = [_SUMMARIES[name] for name in scores]
    numbers = {"texttemplate": "%{y:.1f}", "textposition": "outside", "textfont": {"size": 17}}
    figure = new_figure(
        [bars("", list(scores), values, {"color": colors}, way="v") | numbers | {"width": 0.7}],
        showlegend=False,
        xaxis=category_axis(list(scores), range=[-0.5, len(_SUMMARIES) - 0.5]),
        yaxis={"title": {"text": "Accuracy on test rows (%)"}, "range": [0, 100]},
    )
    description = " ".join(f"{name}: {value:.1f}." for name, value in scores.items())
    return Chart(figure, pd.DataFrame({"score": list(scores), "percent": values}), description)


def optimism_chart(table: pd.DataFrame, most_tried: int) -> Chart:
    """Reported and true H, up to this many settings tried.

    The table has the columns `tuned on`, `settings`, `reported` and `fresh`.
    """
    ticks, shown = table["settings"].unique().tolist(), table[table["settings"] <= most_tried]
    traces = []
    for way, rows in shown.groupby("tuned on"):
        color, symbol = _WAYS[way]
        for column, dash, face in (("reported", "solid", ""), ("fresh", "dot", "-open")):
            name, style = f"Tuned on {way}: {column}", {"symbol": symbol + face, "size": 9}
            x, y = rows["settings"], rows[column]
            traces.append(series(name, x, y, color, "%{y:.1f}", dash=dash, **style))
    ends = np.log10([ticks[0] / 1.3, ticks[-1] * 1.3]).tolist()
    title = {"text": "Settings tried (log scale)"}
    figure = new_figure(
        traces,
        xaxis={"title": title, "type": "log", "tickvals": ticks, "range": ends},
        yaxis={"title": {"text": "H of the setting kept"}, "range": [25, 55]},
    )
    return Chart(figure, shown, "Reported H and H on fresh rows, against the settings tried.")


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


def regions_chart(
    data: Dataset, winners: Ints, contours: Contours, global_prior: Ellipse, bounds: Floats
) -> Chart:
    """The class that wins on a (ys, xs) grid, under each layer's ellipses and the examples."""
    ellipses = contours.predictives | {contours.target: contours.meta_class}
    shades = [*(faded(SEEN, opacity) for opacity in _SEEN_SHADES), faded(UNSEEN, 0.3)]
    dx, dy = (bounds[1] - bounds[0]) / (np.array(winners.shape[::-1]) - 1)
    tiles = {
        "type": "heatmap",
        "z": winners,
        "colorscale": [[c / (len(shades) - 1), shade] for c, shade in enumerate(shades)],
        "zmin": 0,
        "zmax": len(shades) - 1,
        "showscale": False,
        "hoverinfo": "skip",
    }
    centers = np.array([ellipse.center for ellipse in ellipses.values()])
    traces = [
        tiles | {"x0": bounds[0, 0], "dx": dx, "y0": bounds[0, 1], "dy": dy},
        line(outlines([global_prior]), NEUTRAL, 2, "dot") | key("Global prior"),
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


def is_in_hull(data: Dataset, point: Floats) -> bool:
    """Whether some average of the seen classes' means gives this point."""
    edges = ConvexHull(_seen_means(data)).equations
    return bool((edges @ [*point, 1] <= _HULL_TOLERANCE).all())


def hull_chart(data: Dataset, contours: Contours, bounds: Floats) -> Chart:
    """The hull, the members' lines to the meta-class, and the real examples."""
    means, center = _seen_means(data), contours.meta_class.center
    corners = ConvexHull(means).vertices
    average = center if contours.origin is None else contours.origin
    spokes = joined(np.array([means.loc[c], average]) for c in contours.members)
    prototypes = np.reshape([] if contours.prototype is None else contours.prototype, (-1, 2))
    real = data.X_test[~data.seen[data.test_labels]]
    traces = [
        line(means.to_numpy()[[*corners, corners[0]]], NEUTRAL, 1.5, fill=0.15) | key("Hull"),
        dots(data.X_train, "circle", 5, faded(SEEN, 0.35)),
        dots(real, "triangle-up", 8, faded(UNSEEN, 0.85)) | key("Real examples"),
        line(spokes, SEEN, 2.5) | key("Members"),
        line(np.array([average, center]), UNSEEN, 2, "dot"),
        line(outlines([contours.meta_class]), UNSEEN, 3, fill=0.22) | key("Meta-class"),
        dots(center[None], "star", 19, UNSEEN, rim=1),
        dots(prototypes, "x", 12, "#7565cc", rim=1),
        names(prototypes + np.array([0, 0.7]), ["Prototype"])
        | {"textfont": {"size": 13, "color": "#7565cc"}},
        names(means.to_numpy(), [data.class_names[c] for c in means.index]),
    ]
    rows = [ellipse_row(data.class_names[contours.target], "meta-class", contours.meta_class)]
    for c, (x, y) in means.iterrows():
        rows.append({"class": data.class_names[c], "kind": "mean", "x": x, "y": y})
    where = "inside" if is_in_hull(data, center) else "outside"
    description = f"The meta-class lies {where} the hull of the seen classes' means."
    return Chart(new_figure(traces, **feature_axes(bounds)), pd.DataFrame(rows), description)


def _seen_means(data: Dataset) -> pd.DataFrame:
    """The mean of each seen class's training rows, by its position."""
    return pd.DataFrame(data.X_train).groupby(data.train_labels).mean()
