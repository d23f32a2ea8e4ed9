"""A new example among the contours of its best classes."""

from typing import Any

from bzsl_core.prediction import Placement

from .chart import HARMONIC, SEEN, UNSEEN, Chart, faded, new_figure, plain
from .ellipses import xy

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def placement_chart(placement: Placement) -> Chart:
    """Each class has a line of its own in the legend, best first, and its rank at its centre."""
    traces: list[dict[str, Any]] = []
    for rank, (c, ellipse) in enumerate(placement.ellipses.items(), 1):
        color, group = (SEEN, "seen") if placement.seen[c] else (UNSEEN, "unseen")
        name = f"{rank} {plain(placement.class_names[c])} ({group})"
        line = {"color": color, "dash": _DASHES[(rank - 1) % len(_DASHES)], "width": 2}
        outline = {"name": name, "mode": "lines", "line": line, "hoverinfo": "name"}
        fill = {"fill": "toself", "fillcolor": faded(color, 0.12 if rank == 1 else 0)}
        traces.append(outline | fill | xy(ellipse.outline()))
        number = {"mode": "text", "text": [str(rank)], "textfont": {"color": color}}
        traces.append(
            number | {"showlegend": False, "hoverinfo": "skip"} | xy(ellipse.center[None])
        )
    star = {"symbol": "star", "size": 16, "color": HARMONIC}
    example = {"name": "The example", "mode": "markers", "marker": star, "hoverinfo": "name"}
    traces.append(example | xy(placement.point[None]))
    axes = {
        name: {"range": ends.tolist(), "showticklabels": False}
        for name, ends in zip(("xaxis", "yaxis"), placement.bounds.T, strict=True)
    }
    figure = new_figure(
        [{"type": "scatter"} | trace for trace in traces],
        340,
        uirevision=str(placement.row_id),
        **axes,
    )
    best = placement.class_names[next(iter(placement.ellipses))]
    return Chart(figure, placement.to_frame(), f"The example among its best classes; {best} wins.")
