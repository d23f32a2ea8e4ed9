"""One class's picture, after the paper's Figure 1, and its rows' two leads.

In both, a point's colour is the model's answer. It is a dot if that is right, and a cross if not.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from contourpy import contour_generator

from bzsl_core.data import clipped, readable
from bzsl_core.inspection import MetaClass
from bzsl_core.support import Floats, Ints

from .chart import CLICKABLE, NEUTRAL, SEEN, UNSEEN, Chart, new_figure, plain
from .ellipses import arrow, ellipse_row, joined, outlines
from .labels import LabelArea, wrapped
from .traces import BARE, HALO, box, dots, line, margin_note, note, scatter

_SEEN_TARGET = "#7565cc"  # Orange means unseen everywhere, and blue is taken by the members.
_RIVALS = ("#cf3f8c", "#14969e", "#96703c", "#7d9420")
_OWN_POINTS, _OTHER_POINTS = 80, 15  # the most of a class
_MARGINS = {"l": 24, "r": 4, "t": 30, "b": 58}
_STRIP = 0.065  # of the plot's height
_LEAST_WIDTH = 340  # pixels, as on a phone
_FONT_SIZE = 12
_LONGEST_NAME = 18  # characters, so that the headline fits a phone
_CHARACTER_PIXELS = 6.6
_LEFT, _RIGHT = 0.56, 0.65  # where the picture ends and the leads start, side by side
_REGION_GRID = 61
_LEAD_TICKS = np.array([-1000, -100, -10, 0, 10, 100, 1000])
_LEAD_END, _LAST_LEAD = 6.6, 5.4  # after asinh. The quadrants' names lie between the two.
#: By the signs of lead_seen and lead_unseen.
_QUADRANTS = {
    (1, 1): "Right",
    (-1, 1): "Lost to a<br>seen class",
    (1, -1): "Lost to an<br>unseen class",
    (-1, -1): "Lost to both",
}


def meta_class_chart(
    record: MetaClass,
    reveal: bool = True,
    selected_row: int | None = None,
    compact: bool = False,
    size: tuple[int, int] | None = None,
) -> Chart:
    """The class among its members and rivals, under a bar of where its rows go.

    Without `reveal` it holds the sources and the meta-class, and nothing from the scored rows.
    Labels are planned for a phone, unless the figure's `size` in pixels is known.
    """
    width, height = size or (_LEAST_WIDTH, 400 if compact else 440)
    contours, colors = record.contours, class_colors(record, reveal)
    target, own_color = contours.target, colors[contours.target]
    has_rows = reveal and record.n_rows > 0
    shown = _sample(record, list(colors) if reveal else [], selected_row)
    width -= _MARGINS["l"] + _MARGINS["r"]
    plot = (width, (height - _MARGINS["t"] - _MARGINS["b"]) * (1 - _STRIP))
    leaders, notes = _labels(record, colors, reveal, shown, plot)
    has_regions = has_rows and record.plane.variance_shares is None
    traces = _regions(record, colors) if has_regions else []
    for c, color in reversed(colors.items()):
        if c != target or record.data.seen[c]:
            fill = 0 if has_regions else 0.07
            traces.append(line(outlines([contours.predictives[c]]), color, 1.6, fill=fill))
    traces.append(line(outlines([contours.meta_class]), own_color, 3.2, fill=0.16))
    traces += _points(record, shown, record.coordinates, selected_row)
    traces += _strip(record, colors, width) if has_rows else []
    traces += [*leaders, *_sources(record)]
    traces.append(dots(contours.meta_class.center[None], "star", 19, own_color, rim=1))

    name = plain(clipped(readable(record.name), _LONGEST_NAME))
    name = f"Class {name}" if name.isdigit() else name
    score = f"{name}: {record.accuracy:.0f}% of {record.n_rows:,} rows right"
    headline = score if has_rows else f"The meta-class of {name}"
    notes.append(margin_note(headline, 6, size=_FONT_SIZE, weight="bold"))
    if has_rows:
        key = "● right, ✕ wrong, in the colour of the answer"
        agreement = f"This plane agrees with the model on {record.agreement:.0f}% of its rows"
        notes.append(margin_note(f"{key}<br>{agreement}", -24, size=11, color=NEUTRAL))
    strip = BARE | {"fixedrange": True}
    figure = new_figure(
        traces,
        height,
        xaxis=_axis(record, 0),
        yaxis=_axis(record, 1) | {"domain": [0, 0.99 - _STRIP]},
        xaxis2=strip | {"range": [0, 100], "anchor": "y2"},
        yaxis2=strip | {"range": [0, 1], "anchor": "x2", "domain": [1 - _STRIP, 1]},
        margin=_MARGINS,
        annotations=notes,
        uirevision=str(record.plane.bounds.tolist()),
    )
    return Chart(figure, lambda: _table(record, list(colors), reveal), describe(record, reveal))


def leads_chart(record: MetaClass, selected_row: int | None = None, height: int = 440) -> Chart:
    """Each of the class's rows by its two leads, in four quadrants.

    The axes are linear near 0 and logarithmic beyond, so that they can stay put at any setting.
    """
    target, decisions = record.contours.target, record.decisions
    unit, end = np.sqrt(len(record.plane.directions)) / 4, _LEAD_END
    leads, own = decisions.leads(), decisions.labels == target
    places = np.clip(np.arcsinh(leads / unit), -_LAST_LEAD, _LAST_LEAD)
    traces = [
        box((0, end), (0, end), class_colors(record)[target], 0.1),
        line(joined(np.array([[(-end, 0), (end, 0)], [(0, -end), (0, end)]])), NEUTRAL, 1),
        *_points(record, _sample(record, [target], selected_row), places, selected_row),
    ]
    # A lead of exactly 0 is a tie, which the row's class has won if the row is right.
    signs = np.where((leads > 0) | (decisions.answers == target)[:, None], 1, -1)[own]
    notes, shares = [margin_note("Its two leads, exact", 6, size=_FONT_SIZE, weight="bold")], []
    for quadrant, words in _QUADRANTS.items():
        share = (signs == quadrant).all(axis=1).sum() / max(1, len(signs))
        corner, pin = 0.99 * end * np.array(quadrant), np.maximum(quadrant, 0)
        font = {"weight": "bold"} if share else {"color": NEUTRAL}
        notes.append(note(f"{words}: {share:.0%}", corner, pin, size=12, shadow=HALO, **font))
        shares.append(f"{words.replace('<br>', ' ')}: {share:.0%}.")
    ticks = _LEAD_TICKS[np.abs(np.arcsinh(_LEAD_TICKS / unit)) < _LAST_LEAD]
    axis = {
        "range": [-end, end],
        "tickvals": np.arcsinh(ticks / unit).tolist(),
        "ticktext": [f"{tick}".replace("-", "−") for tick in ticks],
        "tickfont": {"size": 11},
    }
    title = {"font": {"size": 12}, "standoff": 4}
    figure = new_figure(
        traces,
        height,
        xaxis=axis | {"title": title | {"text": "Lead over seen classes (nats)"}},
        yaxis=axis | {"title": title | {"text": "Lead over other unseen classes (nats)"}},
        margin=_MARGINS | {"l": 58},
        annotations=notes,
    )
    description = f"The two leads of the rows of {record.name}. {' '.join(shares)}"
    return Chart(figure, lambda: record.points()[own], description)


def with_leads(picture: Chart, leads: Chart) -> Chart:
    """The two charts side by side in one figure."""
    left, right = picture.spec["layout"], leads.spec["layout"]
    layout = left | {name: left[name] | {"domain": [0, _LEFT]} for name in ("xaxis", "xaxis2")}
    layout["xaxis3"] = right["xaxis"] | {"domain": [_RIGHT, 1], "anchor": "y3"}
    layout["yaxis3"] = right["yaxis"] | {"anchor": "x3"}
    layout["annotations"] = left["annotations"] + [
        each | ({"x": _RIGHT} if "xref" in each else {"xref": "x3", "yref": "y3"})
        for each in right["annotations"]
    ]
    moved = [trace | {"xaxis": "x3", "yaxis": "y3"} for trace in leads.spec["data"]]
    return replace(picture, spec={"data": picture.spec["data"] + moved, "layout": layout})


def class_colors(record: MetaClass, reveal: bool = True) -> dict[int, str]:
    """The colour of each class that is drawn: the class itself, then its rivals, then the rest."""
    contours, rivals = record.contours, record.rival_classes
    colors = {contours.target: _SEEN_TARGET if record.data.seen[contours.target] else UNSEEN}
    colors |= zip(rivals if reveal else (), _RIVALS, strict=False)
    for c in contours.predictives:
        if c in contours.members or c not in rivals:
            colors.setdefault(c, SEEN if c in contours.members else NEUTRAL)
    return colors


def describe(record: MetaClass, reveal: bool = True) -> str:
    """What the meta-class's mean is built from and, with `reveal`, where the class's rows go."""
    text = f"The meta-class of {record.name}, built from {record.built_from}."
    if not (reveal and record.n_rows):
        return text
    text += f" Of its {record.n_rows:,} {record.rows} rows, {record.accuracy:.0f}% are right"
    for c, count in list(record.takers.items())[:1]:
        text += f", and {count / record.n_rows:.0%} go to {record.data.class_names[c]}"
    return f"{text}."


def _sample(record: MetaClass, classes: list[int], selected_row: int | None) -> Ints:
    """The rows to draw of these classes, as positions in the record: evenly spaced, if many."""
    decisions = record.decisions
    is_shown = record.data.test_rows[decisions.positions] == selected_row
    for c in classes:
        rows = np.flatnonzero(decisions.labels == c)
        most = _OWN_POINTS if c == record.contours.target else _OTHER_POINTS
        is_shown[rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]] = True
    return np.flatnonzero(is_shown & np.isin(decisions.labels, classes))


def _points(
    record: MetaClass, shown: Ints, places: Floats, selected_row: int | None
) -> list[dict[str, Any]]:
    """The rows at their (N, 2) places, with the class's own on top. A click reports the row."""
    decisions, names, colors = record.decisions, record.data.class_names, class_colors(record)
    labels, answers = decisions.labels.tolist(), decisions.answers.tolist()
    groups = defaultdict(list)
    for at in shown.tolist():
        is_own, is_right = labels[at] == record.contours.target, answers[at] == labels[at]
        groups[is_own, is_right, colors.get(answers[at], NEUTRAL)].append(at)
    traces = []
    for (is_own, is_right, color), group in sorted(groups.items()):
        rows = record.data.test_rows[decisions.positions[group]].tolist()
        size, opacity = (8, 0.85) if is_own else (4.5, 0.45)
        sizes = [18 if row == selected_row else size for row in rows]
        trace = dots(places[group], "circle" if is_right else "x", size, color)
        trace["marker"] |= {"opacity": opacity} | ({"size": sizes} if selected_row in rows else {})
        texts = [plain(f"{names[labels[at]]} → {names[answers[at]]}") for at in group]
        hover = {"hovertext": texts if len(set(texts)) > 1 else texts[0], "hoverinfo": "text"}
        clicks = {"meta": CLICKABLE, "customdata": rows}
        traces.append(trace | hover | clicks | {"name": record.name if is_own else "Other rows"})
    return traces


