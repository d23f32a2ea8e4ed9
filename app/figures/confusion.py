"""Where predictions go: by group (the supplement's Figure 1), and by class."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core.inspection import OUTCOMES
from bzsl_core.support import Bools

from .chart import (
    CLICKABLE,
    GROUP_COLORS,
    NEUTRAL,
    SEEN,
    UNSEEN,
    Chart,
    category_axis,
    faded,
    hatched,
    new_figure,
    plain,
)

_MOST_LABELLED = 40
_MOST_TILED = 60  # Past this, a cell is under a few pixels, so filled cells are drawn as marks.


def outcomes_chart(shares: Mapping[str, pd.DataFrame]) -> Chart:
    """`shares` holds one result of `outcome_shares` for each stage."""
    table = pd.concat(shares, names=["stage", "rows"]).dropna().reset_index()
    table = table.sort_values("rows", kind="stable")
    labels = [f"{g.capitalize()} rows, {s}" for s, g in zip(table.stage, table.rows, strict=True)]
    styles = ((NEUTRAL, ""), (SEEN, "/"), (UNSEEN, "."))
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": outcome,
            "x": table[outcome].tolist(),
            "y": labels,
            "text": [f"{share:.0f}%" if share >= 3 else "" for share in table[outcome]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textfont": {"color": "white", "size": 15, "weight": "bold"},
            "marker": hatched(color, shape),
            "hovertemplate": "%{x:.1f}%",
        }
        for outcome, (color, shape) in zip(OUTCOMES, styles, strict=True)
    ]
    figure = new_figure(
        bars,
        340,
        barmode="stack",
        xaxis={"title": {"text": "Share of the group's rows (%)"}, "range": [0, 100]},
        yaxis={"autorange": "reversed"},
    )
    right = zip(labels, table[OUTCOMES[0]], strict=True)
    return Chart(figure, table, " ".join(f"{label}: {share:.0f}% right." for label, share in right))


def named_cells(cells: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    by_number = np.array(names, dtype=object)
    return cells.assign(true=by_number[cells["true"]], predicted=by_number[cells["predicted"]])


def matrix_chart(
    cells: pd.DataFrame,
    classes: Sequence[int],
    names: Sequence[str],
    seen: Bools,
    selected: tuple[int, int] | None,
) -> Chart:
    """The rows and columns of `classes`, seen ones first. `cells` is from `confusion_cells`."""
    order = sorted(classes, key=lambda c: (not seen[c], c))
    cells = cells[cells["true"].isin(order) & cells["predicted"].isin(order)]
    labels = np.array(list(map(plain, names)), dtype=object)
    traces = []
    for group, rows in (("seen", seen[cells["true"]]), ("unseen", ~seen[cells["true"]])):
        traces += _block(cells[rows], group, order, labels)
    if selected and set(selected) <= set(order):
        ring = {"symbol": "circle-open", "size": 20, "color": NEUTRAL, "line": {"width": 3}}
        at = {"y": [labels[selected[0]]], "x": [labels[selected[1]]], "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "markers", "marker": ring, **at})

    edge, end = seen[order].sum() - 0.5, len(order) - 0.5
    line = {"type": "line", "line": {"color": NEUTRAL, "width": 1.5}}
    ticks: dict[str, Any] = {"tickfont": {"size": 11}}
    if len(order) <= _MOST_LABELLED:
        ticks = {"tickfont": {"size": min(12, 350 // len(order))}, "dtick": 1}
    figure = new_figure(
        traces,
        460,
        showlegend=False,
        hoverdistance=45,
        margin={"l": 10, "r": 10, "t": 22, "b": 10},
        xaxis=category_axis(
            labels[order].tolist(), "Predicted: seen, then unseen", range=[-0.5, end], **ticks
        ),
        yaxis=category_axis(labels[order].tolist(), "True class", range=[end, -0.5], **ticks),
        shapes=[
            line | {"x0": edge, "x1": edge, "y0": -0.5, "y1": end},
            line | {"y0": edge, "y1": edge, "x0": -0.5, "x1": end},
        ],
        uirevision=len(order),
    )
    description = f"Confusion matrix of {len(order)} classes, with seen classes first."
    for cell in cells[cells["true"] != cells["predicted"]].head(1).itertuples():
        true, predicted = names[cell.true], names[cell.predicted]
        description += f" The largest error: {cell.percent:.0f}% of {true} go to {predicted}."
    return Chart(figure, named_cells(cells, names), description)


def _block(cells: pd.DataFrame, group: str, order: list[int], labels: Any) -> list[dict[str, Any]]:
    color = GROUP_COLORS[group]
    scale = {
        "colorscale": [[0, faded(color, 0.1)], [0.4, faded(color, 0.7)], [1, faded(color, 1)]],
        "colorbar": {
            "title": {"text": f"% of {group} class", "side": "right"},
            "len": 0.5,
            "y": 0.75 if group == "seen" else 0.25,
            "thickness": 10,
            "outlinewidth": 0,
        },
    }
    marks = {
        "type": "scatter",
        "mode": "markers",
        "meta": CLICKABLE,
        "x": labels[cells["predicted"]].tolist(),
        "y": labels[cells["true"]].tolist(),
        "customdata": cells[["true", "predicted", "rows", "percent"]].to_numpy().round(1).tolist(),
        "hovertemplate": "%{y} → %{x}<br>%{customdata[2]} rows, %{customdata[3]}%<extra></extra>",
        "hoverlabel": {"bgcolor": color},
    }
    if len(order) > _MOST_TILED:
        shade = {"color": cells["percent"].tolist(), "cmin": 0, "cmax": 100, **scale}
        return [marks | {"marker": {"symbol": "square", "size": 5, **shade}}]
    grid = cells.pivot(index="true", columns="predicted", values="percent")
    tiles = {
        "type": "heatmap",
        "z": grid.reindex(index=order, columns=order).to_numpy(float),
        "x": labels[order].tolist(),
        "y": labels[order].tolist(),
        "zmin": 0,
        "zmax": 100,
        "hoverinfo": "skip",
    }
    # Plotly reports no click on a heat map, so invisible marks lie on top.
    return [tiles | scale, marks | {"marker": {"opacity": 0, "size": 12}}]


def class_bars_chart(table: pd.DataFrame, column: str, title: str) -> Chart:
    """One bar a class, in the table's order. It has the columns `class` and `group`."""
    labels = table["class"].map(plain)
    bars = [
        {
            "type": "bar",
            "name": group.capitalize(),
            "x": labels[rows].tolist(),
            "y": table[column][rows].tolist(),
            "marker": hatched(color, "" if group == "seen" else "/"),
            "hovertemplate": "%{x}: %{y:.4~g}<extra></extra>",
        }
        for group, color in GROUP_COLORS.items()
        if (rows := table["group"] == group).any()
    ]
    figure = new_figure(
        bars,
        360,
        barmode="overlay",
        showlegend=True,
        xaxis=category_axis(labels.tolist()),
        yaxis={"title": {"text": title}},
    )
    ends = [table.loc[pick] for pick in (table[column].idxmax(), table[column].idxmin())]
    extremes = " to ".join(f"{end[column]:.4g} for {end['class']}" for end in ends)
    return Chart(figure, table, f"{title} by class, from {extremes}.")
