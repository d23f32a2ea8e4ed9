"""Decode a photo into the upright RGB picture that a viewer would show."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..data.examples import Unusable
from ..support.files import LFS_POINTER

MAX_PIXELS = 80_000_000
MAX_ASPECT = 50  # Encoders enlarge the shorter side, so a thin strip would fill the memory.

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")
_TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels"
_JPEG_QUALITY = 85
_CAMERA_DEPTHS = (8, 10, 12, 14, 16)  # the bits that a file of 16 bits a colour may really use
_PNG_DEPTH_BYTE = 24
_warning_filters = threading.Lock()  # They belong to the process, and threads decode side by side.


def decode(content: bytes, side: int, depth: int = 0) -> Image.Image:
    """The picture in a file, shrunk by a whole factor that leaves both sides at least `side`.

    `depth` is the number of bits in use, if the file has 16 a colour. By default it is its own.
    """
    with _decoding(content) as picture:
        picture.draft(None, (side, side))  # A JPEG is then decoded at the smaller size.
        pixels = _in_rgb(_in_eight_bits(picture, content, depth))
    upright = _turned_upright(pixels, picture)
    return upright.reduce(max(1, min(upright.size) // side))


def bit_depth(content: bytes) -> int:
    """The bits in use in a file of 16 bits a colour, and 0 for any other."""
    if not has_sixteen_bits(content):
        return 0
    with _decoding(content) as picture:
        values = _deep_values(picture, content)
    return 0 if values is None else _depth_of(values[..., :3])


@contextmanager
def _decoding(content: bytes) -> Iterator[Image.Image]:
    """The picture in a file. Whatever goes wrong with it in the block becomes Unusable."""
    if content.startswith(LFS_POINTER):
        raise Unusable("it is a Git LFS pointer: run `git lfs pull`")
    try:
        picture = _opened(content)
        width, height = picture.size  # It is refused by its header, before any pixel is decoded.
        if width * height > MAX_PIXELS:
            raise Unusable(_TOO_LARGE)
        if max(width, height) > MAX_ASPECT * min(width, height):
            raise Unusable(f"it is more than {MAX_ASPECT} times as long as it is wide")
        yield picture
    except Unusable:
        raise
    except Image.DecompressionBombError:
        raise Unusable(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise Unusable("it is not JPEG, PNG or WebP" if content else "it is empty") from None
    except Exception as error:  # Each of Pillow's decoders fails in its own way.
        raise Unusable("it is damaged or cut short") from error


def thumbnail(content: bytes, size: int, depth: int = 0) -> bytes:
    """A photo as a JPEG without metadata, at most `size` pixels on its longer side."""
    picture, file = decode(content, size, depth), io.BytesIO()
    picture.thumbnail((size, size))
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


def _in_eight_bits(picture: Image.Image, content: bytes, depth: int) -> Image.Image:
    """A picture at 8 bits a colour. Pillow would clip deep greys, and drop colours' low byte."""
    if picture.mode in ("I", "F"):  # These have no fixed white, so their own range is used.
        levels = np.nan_to_num(np.asarray(picture, dtype=np.float32))
        shares = (levels - levels.min()) / (np.ptp(levels) or 1)
        return Image.fromarray((255 * shares).round().astype(np.uint8))
    if (values := _deep_values(picture, content)) is None:
        return picture
    colours, alpha = values[..., :3], values[..., 3:]
    depths = depth or _depth_of(colours), _depth_of(alpha)
    layers = [np.minimum(v >> (n - 8), 255) for v, n in zip((colours, alpha), depths, strict=True)]
    return Image.fromarray(np.dstack(layers).astype(np.uint8))


def _deep_values(picture: Image.Image, content: bytes) -> NDArray[np.uint16] | None:
    """(height, width, 3 or 4): a 16-bit picture's RGB or RGBA values. None for any other."""
    if picture.mode.startswith("I;16"):
        return np.dstack([np.asarray(picture)] * 3)
    if picture.mode not in ("RGB", "RGBA") or not has_sixteen_bits(content):
        return None
    import imagecodecs

    if picture.format == "PNG":
        values = imagecodecs.png_decode(content)
    else:
        values = imagecodecs.tiff_decode(content)
        if picture.getexif().get(ExifTags.Base.PlanarConfiguration) == 2:
            values = np.moveaxis(values, 0, -1)
    if values.shape[-1] == 2:  # grey and alpha
        values = values[..., [0, 0, 0, 1]]
    return values[..., : len(picture.mode)]


def _depth_of(values: NDArray[np.uint16]) -> int:
    """The bits that some values use. Cameras put 10 or 12 bits in 16, and the file does not say."""
    if values.any() and not (values % 257).any():
        return 16  # They were widened from 8 bits, so white is 65,535 even in a dark photo.
    return next(n for n in _CAMERA_DEPTHS if int(values.max(initial=0)) < 2**n)


def _turned_upright(pixels: Image.Image, source: Image.Image) -> Image.Image:
    """Pixels turned as their file's EXIF block says. If it cannot be read, they stay as stored."""
    pixels.info.clear()  # Pillow would write the rest of the block back, which may be damaged.
    with suppress(Exception), _warning_filters, warnings.catch_warnings(action="ignore"):
        pixels.getexif()[ExifTags.Base.Orientation] = source.getexif()[ExifTags.Base.Orientation]
    return ImageOps.exif_transpose(pixels)


def _in_rgb(picture: Image.Image) -> Image.Image:
    """A picture in RGB, with anything transparent shown on white."""
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")
