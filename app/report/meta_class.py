"""The paper's Figure 1 for print, with a typical photo of each class where there are photos."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import imread

from bzsl_core import InputError
from bzsl_core.inspection import MetaClass, typical_rows

from ..figures.labels import wrapped
from ..figures.meta_class import class_colors, meta_class_chart
from .charts import chart_figure, pixels_in
from .style import scaled

_PHOTOS, _PHOTO_PIXELS = 4, 320
_TALLEST = 440  # pixels, so that a wide figure fits a slide


def meta_class_figure(record: MetaClass, width: float) -> Figure:
    """The paper's Figure 1, over a typical photo of each class where there are photos."""
    photos, pixels = _typical_photos(record), pixels_in(width)
    chart = meta_class_chart(record, size=(pixels, min(pixels, _TALLEST)))
    side = min(width, scaled(3.3)) / _PHOTOS
    figure = chart_figure(chart, record.provenance, width, side + scaled(0.2) if photos else 0)
    page = figure.get_size_inches()
    top = page[1] - chart.spec["layout"]["height"] * width / pixels
    for place, (c, photo) in enumerate(photos.items()):
        box = np.array([(place + 0.05) * side, top - 0.9 * side, 0.9 * side, 0.9 * side])
        axes, color = figure.add_axes(tuple(box / np.tile(page, 2))), class_colors(record)[c]
        axes.imshow(photo, interpolation="none", cmap="gray")
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color=color, linewidth=scaled(1.2))
        name = "\n".join(wrapped(record.data.class_names[c]))
        axes.set_xlabel(name, color=color, fontsize=scaled(5.5))
    return figure


def _typical_photos(record: MetaClass) -> dict[int, np.ndarray]:
    """The middle square of a typical photo of the class, its main rival and its first members."""
    data, contours, photos = record.data, record.contours, {}
    if data.examples is None or data.examples.kind != "photo":
        return {}
    classes = dict.fromkeys([contours.target, *record.rival_classes[:1], *contours.members])
    for c in list(classes)[:_PHOTOS]:
        for row in typical_rows(data, c, 1):
            try:
                jpeg = data.examples.thumbnail(int(row), _PHOTO_PIXELS)
            except InputError:  # It has gone since it was encoded.
                continue
            photo = imread(io.BytesIO(jpeg), format="jpeg")
            side = min(photo.shape[:2])
            top, left = ((length - side) // 2 for length in photo.shape[:2])
            photos[c] = photo[top : top + side, left : left + side]
    return photos
