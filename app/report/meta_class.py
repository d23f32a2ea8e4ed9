"""The paper's Figure 1 for print, with a typical photo of each class where there are photos."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from bzsl_core import Dataset, InputError
from bzsl_core.inspection import Ellipse, MetaClass, typical_rows

from ..figures.chart import SEEN
from ..figures.labels import wrapped
from ..figures.meta_class_layout import ROLES, MetaClassLayout, Role
from .style import POINTS_IN_INCH, new_page, scaled

_SHAPE = 0.86  # height to width, without photos
_TALLEST = 3.1  # inches, so that a wide figure fits a slide
_PHOTOS, _PHOTO_PIXELS = 4, 320
_MARKERS = "osDpPhX"
#: The size and the opacity of an example.
_POINTS = {"other": (1.4, 0.3), "member": (2, 0.45), "own": (2.8, 0.85)}
_FONT_SIZE = 6
_WIDE_FACE = 1.18  # DejaVu Sans Bold against the widths that labels are planned with
_PIXELS_IN_POINT = 1.7  # so that a label's reach and padding are as on screen, for this type
_H_ALIGN = {0: "left", 0.5: "center", 1: "right"}
_V_ALIGN = {0: "bottom", 0.5: "center", 1: "top"}


def meta_class_figure(record: MetaClass, data: Dataset, width: float) -> Figure:
    """The members, the meta-class, and the real examples. `width` is in inches."""
    layout = MetaClassLayout(record)
    photos = _typical_photos(layout, data)
    heights = [min(_SHAPE * width, scaled(_TALLEST))]
    if photos:
        heights.append(width / _PHOTOS + scaled(0.2))
    figure = new_page(width, sum(heights), record.provenance)
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    axes = figure.add_subplot(grid[0])
    _draw_shapes(axes, layout)
    _draw_key(axes, layout)
    if photos:
        cells = grid[1].subgridspec(1, _PHOTOS)
        for place, (c, photo) in enumerate(photos.items()):
            _draw_photo(figure.add_subplot(cells[place]), photo, layout, c)
    # The labels are planned for the room that matplotlib has left.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    _draw_labels(axes, layout, axes.get_position().size * figure.get_size_inches() * POINTS_IN_INCH)
    return figure


def _draw_shapes(axes: Axes, layout: MetaClassLayout) -> None:
    """Everything inside the axes but the labels."""
    contours, color = layout.record.contours, layout.color("meta-class")
    for role in ROLES:
        size, opacity = _POINTS[role]
        for place, cloud in enumerate(layout.clouds(role).values()):
            marker = "^" if role == "own" else _MARKERS[place % len(_MARKERS)]
            x, y = cloud.points.T
            axes.scatter(
                x,
                y,
                scaled(size) ** 2,
                layout.color(role),
                marker=marker,
                alpha=opacity,
                linewidths=0,
            )
    members = layout.predictives("member")
    _draw_ellipses(axes, layout.predictives("other"), layout.color("other"), 0.3)
    _draw_ellipses(axes, layout.samples("member"), SEEN, 0.35, dashes=":")
    _draw_ellipses(axes, layout.samples("own"), color, 0.8, fill=0.05, dashes=":")
    _draw_ellipses(axes, members, SEEN, 0.9, fill=min(0.14, 0.3 / max(1, len(members))))
    _draw_ellipses(axes, layout.predictives("own"), color, 0.9)
    _draw_ellipses(axes, [contours.meta_class], color, 1.7, fill=0.24)
    axes.plot(*layout.spokes().T, color=SEEN, linewidth=scaled(1.2))
    axes.plot(*layout.pull().T, color=color, linewidth=scaled(1.2))
    if contours.prototype is not None:
        axes.plot(
            *contours.prototype,
            "X",
            color=color,
            markersize=scaled(5),
            mec="white",
            mew=scaled(0.4),
        )
    axes.plot(
        *contours.meta_class.center,
        "*",
        color=color,
        ms=scaled(10),
        mec="white",
        mew=scaled(0.4),
        zorder=4,
    )
    (x_title, y_title), (x_limits, y_limits) = layout.axis_titles, layout.bounds.T
    axes.set(xlim=x_limits, ylim=y_limits, xticks=[], yticks=[])
    axes.set_xlabel(x_title, fontsize=scaled(_FONT_SIZE))
    axes.set_ylabel(y_title, fontsize=scaled(_FONT_SIZE))


def _draw_ellipses(
    axes: Axes,
    ellipses: Sequence[Ellipse],
    color: str,
    width: float,
    fill: float = 0,
    dashes: str = "-",
) -> None:
    """Outlines of this width in points. `fill` is the opacity of their insides."""
    for ellipse in ellipses:
        x, y = ellipse.outline(97).T
        axes.fill(
            x,
            y,
            facecolor=(color, fill),
            edgecolor=color,
            linewidth=scaled(width),
            linestyle=dashes,
        )


def _draw_key(axes: Axes, layout: MetaClassLayout) -> None:
    """The legend, in a row above the plot."""
    color = layout.color("meta-class")
    keys: list[Artist] = [
        Patch(facecolor=(SEEN, 0.14), edgecolor=SEEN, linewidth=scaled(0.9), label="Seen members"),
        Patch(facecolor=(color, 0.24), edgecolor=color, linewidth=scaled(1.7), label="Meta-class"),
    ]
    if layout.clouds("own"):
        rows = f"Its {layout.own_rows}"
        keys.append(Line2D([], [], color=color, marker="^", ms=scaled(3), ls="", label=rows))
    axes.legend(
        handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0,
        fontsize=scaled(_FONT_SIZE), handlelength=1.2, handletextpad=0.5, columnspacing=1.2,
    )  # fmt: skip


def _draw_labels(axes: Axes, layout: MetaClassLayout, size: Sequence[float]) -> None:
    """The names and their leader lines, in axes of this width and height in points."""
    width, height = (_PIXELS_IN_POINT * length / scaled(1) for length in size)
    font_size = _PIXELS_IN_POINT * _WIDE_FACE * _FONT_SIZE
    for role, label in layout.labels((width, height), font_size, is_still=True):
        axes.plot(*label.leader.T, color=layout.color(role), linewidth=scaled(0.5))
        x, y = label.end
        axes.text(
            x, y, "\n".join(label.lines), color=_ink(layout, role), fontsize=scaled(_FONT_SIZE),
            fontweight="normal" if role == "other" else "bold", zorder=5,
            ha=_H_ALIGN[label.pin[0]], va=_V_ALIGN[label.pin[1]],
            path_effects=[withStroke(linewidth=scaled(1.6), foreground="white")],
        )  # fmt: skip


def _ink(layout: MetaClassLayout, role: Role) -> str:
    """The colour of a label. Grey type this small needs to be darker than grey points."""
    return "#666666" if role == "other" else layout.color(role)


def _typical_photos(layout: MetaClassLayout, data: Dataset) -> dict[int, np.ndarray]:
    """The photo nearest its class's mean, for the first members and then the class itself."""
    if data.examples is None or data.examples.kind != "photo":
        return {}
    contours, photos = layout.record.contours, {}
    for c in (*contours.members[: _PHOTOS - 1], contours.target):
        for row in typical_rows(data, c, 1):
            try:
                jpeg = data.examples.thumbnail(int(row), _PHOTO_PIXELS)
            except InputError:  # It has gone since it was encoded.
                continue
            photos[c] = imread(io.BytesIO(jpeg), format="jpeg")
    return photos


def _draw_photo(axes: Axes, photo: np.ndarray, layout: MetaClassLayout, c: int) -> None:
    """The middle square of a photo, framed and named in its class's colour."""
    color, side = layout.color(layout.role(c)), min(photo.shape[:2])
    top, left = ((length - side) // 2 for length in photo.shape[:2])
    axes.imshow(photo[top : top + side, left : left + side], interpolation="none", cmap="gray")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=color, linewidth=scaled(1.2))
    axes.set_xlabel(
        "\n".join(wrapped(layout.record.class_names[c])), color=color, fontsize=scaled(5.5)
    )
