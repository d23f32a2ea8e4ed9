"""Why one example got its class."""

import numpy as np
from numpy.typing import NDArray

from bzsl_core.inspection import Explanation
from bzsl_core.support import Floats

from .chart import NEUTRAL, Chart, category_axis, hatched, new_figure, plain

#: The colour and the hatching of each part of a score.
_PARTS = {"distance": ("#7565cc", ""), "volume": (NEUTRAL, "/"), "correction": ("#cc79a7", ".")}
_PIXEL = 12


def explanation_chart(explanation: Explanation) -> Chart:
    """The parts of each top class's score, less the same part of the winner's."""
    table = explanation.to_frame().rename(columns={"total": "score"})[["class", *_PARTS, "score"]]
    table.loc[explanation.classes == explanation.true_class, "class"] += " (true)"
    labels = table["class"].map(plain).tolist()
    behind = {part: (table[part] - table[part][0]).tolist() for part in (*_PARTS, "score")}
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": part.capitalize(),
            "x": behind[part],
            "marker": hatched(color, shape),
        }
        for part, (color, shape) in _PARTS.items()
    ]
    marker = {"symbol": "diamond", "size": 11, "color": "white", "line": {"width": 2}}
    total = {"type": "scatter", "mode": "markers", "name": "Sum", "x": behind["score"]}
    traces.append(total | {"marker": marker})
    figure = new_figure(
        [trace | {"y": labels, "hovertemplate": "%{x:.2f}"} for trace in traces],
        260,
        barmode="relative",
        xaxis={"title": {"text": "Score less the winner's (nats)"}, "zeroline": True},
        yaxis=category_axis(labels, autorange="reversed"),
    )
    description = f"The parts of the top classes' scores. {table['class'][0]} wins."
    return Chart(figure, table, description)


def picture(pixels: Floats) -> NDArray[np.uint8]:
    """Dark ink on white, enlarged without blurring."""
    ink = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    return np.kron(255 * (1 - ink), np.ones((_PIXEL, _PIXEL))).astype(np.uint8)
