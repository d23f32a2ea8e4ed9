"""The map of all classes: who builds whom, each class's accuracy, and the main confusions."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

from bzsl_core.data import clipped, readable
from bzsl_core.inspection import ClassMap
from bzsl_core.support import Floats, Ints

from .chart import CLICKABLE, NEUTRAL, SEEN, UNSEEN, WIDE, Chart, faded, new_figure, plain
from .ellipses import arrowhead, joined
from .traces import BARE, HALO, dots, key, line, scatter

_CONFUSED = "#cf3f8c"
#: Accuracy, from magenta through grey to green, which colour-blind readers can tell apart.
_NONE_RIGHT, _HALF_RIGHT, _ALL_RIGHT = "#c51b7d", "#a3a3a3", "#2e8b2e"
_KEYS = (
    ("Seen", "square", NEUTRAL),
    ("Unseen", "circle", NEUTRAL),
    ("None right", "circle", _NONE_RIGHT),
    ("All right", "circle", _ALL_RIGHT),
)
_LEAST_ERROR, _MOST_ERRORS = 20, 12  # percent of a class's rows, and arrows
_WINDOW = np.array([12, 9])  # the most columns and rows that have room for names
_BORDER = np.array([[-0.55, -0.7], [0.55, 0.35]])  # Names hang under their classes.
_CHARACTER = 0.53  # a typical one's width, in font sizes
_PLOT_WIDTH, _PHONE_WIDTH, _ROW_PIXELS = 820, 350, 52
_BEND, _ARROWS_BEND = 0.08, -0.2  # They differ, since a class is often taken for its member.
_BENT_LENGTH = 1.6  # cells. A longer arc bulges no more than one of this length.
_ARC_POINTS = 13


def class_map_chart(record: ClassMap, focus: str | None = None, width: int = _PLOT_WIDTH) -> Chart:
    """The map, planned for this width in pixels. A click on a class reports its name.

    The class `focus` and its links stand out. A map too large for names shows the part around it.
    """
    places, names = record.places, record.class_names
    c = names.index(focus) if focus in names else None
    low, high = places.min(axis=0), places.max(axis=0)
    has_names = bool((high - low < _WINDOW).all())
    if c is not None and not has_names:
        low = np.clip(places[c] - _WINDOW // 2, low, np.maximum(low, high - _WINDOW + 1))
        high, has_names = np.minimum(high, low + _WINDOW - 1), True
    bounds = np.array([low, high]) + _BORDER

    errors = record.errors[record.errors["percent"] >= _LEAST_ERROR]
    errors = errors.iloc[np.argsort(record.seen[errors["true"]], kind="stable")[:_MOST_ERRORS]]
    confused = list(zip(errors["true"], errors["predicted"], strict=True))
    builds = [(member, built) for built, members in record.members.items() for member in members]
    kinds = [
        ("Builds", builds, SEEN, "solid"),
        ("Is taken for", confused, _CONFUSED, "solid"),
        ("Tied with", list(record.ties.items()), NEUTRAL, "dot"),
    ]
    traces, extent = [], np.ptp(bounds, axis=0)
    for name, pairs, color, dash in kinds:
        heads = extent if color == _CONFUSED else None
        faint = faded(color, 0.75 if c is None and has_names else 0.25)
        traces.append(line(_arcs(places, pairs, heads), faint, 1.6, dash) | key(name))
        if c is not None:
            every = record.errors[["true", "predicted"]].to_numpy() if pairs is confused else pairs
            its = [pair for pair in every if c in pair]
            traces.append(line(_arcs(places, its, heads), color, 3, dash))
    if c is not None:
        traces.append(dots(places[[c]], "circle", 42, faded(UNSEEN, 0.35)))
    in_view = ((bounds[0] < places) & (places < bounds[1])).all(axis=1)
    for is_seen in (True, False):
        group = np.flatnonzero(record.seen == is_seen)
        traces.append(_classes(record, group, is_seen, has_names))
        if has_names:
            traces.append(_names(record, group[in_view[group]], is_seen, width, extent[0]))
    nowhere = np.full((1, 2), np.nan)
    traces += [dots(nowhere, symbol, 11, color) | key(name) for name, symbol, color in _KEYS]
    figure = new_figure(
        traces,
        max(440, round(_ROW_PIXELS * min(extent[1], _WINDOW[1] + 0.5)) + 34),
        xaxis=BARE | {"range": bounds[:, 0].tolist()},
        yaxis=BARE | {"range": bounds[:, 1].tolist()},
        margin={"l": 2, "r": 2, "t": 32, "b": 2},
        uirevision=str(bounds.tolist()),
    )
    figure["layout"]["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    description = (
        f"A map of {len(names):,} classes, of which {len(record.members):,} are unseen, with the "
        f"seen classes that build each, and their accuracy on {record.rows} rows."
    )
    return Chart(figure, record.to_frame, description)


def _arcs(places: Floats, pairs: Iterable[Any], extent: Floats | None) -> Floats:
    """One path of an arc for each pair of classes. With the axes' `extent`, they have arrowheads.

    On a grid, straight lines would run through other classes and over each other.
    """
    ends = places[np.array(list(pairs), dtype=int).reshape(-1, 2)]
    starts, spans = ends[:, :1], ends[:, 1:] - ends[:, :1]
    lengths = np.linalg.norm(spans, axis=2, keepdims=True)
    bend = (_BEND if extent is None else _ARROWS_BEND) / np.maximum(1, lengths / _BENT_LENGTH)
    shares = np.linspace(0, 1, _ARC_POINTS)[:, None]
    arcs = starts + shares * spans + 4 * bend * shares * (1 - shares) * spans[..., ::-1] * [-1, 1]
    heads = [arrowhead(arc[-5], arc[-4] - arc[-6], extent) for arc in arcs if extent is not None]
    # The gap after an empty path keeps an entry in the legend, which a drag cannot change.
    return joined([np.zeros((0, 2)), *arcs, *heads])


def _classes(record: ClassMap, group: Ints, is_seen: bool, is_large: bool) -> dict[str, Any]:
    """The marks of the seen or the unseen classes, in the colour of their accuracy."""
    accuracy, names = record.accuracy[group], [record.class_names[c] for c in group]
    marker = {
        "symbol": [
            ("square" if is_seen else "circle") + ("-open" if np.isnan(each) else "")
            for each in accuracy
        ],
        "size": (11 if is_seen else 24) * (1 if is_large else 0.5),
        "color": np.nan_to_num(accuracy, nan=50).round().tolist(),
        "colorscale": [[0, _NONE_RIGHT], [0.5, _HALF_RIGHT], [1, _ALL_RIGHT]],
        "cmin": 0,
        "cmax": 100,
        "line": {"width": 0},
    }
    numbers = ["" if np.isnan(each) else f"{each:.0f}" for each in accuracy]
    hover = [
        plain(f"{name}: {number}% right" if number else f"{name}: no {record.rows} rows")
        for name, number in zip(names, numbers, strict=True)
    ]
    trace = scatter(record.places[group]) | {"mode": "markers", "marker": marker}
    if is_large and not is_seen:
        font = {"size": 11, "color": "white", "weight": "bold"}
        trace |= {"mode": "markers+text", "text": numbers, "textfont": font}
    return trace | {"meta": CLICKABLE, "customdata": names, "hovertext": hover, "hoverinfo": "text"}


def _names(
    record: ClassMap, group: Ints, is_seen: bool, width: int, columns: float
) -> dict[str, Any]:
    """The classes' names, under their marks, on a plot of this many pixels and columns."""
    size = float(np.clip(width / columns / 7, 9.5, 13))
    length = max(8, int(width / columns / (_CHARACTER * size)))
    lines = []
    for c in group:
        parts = (clipped(word, length) for word in readable(record.class_names[c]).split())
        lines.append(textwrap.wrap(" ".join(parts), length, max_lines=3, placeholder="…"))
    font = {"size": size, "color": SEEN, "shadow": HALO}
    words = {
        "mode": "markers+text",  # An invisible marker sets the text clear of the class's own.
        "text": ["<br>".join(map(plain, each)) for each in lines],
        "textposition": "bottom center",
        "textfont": font if is_seen else font | {"color": UNSEEN, "weight": "bold"},
    }
    trace = dots(record.places[group], "circle", 8 if is_seen else 18, faded(NEUTRAL, 0)) | words
    longest = max((len(each) for name in lines for each in name), default=0)
    # Unseen classes are seldom neighbours, so their names can take more than a column.
    room = _PHONE_WIDTH / columns * (1 if is_seen else 2)
    return trace if longest * _CHARACTER * size <= room else trace | {"meta": WIDE}
