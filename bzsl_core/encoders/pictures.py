"""Decode a photo into the upright RGB picture that a viewer would show."""

import io
import threading
import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from ..support.errors import InputError

MAX_PIXELS = 80_000_000
MAX_ASPECT = 50  # Encoders enlarge the shorter side, so a thin strip would fill the memory.

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")
_TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels"
_JPEG_QUALITY = 85
_CAMERA_DEPTHS = (8, 10, 12, 14, 16)  # the bits that a file of 16 bits a colour may really use
_PNG_DEPTH_BYTE = 24
_TO_UPRIGHT = {  # by the EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_warning_filters = threading.Lock()  # They belong to the process, and threads decode side by side.


class Unusable(InputError):
    """One example that cannot be encoded. The message is the reason, such as "it is empty"."""


def decode(content: bytes, side: int) -> Image.Image:
    """The picture in a file, shrunk by a whole factor that leaves both sides at least `side`."""
    try:
        picture = _opened(content)
        _check_size(*picture.size)
        picture.draft(None, (side, side))  # A JPEG is then decoded at the smaller size.
        pixels = _in_rgb(_in_eight_bits(picture, content))
    except Unusable:
        raise
    except Image.DecompressionBombError:
        raise Unusable(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise Unusable("it is not JPEG, PNG or WebP" if content else "it is empty") from None
    except Exception as error:  # Each of Pillow's decoders fails in its own way.
        raise Unusable("it is damaged or cut short") from error
    upright = _turned_upright(pixels, picture)
    return upright.reduce(max(1, min(upright.size) // side))


def thumbnail(content: bytes, size: int) -> bytes:
    """A photo as a JPEG without metadata, at most `size` pixels on its longer side."""
    picture, file = decode(content, size), io.BytesIO()
    picture.thumbnail((size, size))
    picture.info.clear()
    picture.save(file, "JPEG", quality=_JPEG_QUALITY)
    return file.getvalue()


def has_sixteen_bits(content: bytes) -> bool:
    """Whether a file is a picture of more than 8 and at most 16 bits a colour, by its header."""
    if content.startswith(b"\x89PNG"):
        return content[_PNG_DEPTH_BYTE : _PNG_DEPTH_BYTE + 1] == bytes([16])
    try:
        tags = _opened(content, ("TIFF",)).getexif()
        return 8 < np.max(tags.get(ExifTags.Base.BitsPerSample, 1)) <= 16
    except Exception:  # `decode` says what is wrong with it.
        return False


def _opened(content: bytes, formats: tuple[str, ...] = _FORMATS) -> Image.Image:
    """A picture of which only the header is read yet."""
    with _warning_filters, warnings.catch_warnings(action="ignore"):
        return Image.open(io.BytesIO(content), formats=formats)


def _check_size(width: int, height: int) -> None:
    """Refuse a picture by its header, before any pixel is decoded."""
    if width * height > MAX_PIXELS:
        raise Unusable(_TOO_LARGE)
    if max(width, height) > MAX_ASPECT * min(width, height):
        raise Unusable(f"it is more than {MAX_ASPECT} times as long as it is wide")


def _in_eight_bits(picture: Image.Image, content: bytes) -> Image.Image:
    """A picture at 8 bits a colour. Pillow would clip deep greys, and drop colours' low byte."""
    if picture.mode in ("I", "F"):  # These have no fixed white, so their own range is used.
        levels = np.nan_to_num(np.asarray(picture, dtype=np.float32))
        shares = (levels - levels.min()) / (np.ptp(levels) or 1)
        return Image.fromarray((255 * shares).round().astype(np.uint8))
    if picture.mode.startswith("I;16"):
        return Image.fromarray(_top_bits(np.asarray(picture)))
    if picture.mode in ("RGB", "RGBA") and has_sixteen_bits(content):
        import imagecodecs

        if picture.format == "PNG":
            values = imagecodecs.png_decode(content)
        else:
            values = imagecodecs.tiff_decode(content)
            if picture.getexif().get(ExifTags.Base.PlanarConfiguration) == 2:
                values = np.moveaxis(values, 0, -1)
        if picture.mode == "RGB":
            return Image.fromarray(_top_bits(values[..., :3]))
        return Image.fromarray(np.dstack([_top_bits(values[..., :-1]), _top_bits(values[..., -1])]))
    return picture


def _top_bits(values: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """The highest eight bits in use. Cameras put 10 or 12 bits in 16, and the file does not say."""
    is_widened = not (values % 257).any()  # from 8 bits, so white is 65,535 even in a dark photo
    depth = 16 if is_widened else next(n for n in _CAMERA_DEPTHS if int(values.max()) < 2**n)
    return (values >> (depth - 8)).astype(np.uint8)


def _turned_upright(pixels: Image.Image, source: Image.Image) -> Image.Image:
    """Pixels turned as their file's EXIF block says. If it cannot be read, they stay as stored."""
    try:
        with _warning_filters, warnings.catch_warnings(action="ignore"):
            turn = _TO_UPRIGHT.get(source.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # A damaged block fails in many ways.
        return pixels
    return pixels if turn is None else pixels.transpose(turn)


def _in_rgb(picture: Image.Image) -> Image.Image:
    """A picture in RGB, with anything transparent shown on white."""
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")
