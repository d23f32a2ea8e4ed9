"""What a report's figures share: type fit for a column, their marks, and vector output."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from bzsl_core.evaluation import Provenance

POINTS_IN_INCH = 72
MARKS_HEIGHT = 0.14  # inches

_FONT = "DejaVu Sans"  # It comes with matplotlib, so every machine draws the same figure.
_STYLE = {
    "font.family": _FONT,
    "font.size": 7,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.labelpad": 2,
    "legend.frameon": False,
    "xtick.labelsize": 6,
    "ytick.labelsize": 6,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "xtick.major.width": 0.5,
    "ytick.major.width": 0.5,
    "xtick.major.pad": 1.5,
    "ytick.major.pad": 1.5,
    "text.parse_math": False,  # A $ in a class's name is a dollar sign.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.hashsalt": "bzsl",
}
#: With no date in them, the same report gives the same bytes.
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_PHOTO_DPI = 300


@contextmanager
def paper_style() -> Iterator[None]:
    """Draw and save within this. The user's own matplotlib settings play no part."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently"
        )  # `unprintable` says it once.
        yield


def new_page(width: float, height: float, provenance: Provenance) -> Figure:
    """A figure with this much room in inches, above a line for any marks.

    The marks are drawn in, since a figure is often passed on without its caption.
    """
    if not provenance.marks:
        return Figure((width, height), layout="constrained")
    figure = Figure((width, height + MARKS_HEIGHT), layout="constrained")
    marks = " · ".join(provenance.marks)
    figure.supxlabel(marks, x=0.99, ha="right", fontsize=6, color="#8a4b00", style="italic")
    return figure


def images_of(figure: Figure) -> dict[str, bytes]:
    """The figure as PDF and as SVG."""
    images = {}
    for ending, metadata in _UNDATED.items():
        file = io.BytesIO()
        figure.savefig(file, format=ending, metadata=metadata, dpi=_PHOTO_DPI)
        images[ending] = file.getvalue()
    return images


def unprintable(names: Iterable[str]) -> list[str]:
    """The names that have a character which the figures' font lacks."""
    known = get_font(findfont(_FONT)).get_charmap()
    return [name for name in names if not all(ord(c) in known or c.isspace() for c in name)]
