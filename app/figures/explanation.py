"""Why one example got its class."""

import numpy as np
from numpy.typing import NDArray

from bzsl_core.inspection import Explanation
from bzsl_core.support import Floats

from .chart import NEUTRAL, Chart, category_axis, hatched, new_figure, plain
from .traces import bars, series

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
        bars(part.capitalize(), behind[part], labels, hatched(*style), f"%{{x:.2f}} from {part}")
        for part, style in _PARTS.items()
    ]
    total = series("Sum", behind["score"], labels, "white", "%{x:.2f}", symbol="diamond", size=11)
    total["marker"]["line"] = {"width": 2}
    figure = new_figure(
        [*traces, total],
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
