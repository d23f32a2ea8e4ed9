"""A meta-class against the hull of the seen classes, in two dimensions."""

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from bzsl_core import Dataset
from bzsl_core.inspection import Contours
from bzsl_core.support import Floats

from .chart import NEUTRAL, SEEN, UNSEEN, Chart, faded, new_figure
from .ellipses import ellipse_row, joined, outlines
from .traces import dots, feature_axes, key, line, names

_ROUNDING = 1e-6


def is_in_hull(data: Dataset, point: Floats) -> bool:
    """Whether some average of the seen classes' means gives this point."""
    edges = ConvexHull(_seen_means(data)).equations
    return bool((edges @ [*point, 1] <= _ROUNDING).all())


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
