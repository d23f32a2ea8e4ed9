"""A new example among the contours of its best classes."""

from bzsl_core.prediction import Placement

from .chart import HARMONIC, SEEN, UNSEEN, Chart, new_figure, plain
from .traces import dots, key, line, names

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def placement_chart(placement: Placement) -> Chart:
    """Each class has a line of its own in the legend, best first, and its rank at its centre."""
    traces = []
    for rank, (c, ellipse) in enumerate(placement.ellipses.items(), 1):
        color, group = (SEEN, "seen") if placement.seen[c] else (UNSEEN, "unseen")
        dash, fill = _DASHES[(rank - 1) % len(_DASHES)], 0.12 if rank == 1 else 0
        name = f"{rank} {plain(placement.class_names[c])} ({group})"
        traces.append(line(ellipse.outline(), color, 2, dash, fill) | key(name))
        traces.append(names(ellipse.center[None], [str(rank)]) | {"textfont": {"color": color}})
    traces.append(dots(placement.point[None], "star", 16, HARMONIC) | key("The example"))
    axes = {
        name: {"range": ends.tolist(), "showticklabels": False}
        for name, ends in zip(("xaxis", "yaxis"), placement.bounds.T, strict=True)
    }
    figure = new_figure(traces, 340, uirevision=str(placement.row_id), **axes)
    best = placement.class_names[next(iter(placement.ellipses))]
    return Chart(figure, placement.to_frame(), f"The example among its best classes; {best} wins.")
