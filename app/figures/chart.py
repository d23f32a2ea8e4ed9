"""What every figure shares: its record, its colours, and safe text."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import orjson
import pandas as pd

# After Okabe and Ito's colour-blind-safe set, at a lightness that suits both themes.
UNSEEN, SEEN, HARMONIC, NEUTRAL = "#e07b00", "#2e86d1", "#009e73", "#8a8a8a"
GROUP_COLORS = {"unseen": UNSEEN, "seen": SEEN}
#: Each score's field, colour, marker and line, so that colour is never the only cue.
SCORE_STYLES = {
    "U": ("unseen", UNSEEN, "triangle-up", "dash"),
    "S": ("seen", SEEN, "square", "dot"),
    "H": ("harmonic", HARMONIC, "circle", "solid"),
}
#: A figure in Plotly's own JSON schema. Building a `Figure` of it costs more than a slider's move.
Spec: TypeAlias = dict[str, Any]
CLICKABLE = "clickable"  # A trace with this `meta` reports a clicked point's customdata.
WIDE = "wide"  # A trace with this `meta` is left out of a narrow chart.


@dataclass(frozen=True)
class Chart:
    """A figure, with what its downloads and a screen reader need."""

    spec: Spec
    #: The numbers drawn, or what tabulates them: that can cost more than drawing a slider's stop.
    numbers: pd.DataFrame | Callable[[], pd.DataFrame]
    description: str  # for those who cannot see it

    @property
    def table(self) -> pd.DataFrame:
        """The numbers drawn."""
        return self.numbers() if callable(self.numbers) else self.numbers

    def parts(self) -> list[str]:
        """The description, then as JSON the layout, its annotations and each trace.

        Comparing these texts tells a browser what a move has changed.
        """
        layout = dict(self.spec["layout"])
        annotations = layout.pop("annotations", [])
        return [self.description, *map(_json, [layout, annotations, *self.spec["data"]])]


def _json(value: object) -> str:
    """JSON in which NaN is null. orjson takes contiguous arrays whole, and the rest as lists."""
    return orjson.dumps(value, np.ndarray.tolist, orjson.OPT_SERIALIZE_NUMPY).decode()


def plain(text: str) -> str:
    """Plotly reads some HTML in every label."""
    return html.escape(text, quote=False)


def faded(color: str, opacity: float) -> str:
    """A "#rrggbb" colour at this opacity."""
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def hatched(color: str, shape: str) -> dict[str, Any]:
    """A bar's fill, with a pattern for those who cannot tell the colours apart."""
    pattern = {"shape": shape, "fillmode": "overlay", "fgcolor": "white", "solidity": 0.15}
    return {"color": color, "pattern": pattern | {"fgopacity": 0.45}}


def new_figure(traces: Sequence[Any], height: int = 400, **layout: Any) -> Spec:
    """The page supplies the template. Zoom lasts for as long as `uirevision` stays the same."""
    defaults = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 34, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "closest",
        "uirevision": "kept",
    }
    return {"data": list(traces), "layout": defaults | layout}


def category_axis(names: Sequence[str], title: str = "", **more: Any) -> dict[str, Any]:
    """Plotly thins the labels to fit, and shows more on zooming in."""
    order = {"type": "category", "categoryorder": "array", "categoryarray": list(names)}
    return {"title": {"text": title}, "showgrid": False, **order, **more}
