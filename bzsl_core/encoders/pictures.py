"""Decode a photo into the upright RGB picture that a viewer would show."""

import io
import threading
import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..support.errors import InputError

MAX_PIXELS = 80_000_000
MAX_ASPECT = 50  # Encoders enlarge the shorter side, so a thin strip would fill the memory.

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")
_TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels"
_JPEG_QUALITY = 85
_warning_filters = threading.Lock()  # They belong to the process, and threads decode side by side.


class Unusable(InputError):
    """One example that cannot be encoded. The message is the reason, such as "it is empty"."""


def decode(content: bytes, side: int) -> Image.Image:
    """The picture in a file, shrunk by a whole factor that leaves both sides at least `side`."""
    try:
        quietly = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with _warning_filters, quietly:
            picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        _check_size(*picture.size)
        picture.draft(None, (side, side))  # A JPEG is then decoded at the smaller size.
        upright = _in_rgb(ImageOps.exif_transpose(picture))
    except Unusable:
        raise
    except Image.DecompressionBombError:
        raise Unusable(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise Unusable("it is not JPEG, PNG or WebP" if content else "it is empty") from None
    except Exception as error:  # Each of Pillow's decoders fails in its own way.
        raise Unusable("it is damaged or cut short") from error
    return upright.reduce(max(1, min(upright.size) // side))


def thumbnail(content: bytes, size: int) -> bytes:
    """A photo as a JPEG without metadata, at most `size` pixels on its longer side."""
    picture, file = decode(content, size), io.BytesIO()
    picture.thumbnail((size, size))
    picture.info.clear()
    picture.save(file, "JPEG", quality=_JPEG_QUALITY)
    return file.getvalue()


def _check_size(width: int, height: int) -> None:
    """Refuse a picture by its header, before any pixel is decoded."""
    if width * height > MAX_PIXELS:
        raise Unusable(_TOO_LARGE)
    if max(width, height) > MAX_ASPECT * min(width, height):
        raise Unusable(f"it is more than {MAX_ASPECT} times as long as it is wide")


def _in_rgb(picture: Image.Image) -> Image.Image:
    """Eight bits a colour, with anything transparent shown on white."""
    # Pillow's own conversion clips deep greys at 255, which makes nearly every pixel white.
    if picture.mode.startswith("I;16"):
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    elif picture.mode in ("I", "F"):  # These have no fixed white, so their own range is used.
        values = np.nan_to_num(np.asarray(picture, dtype=np.float32))
        shares = (values - values.min()) / (np.ptp(values) or 1)
        picture = Image.fromarray((255 * shares).round().astype(np.uint8))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")
