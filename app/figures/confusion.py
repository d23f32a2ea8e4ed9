"""Where predictions go: by group (the supplement's Figure 1), by class, and by pair."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core.inspection import OUTCOMES, Confusion

from .chart import (
    GROUP_COLORS,
    HARMONIC,
    NEUTRAL,
    SEEN,
    UNSEEN,
    WIDE,
    Chart,
    category_axis,
    faded,
    hatched,
    new_figure,
    plain,
)
from .traces import UNLISTED, bars, series

_OUTCOME_STYLES = {"Right": (NEUTRAL, ""), "Into seen": (SEEN, "/"), "Into unseen": (UNSEEN, ".")}
_MOST_DESCRIBED = 16
_LEAST_NUMBERED_SHARE = 10  # percent; a shorter bar has no room for its number
_MOST_NUMBERED, _MOST_NUMBERED_ON_A_PHONE = 30, 12  # classes
_MOST_LABELLED = 70  # rows of a chart; past this, only some are named
# Pixels: of a class's name, of a bar, of a row of the matrix, and of a letter in a name set on end.
_NAME_SIZE, _BAR, _MATRIX_ROW, _LETTER = 12, 19, 14, 7
_LONGEST_UPRIGHT = 2  # characters in a class's name
_MOST_TILED = 160  # Past this, a cell is under a few pixels, so filled cells are drawn as marks.


def outcomes_chart(
    confusion: Confusion, height: int, uncorrected: Confusion | None = None
) -> Chart:
    """The outcomes of unseen and of seen rows, perhaps beside those before the correction.

    Every class counts equally, so the shares that are right are U and S.
    """
    stages = {"": confusion.groups()}
    if uncorrected is not None:
        stages = {", uncorrected": uncorrected.groups(), ", corrected": confusion.groups()}
    shares = {
        f"{group.capitalize()}{stage}": groups.to_numpy()[groups.index.get_loc(group)]
        for group in ("unseen", "seen")
        for stage, groups in stages.items()
    }
    known = {name: row for name, row in shares.items() if not np.isnan(row).any()}
    table = pd.DataFrame(np.reshape(list(known.values()), (-1, 3)), list(known), OUTCOMES)
    title = f"Where {confusion.rows} rows go (%, mean of classes)"
    return _stacked_chart(table, "true group", title, height)


def unseen_outcomes_chart(confusion: Confusion, with_legend: bool = False) -> Chart:
    """Each unseen class's rows: right, taken for a seen class, or for another unseen one."""
    classes = confusion.classes()
    classes = classes[classes["group"] == "unseen"]
    right, into_seen = classes["accuracy"].to_numpy(), classes["into_seen"].to_numpy()
    shares = np.column_stack([right, into_seen, np.maximum(100 - right - into_seen, 0)])
    table = pd.DataFrame(shares, classes["class"].tolist(), OUTCOMES)
    title = f"Where each unseen class's {confusion.rows} rows go (%)"
    margin = {"l": 10, "r": 10, "t": 34 if with_legend else 4, "b": 10}
    return _stacked_chart(table, "unseen class", title, 120, showlegend=with_legend, margin=margin)


