"""A meta-class among its members: the paper's Figure 1, in Plotly."""

from typing import Any

import numpy as np

from bzsl_core.inspection import Cloud, MetaClass

from .chart import CLICKABLE, NEUTRAL, SEEN, Chart, faded, new_figure, plain
from .ellipses import joined, outlines
from .labels import Label
from .meta_class_layout import ROLES, MetaClassLayout, Role
from .traces import dots, key, line, scatter

_SYMBOLS = ("circle", "square", "diamond", "pentagon", "cross", "hexagram", "x")
#: The size and the opacity of an example.
_POINTS = {"other": (4, 0.3), "member": (5.5, 0.45), "own": (8, 0.85)}
#: A rim in the page's colour, made of shadows, keeps a label readable on top of anything.
_HALO = ", ".join(
    f"{x}px {y}px 1px var(--bzsl-background, white)" for x in (-1, 0, 1) for y in (-1, 0, 1)
)
_X_ANCHORS = {0: "left", 0.5: "center", 1: "right"}
_Y_ANCHORS = {0: "bottom", 0.5: "middle", 1: "top"}
#: The plot inside a figure 340 pixels wide, under a legend that has wrapped.
_LEAST_PLOT, _LEAST_COMPACT_PLOT = (300, 330), (300, 280)


def meta_class_chart(
    record: MetaClass, reveal: bool = True, selected_row: int | None = None, compact: bool = False
) -> Chart:
    """The members, the meta-class and, with `reveal`, the real examples.

    The axes, the examples and the classes' labels stay put while a slider other than K moves.
    `compact` is for a small panel. A click on an example reports its row.
    """
    layout, font_size = MetaClassLayout(record, reveal, compact), 12 if compact else 13
    labels = layout.labels(_LEAST_COMPACT_PLOT if compact else _LEAST_PLOT, font_size)
    traces = _predictives(layout, compact)
    for role in ROLES:
        traces.append(_spread(layout, role, compact))
        for place, (c, cloud) in enumerate(layout.clouds(role).items()):
            traces.append(_examples(layout, c, cloud, place, selected_row))
    if layout.clouds("own"):
        traces[-1] |= _key(3, f"Its {layout.own_rows}")
    traces += _pointers(layout, labels)
    figure = new_figure(
        traces,
        380 if compact else 520,
        xaxis=_axis(layout, 0),
        yaxis=_axis(layout, 1),
        margin={"l": 24, "r": 4, "t": 30, "b": 24},
        annotations=[_annotation(layout, role, label, font_size) for role, label in labels],
        uirevision=str(layout.bounds.tolist()),
    )
    legend = {"font": {"size": font_size}, "itemclick": False, "itemdoubleclick": False}
    figure["layout"]["legend"] = figure["layout"]["legend"] | legend
    return Chart(figure, layout.table, layout.description)


def _predictives(layout: MetaClassLayout, compact: bool) -> list[dict[str, Any]]:
    """The model's ellipses, which follow the sliders. The legend numbers them."""
    color, members = layout.color("meta-class"), layout.predictives("member")
    member_fill = min(0.14, 0.3 / max(1, len(members)))  # They overlap, and their fills add up.
    return [
        line(outlines(layout.predictives("other")), faded(NEUTRAL, 0.45), 1),
        line(outlines(members), SEEN, 1.8, fill=member_fill)
        | _key(1, "Seen members" if compact else "Its nearest seen classes"),
        line(outlines([layout.record.contours.meta_class]), color, 3.5, fill=0.24)
        | _key(2, "Meta-class" if compact else "Its meta-class"),
        line(outlines(layout.predictives("own")), color, 2),
    ]


def _spread(layout: MetaClassLayout, role: Role, compact: bool) -> dict[str, Any]:
    """The sample ellipses of the classes with one role. A small panel has only the class's own."""
    if role == "own":
        return line(outlines(layout.samples(role)), layout.color(role), 1.6, "dot", fill=0.05)
    samples = [] if compact or role == "other" else layout.samples(role)
    return line(outlines(samples), faded(layout.color(role), 0.45), 1, "dot")


def _examples(
    layout: MetaClassLayout, c: int, cloud: Cloud, place: int, selected_row: int | None
) -> dict[str, Any]:
    """One class's points, each of which reports its row. `place` chooses a member's symbol."""
    role = layout.role(c)
    size, opacity = _POINTS[role]
    marker = {
        "symbol": "triangle-up" if role == "own" else _SYMBOLS[place % len(_SYMBOLS)],
        "color": layout.color(role),
        "line": {"width": 0},
        "size": size,
        "opacity": opacity,
    }
    if (is_selected := cloud.rows == selected_row).any():
        marker["size"] = np.where(is_selected, 17, size).tolist()
        marker["opacity"] = np.where(is_selected, 1, opacity).tolist()
    return scatter(cloud.points) | {
        "mode": "markers",
        "meta": CLICKABLE,
        "customdata": cloud.rows.tolist(),
        "hovertext": plain(layout.record.class_names[c]),
        "hoverinfo": "text",
        "marker": marker,
    }


def _pointers(layout: MetaClassLayout, labels: list[tuple[Role, Label]]) -> list[dict[str, Any]]:
    """What lies on top: leader lines, the arrows that build the meta-class, and its centre."""
    color, contours = layout.color("meta-class"), layout.record.contours
    traces = []
    for role in (*ROLES, "meta-class"):
        leaders = joined(label.leader for its_role, label in labels if its_role == role)
        traces.append(line(leaders, layout.color(role), 1) | {"name": "Leader lines"})
    prototype = np.zeros((0, 2)) if contours.prototype is None else contours.prototype[None]
    return [
        *traces,
        line(layout.spokes(), SEEN, 2.5),
        line(layout.pull(), color, 2.5),
        dots(prototype, "x", 10, color, rim=1)
        | {"hoverinfo": "text", "hovertext": "Its prototype"},
        dots(contours.meta_class.center[None], "star", 19, color, rim=1),
    ]


def _axis(layout: MetaClassLayout, dimension: int) -> dict[str, Any]:
    """A principal component. Its unit means nothing to a reader, so it has no ticks."""
    title = {"text": layout.axis_titles[dimension], "font": {"size": 11, "color": NEUTRAL}}
    return {
        "title": title | {"standoff": 4},
        "range": layout.bounds[:, dimension].tolist(),
        "showticklabels": False,
        "showgrid": False,
        "zeroline": False,
    }


def _annotation(
    layout: MetaClassLayout, role: Role, label: Label, font_size: int
) -> dict[str, Any]:
    """A label's text, pinned at the end of its leader line."""
    font = {"color": layout.color(role), "size": font_size, "shadow": _HALO}
    emphasis = {"size": font_size - 1} if role == "other" else {"weight": "bold"}
    x, y = label.end.tolist()
    return {
        "text": "<br>".join(map(plain, label.lines)),
        "font": font | emphasis,
        "x": x,
        "y": y,
        "xanchor": _X_ANCHORS[label.pin[0]],
        "yanchor": _Y_ANCHORS[label.pin[1]],
        "align": _X_ANCHORS[label.pin[0]],
        "showarrow": False,
    }


def _key(step: int, name: str) -> dict[str, Any]:
    """A trace's numbered entry in the legend."""
    return key(f"<b>{step}</b> {name}") | {"legendrank": step}
