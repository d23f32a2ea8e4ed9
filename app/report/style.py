"""What a report's figures share: type that suits their width, their marks, and their files."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from bzsl_core.evaluation import Provenance

POINTS_IN_INCH = 72
DASHES = {"solid": "-", "dash": "--", "dot": ":"}  # by Plotly's names

_MARKS_HEIGHT = 0.14  # inches
_FONT_SIZE = 7  # points, in a column
_WIDEST_COLUMN = 5  # inches. A wider figure is drawn as one of this width would be, and enlarged.
_FONT = "DejaVu Sans"  # It comes with matplotlib, so every machine draws the same figure.
_STYLE = {
    "font.family": _FONT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in a class's name is a dollar sign.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.hashsalt": "bzsl",
}
#: In points, for a column.
_SIZES = {
    "font.size": _FONT_SIZE,
    "axes.linewidth": 0.5,
    "axes.labelpad": 2,
    "xtick.labelsize": 6,
    "ytick.labelsize": 6,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "xtick.major.width": 0.5,
    "ytick.major.width": 0.5,
    "xtick.major.pad": 1.5,
    "ytick.major.pad": 1.5,
}
#: With no date in them, the same report gives the same bytes.
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_DPI = 300


@contextmanager
def paper_style(width: float = _WIDEST_COLUMN) -> Iterator[None]:
    """The style for figures of this width in inches. The user's own settings play no part."""
    sizes = {name: size * max(1, width / _WIDEST_COLUMN) for name, size in _SIZES.items()}
    with matplotlib.style.context(["default", _STYLE, sizes]), warnings.catch_warnings():
        # `unprintable` reports missing characters once.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")
        yield


def scaled(length: float) -> float:
    """A length that suits a column, enlarged as the type of the present `paper_style` is."""
    return length * matplotlib.rcParams["font.size"] / _FONT_SIZE


def new_page(width: float, height: float, provenance: Provenance) -> Figure:
    """A figure with this much room in inches, above a line for any marks.

    The marks are drawn in, since a figure is often passed on without its caption.
    """
    if not provenance.marks:
        return Figure((width, height), layout="constrained")
    figure = Figure((width, height + scaled(_MARKS_HEIGHT)), layout="constrained")
    marks = " · ".join(provenance.marks)
    figure.supxlabel(marks, x=0.99, ha="right", fontsize=scaled(6), color="#8a4b00", style="italic")
    return figure


def images_of(figure: Figure) -> dict[str, bytes]:
    """The figure as PDF, SVG and PNG."""
    images = {}
    for ending, metadata in _UNDATED.items():
        file = io.BytesIO()
        figure.savefig(file, format=ending, metadata=metadata, dpi=_DPI)
        images[ending] = file.getvalue()
    return images


def unprintable(names: Iterable[str]) -> list[str]:
    """The names that have a character which the figures' font lacks."""
    known = get_font(findfont(_FONT)).get_charmap()
    return [name for name in names if not all(ord(c) in known or c.isspace() for c in name)]