def _stacked_chart(table: pd.DataFrame, kind: str, title: str, height: int, **layout: Any) -> Chart:
    """One bar a row of `table`, whose columns are the OUTCOMES. `kind` says what a row is."""
    labels, shares = list(map(plain, table.index)), table.to_numpy()
    starts = shares.cumsum(axis=1) - shares
    least = _LEAST_NUMBERED_SHARE if len(table) <= _MOST_LABELLED else np.inf
    traces = [
        bars(name, shares[:, column], labels, hatched(*style), f"%{{y}}: %{{hovertext}} {name}")
        | {
            "base": starts[:, column].tolist(),
            "hovertext": [f"{share:.1f}%" for share in shares[:, column]],
            "text": [f"{share:.1f}" if share >= least else "" for share in shares[:, column]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": "white", "size": 12, "weight": "bold"},
            "constraintext": "none",
        }
        for column, (name, style) in enumerate(_OUTCOME_STYLES.items())
    ]
    figure = new_figure(
        traces,
        max(height, _BAR * min(len(labels), _MOST_LABELLED) + 50),
        barmode="overlay",
        xaxis={"title": {"text": title}, "range": [0, 100], "showticklabels": False},
        yaxis=category_axis(labels, range=[len(labels) - 0.5, -0.5], **_name_ticks(len(labels))),
        **layout,
    )
    described = zip(table.index[:_MOST_DESCRIBED], shares, strict=False)
    description = " ".join(
        f"{name}: {right:.1f}% right, {into_seen:.1f}% into a seen class."
        for name, (right, into_seen, _) in described
    )
    return Chart(figure, lambda: table.reset_index(names=kind), description)


def matrix_order(confusion: Confusion, classes: Sequence[int] | None = None) -> list[int]:
    """The classes down the matrix and across it: all, or else `classes`, with seen ones first."""
    return sorted(classes or range(len(confusion.seen)), key=lambda c: (not confusion.seen[c], c))


def matrix_chart(
    confusion: Confusion,
    classes: Sequence[int] | None = None,
    selected: tuple[int, int] | None = None,
) -> Chart:
    """The class matrix in `matrix_order`. `selected` is a true and a predicted class to ring."""
    order, names, seen = matrix_order(confusion, classes), confusion.class_names, confusion.seen
    labels = np.array(list(map(plain, names)), dtype=object)
    is_shown = np.isin(confusion.cells[["true", "predicted"]], order).all(axis=1)
    cells = confusion.cells[is_shown]
    is_seen = seen[cells["true"].to_numpy()]
    traces = [
        _block(cells[is_seen], "seen", order, labels),
        _block(cells[~is_seen], "unseen", order, labels),
    ]
    if len(order) <= _MOST_NUMBERED:
        traces.append(_numbers(cells, len(order), labels))
    if selected and set(selected) <= set(order):
        y, x = ([labels[c]] for c in selected)
        traces.append(series("", x, y, HARMONIC, symbol="circle-open", size=24, width=3) | UNLISTED)

    edge, end = int(seen[order].sum()) - 0.5, len(order) - 0.5
    line = {"type": "line", "line": {"color": NEUTRAL, "width": 1.5}}
    # Across, Plotly leaves out the names that a narrow screen has no room for.
    ticks: dict[str, Any] = {"tickfont": {"size": _NAME_SIZE}}
    if (longest := max(map(len, names))) <= _LONGEST_UPRIGHT:
        ticks["tickangle"] = 0
    across = "Predicted class, for each true class"
    figure = new_figure(
        traces,
        max(440, _MATRIX_ROW * min(len(order), _MOST_LABELLED) + 80 + _LETTER * min(longest, 30)),
        xaxis=category_axis(labels[order].tolist(), across, range=[-0.5, end], **ticks),
        yaxis=category_axis(labels[order].tolist(), range=[end, -0.5], **_name_ticks(len(order))),
        shapes=[
            line | {"x0": edge, "x1": edge, "y0": -0.5, "y1": end},
            line | {"y0": edge, "y1": edge, "x0": -0.5, "x1": end},
        ],
        uirevision=len(order),
    )
    description = f"Confusion matrix of {len(order)} classes, with seen classes first."
    if len(errors := cells[cells["true"] != cells["predicted"]]):
        true, predicted = names[errors["true"].iloc[0]], names[errors["predicted"].iloc[0]]
        share = errors["percent"].iloc[0]
        description += f" The largest error: {share:.0f}% of {true} go to {predicted}."
    return Chart(figure, lambda: confusion.to_frame()[is_shown], description)


def _name_ticks(count: int) -> dict[str, Any]:
    """Ticks that name every row of a chart, or some of them if there are too many."""
    return {"tickfont": {"size": _NAME_SIZE}} | ({"dtick": 1} if count <= _MOST_LABELLED else {})


def _block(cells: pd.DataFrame, group: str, order: list[int], labels: np.ndarray) -> dict[str, Any]:
    """The filled cells whose true class is in one group, in that group's colour."""
    color = GROUP_COLORS[group]
    scale = [[0, faded(color, 0.1)], [0.4, faded(color, 0.6)], [1, faded(color, 0.9)]]
    columns = {
        "x": labels[cells["predicted"].to_numpy()].tolist(),
        "y": labels[cells["true"].to_numpy()].tolist(),
        "text": [
            f"{rows} rows, {share:.1f}%"
            for rows, share in zip(cells["rows"].tolist(), cells["percent"].tolist(), strict=True)
        ],
    }
    shares = cells["percent"].to_numpy().round(1).tolist()
    words = {
        "name": f"% of {'a seen' if group == 'seen' else 'an unseen'} class",
        "showlegend": True,
        "hovertemplate": "%{y} → %{x}<br>%{text}<extra></extra>",
    }
    if len(order) > _MOST_TILED:
        marker = {"symbol": "square", "size": 4, "color": shares, "cmin": 0, "cmax": 100}
        marker["colorscale"] = scale
        return {"type": "scatter", "mode": "markers", "marker": marker, **columns, **words}
    # Plotly makes its grid of the x and y that occur, so an empty diagonal goes first.
    diagonal = labels[order].tolist()
    return {
        "type": "heatmap",
        "x": diagonal + columns["x"],
        "y": diagonal + columns["y"],
        "z": [None] * len(order) + shares,
        "text": [""] * len(order) + columns["text"],
        "zmin": 0,
        "zmax": 100,
        "connectgaps": False,
        "hoverongaps": False,
        "colorscale": scale,
        "showscale": False,
        **words,
    }


def _numbers(cells: pd.DataFrame, n_classes: int, labels: np.ndarray) -> dict[str, Any]:
    """Each filled cell's percentage, written in it."""
    is_small = n_classes <= _MOST_NUMBERED_ON_A_PHONE
    return UNLISTED | {
        "type": "scatter",
        "mode": "text",
        "meta": None if is_small else WIDE,
        "x": labels[cells["predicted"].to_numpy()].tolist(),
        "y": labels[cells["true"].to_numpy()].tolist(),
        "text": [f"{share:.0f}" if share >= 1 else "&lt;1" for share in cells["percent"].tolist()],
        "textfont": {"size": 13 if is_small else 11},
    }


def class_bars_chart(table: pd.DataFrame, column: str, title: str) -> Chart:
    """One bar a class, in the table's order. It has the columns `class` and `group`."""
    labels, traces = table["class"].map(plain), []
    for group, color in GROUP_COLORS.items():
        rows, marker = table["group"] == group, hatched(color, "" if group == "seen" else "/")
        x, y = labels[rows], table[column][rows]
        traces.append(bars(group.capitalize(), x, y, marker, "%{x}: %{y:.4~g}", way="v"))
    figure = new_figure(
        traces,
        360,
        barmode="overlay",
        showlegend=True,
        xaxis=category_axis(labels.tolist()),
        yaxis={"title": {"text": title}},
    )
    ends = [table.loc[pick] for pick in (table[column].idxmax(), table[column].idxmin())]
    extremes = " to ".join(f"{end[column]:.4g} for {end['class']}" for end in ends)
    return Chart(figure, table, f"{title} by class, from {extremes}.")