def _regions(record: MetaClass, colors: dict[int, str]) -> list[dict[str, Any]]:
    """Where each class wins in the plane."""
    x, y = np.linspace(record.plane.bounds[0], record.plane.bounds[1], _REGION_GRID).T
    scores = record.plane_scores(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    traces = []
    for place, c in enumerate(record.trends):
        lead = scores[:, place] - np.delete(scores, place, axis=1).max(axis=1)
        found = contour_generator(x, y, lead.reshape(len(y), -1), fill_type="OuterOffset")
        rings = [
            ring
            for points, ends in zip(*found.filled(0, np.inf), strict=True)
            for ring in np.split(points, ends[1:-1])
        ]
        traces.append(line(joined(rings), colors[c], 0, fill=0.13))
    return traces


def _strip(record: MetaClass, colors: dict[int, str], pixels: float) -> list[dict[str, Any]]:
    """A bar of where the class's rows go, with each part named if its name fits."""
    names = record.data.class_names
    parts = [("right", colors[record.contours.target], record.accuracy)]
    parts += [
        (readable(names[c]), colors[c], 100 * count / record.n_rows)
        for c, count in record.takers.items()
        if colors.get(c, NEUTRAL) != NEUTRAL
    ]
    parts.append(("others", NEUTRAL, 100 - sum(share for *_, share in parts)))
    traces, middles, texts, start = [], [], [], 0.0
    for name, color, share in parts:
        room = int(share / 100 * pixels / _CHARACTER_PIXELS)
        choices = (f"{name} {share:.0f}%", f"{share:.0f}%", "")
        texts.append(plain(next(text for text in choices if len(text) <= max(room, 0))))
        traces.append(box((start, start + share), (0, 1), color, 1))
        middles.append((start + share / 2, 0.5))
        start += share
    words = {"mode": "text", "text": texts, "textfont": {"size": 12, "color": "white"}}
    traces.append(scatter(np.array(middles)) | words)
    return [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in traces]


def _sources(record: MetaClass) -> list[dict[str, Any]]:
    """An arrow from each source that has weight in the mean, as thick as that weight."""
    center, extent = record.contours.meta_class.center, np.ptp(record.plane.bounds, axis=0)
    traces = []
    for place, source in enumerate(record.sources):
        if source.weight > 0:
            is_member = place < len(record.contours.members)
            color, start = SEEN if is_member else NEUTRAL, source.mean @ record.plane.directions
            traces.append(line(arrow(start, center, extent), color, 1 + 3.5 * source.weight))
            traces.append(dots(start[None], "square" if is_member else "diamond", 9, color, rim=1))
    return traces


def _labels(
    record: MetaClass, colors: dict[int, str], reveal: bool, shown: Ints, size: tuple[float, float]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The leader lines and the texts that name the meta-class, its rows, each class and source."""
    contours, data, points = record.contours, record.data, record.coordinates[shown]
    members = dict(zip(contours.members, record.sources, strict=False))
    center, own_color = contours.meta_class.center, colors[contours.target]
    wanted: list[tuple[tuple[str, ...], Floats, str]] = [(("its meta-class",), center, own_color)]
    for c, color in colors.items():
        roles = [f"member {members[c].share}"] if c in members else []
        if reveal and c in record.rival_classes:
            roles.append("rival" if roles else f"{'seen' if data.seen[c] else 'unseen'} rival")
        if c != contours.target or data.seen[c]:
            lines = (*wrapped(data.class_names[c]), *filter(None, [", ".join(roles)]))
            wanted.append((lines, contours.predictives[c].center, color))
    starts = {
        each.name: each.mean @ record.plane.directions for each in record.sources if each.weight
    }
    for each in record.sources[len(members) :]:
        if each.weight:
            wanted.append(((f"{each.name.strip('()')} {each.share}",), starts[each.name], NEUTRAL))
    own = points[record.decisions.labels[shown] == contours.target]
    if len(own) and not data.seen[contours.target]:
        wanted.append(((f"its {record.rows} rows",), np.median(own, axis=0), own_color))

    area = LabelArea(record.plane.bounds, size, _FONT_SIZE)
    covered = np.vstack([points, own, contours.meta_class.outline()])  # Its own rows count twice.
    arrows = [np.array([start, center]) for start in starts.values()]
    area.keep_off(covered, np.array([target for _, target, _ in wanted]), arrows)
    leaders, notes = defaultdict(list), []
    for lines, target, color in wanted:
        if label := area.place(lines, target):
            leaders[color].append(np.array([label[0], target]))
            font = {"color": color, "size": _FONT_SIZE, "weight": "bold", "shadow": HALO}
            notes.append(note("<br>".join(map(plain, lines)), label[0], label[1], **font))
    return [line(joined(each), color, 0.8) for color, each in leaders.items()], notes


def _axis(record: MetaClass, dimension: int) -> dict[str, Any]:
    """A principal component, or one of the directions toward the rivals."""
    text = ("Toward its main rival", "Toward its second rival")[dimension]
    if (shares := record.plane.variance_shares) is not None:
        text = f"PC {dimension + 1} ({shares[dimension]:.0f}% of variance)"
    title = {"text": text, "font": {"size": 11, "color": NEUTRAL}, "standoff": 4}
    return BARE | {"title": title, "range": record.plane.bounds[:, dimension].tolist()}


def _table(record: MetaClass, classes: list[int], reveal: bool) -> pd.DataFrame:
    """Every ellipse, source and scored row of the picture, one a row."""
    contours, names = record.contours, record.data.class_names
    rows = [ellipse_row(record.name, "meta-class", contours.meta_class)]
    rows += [ellipse_row(names[c], "predictive", contours.predictives[c]) for c in classes]
    for name, weight, mean, _ in record.sources:
        x, y = mean @ record.plane.directions
        rows.append({"class": name, "kind": "source", "x": x, "y": y, "weight": 100 * weight})
    examples = [record.points().astype({"id": str}).assign(kind="example")] if reveal else []
    return pd.concat([pd.DataFrame(rows), *examples], ignore_index=True)
