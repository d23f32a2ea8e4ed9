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
from ..figures.story import ROLES, Role, Story
from .style import POINTS_IN_INCH, new_page

_SHAPE = 0.86  # height to width, without photos
_PHOTOS, _PHOTO_PIXELS = 4, 320
_MARKERS = "osDpPhX"
#: The area and the opacity of an example.
_POINTS = {"other": (2, 0.3), "member": (4, 0.45), "own": (8, 0.85)}
_FONT_SIZE = 6
_WIDE_FACE = 1.18  # DejaVu Sans Bold against the widths that labels are planned with
_PIXELS_IN_POINT = 1.7  # so that a label's reach and padding are as on screen, for this type
_H_ALIGN = {0: "left", 0.5: "center", 1: "right"}
_V_ALIGN = {0: "bottom", 0.5: "center", 1: "top"}


def meta_class_figure(record: MetaClass, data: Dataset, width: float) -> Figure:
    """The members, the meta-class that they build, and the real examples. `width` is in inches."""
    story = Story(record)
    photos = _typical_photos(story, data)
    heights = [_SHAPE * width, *([width / _PHOTOS + 0.2] if photos else [])]
    figure = new_page(width, sum(heights), record.provenance)
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    axes = figure.add_subplot(grid[0])
    _draw_story(axes, story)
    _draw_key(axes, story)
    if photos:
        cells = grid[1].subgridspec(1, _PHOTOS)
        for place, (c, photo) in enumerate(photos.items()):
            _draw_photo(figure.add_subplot(cells[place]), photo, story, c)
    # The labels are planned for the room that the layout has left.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    _draw_labels(axes, story, axes.get_position().size * figure.get_size_inches() * POINTS_IN_INCH)
    return figure


def _draw_story(axes: Axes, story: Story) -> None:
    """Everything inside the axes but the labels."""
    contours, color = story.record.contours, story.color("meta-class")
    for role in ROLES:
        area, opacity = _POINTS[role]
        for place, cloud in enumerate(story.clouds(role).values()):
            marker = "^" if role == "own" else _MARKERS[place % len(_MARKERS)]
            x, y = cloud.points.T
            axes.scatter(x, y, area, story.color(role), marker=marker, alpha=opacity, linewidths=0)
    members = story.predictives("member")
    _draw_ellipses(axes, story.predictives("other"), story.color("other"), 0.3)
    _draw_ellipses(axes, story.samples("member"), SEEN, 0.35, dashes=":")
    _draw_ellipses(axes, story.samples("own"), color, 0.8, fill=0.05, dashes=":")
    _draw_ellipses(axes, members, SEEN, 0.9, fill=min(0.14, 0.3 / max(1, len(members))))
    _draw_ellipses(axes, story.predictives("own"), color, 0.9)
    _draw_ellipses(axes, [contours.meta_class], color, 1.7, fill=0.24)
    axes.plot(*story.spokes().T, color=SEEN, linewidth=1.2)
    axes.plot(*story.pull().T, color=color, linewidth=1.2)
    if contours.prototype is not None:
        axes.plot(*contours.prototype, "X", color=color, markersize=5, mec="white", mew=0.4)
    axes.plot(*contours.meta_class.center, "*", color=color, ms=10, mec="white", mew=0.4, zorder=4)
    (x_title, y_title), (x_limits, y_limits) = story.axis_titles, story.bounds.T
    axes.set(xlim=x_limits, ylim=y_limits, xticks=[], yticks=[])
    axes.set_xlabel(x_title, fontsize=_FONT_SIZE)
    axes.set_ylabel(y_title, fontsize=_FONT_SIZE)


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
        axes.fill(x, y, facecolor=(color, fill), edgecolor=color, linewidth=width, linestyle=dashes)


def _draw_key(axes: Axes, story: Story) -> None:
    """The story's three steps, in a row above the plot."""
    color = story.color("meta-class")
    keys: list[Artist] = [
        Patch(facecolor=(SEEN, 0.14), edgecolor=SEEN, linewidth=0.9, label="Seen members"),
        Patch(facecolor=(color, 0.24), edgecolor=color, linewidth=1.7, label="Their meta-class"),
    ]
    if story.clouds("own"):
        keys.append(Line2D([], [], color=color, marker="^", ms=3, ls="", label="Real examples"))
    axes.legend(
        handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize=_FONT_SIZE,
        handlelength=1.2, handletextpad=0.5, columnspacing=1.2, borderaxespad=0,
    )  # fmt: skip


def _draw_labels(axes: Axes, story: Story, size: Sequence[float]) -> None:
    """The names and their leader lines, in axes of this width and height in points."""
    plot_size = (_PIXELS_IN_POINT * size[0], _PIXELS_IN_POINT * size[1])
    for role, label in story.labels(plot_size, _PIXELS_IN_POINT * _WIDE_FACE * _FONT_SIZE):
        axes.plot(*label.leader.T, color=story.color(role), linewidth=0.5)
        x, y = label.end
        axes.text(
            x, y, "\n".join(label.lines), color=_ink(story, role), fontsize=_FONT_SIZE, zorder=5,
            fontweight="normal" if role == "other" else "bold",
            ha=_H_ALIGN[label.pin[0]], va=_V_ALIGN[label.pin[1]],
            path_effects=[withStroke(linewidth=1.6, foreground="white")],
        )  # fmt: skip


def _ink(story: Story, role: Role) -> str:
    """The colour of a label. Grey type this small needs to be darker than grey points."""
    return "#666666" if role == "other" else story.color(role)


def _typical_photos(story: Story, data: Dataset) -> dict[int, np.ndarray]:
    """The photo nearest its class's mean, for the first members and then the class itself."""
    if data.examples is None or data.examples.kind != "photo":
        return {}
    contours, photos = story.record.contours, {}
    for c in (*contours.members[: _PHOTOS - 1], contours.target):
        for row in typical_rows(data, c, 1):
            try:
                jpeg = data.examples.thumbnail(int(row), _PHOTO_PIXELS)
            except InputError:  # It has gone since it was encoded.
                continue
            photos[c] = imread(io.BytesIO(jpeg), format="jpeg")
    return photos


def _draw_photo(axes: Axes, photo: np.ndarray, story: Story, c: int) -> None:
    """The middle square of a photo, framed and named in its class's colour."""
    color, side = story.color(story.role(c)), min(photo.shape[:2])
    top, left = ((length - side) // 2 for length in photo.shape[:2])
    axes.imshow(photo[top : top + side, left : left + side], interpolation="none", cmap="gray")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=color, linewidth=1.2)
    axes.set_xlabel("\n".join(wrapped(story.record.class_names[c])), color=color, fontsize=5.5)
