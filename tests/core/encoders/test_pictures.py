import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from bzsl_core.encoders.pictures import Unusable, decode, thumbnail
from tests.stand_in import photo_bytes

ORANGE = (200, 120, 40)


def plain(mode, colour, size=(8, 6)):
    return Image.new(mode, size, colour)


def with_clear_palette():
    picture = plain("P", 0)
    picture.info["transparency"] = 0
    return picture


@pytest.mark.parametrize(
    ("picture", "form", "shown"),
    [
        (plain("RGB", ORANGE), "JPEG", ORANGE),
        (plain("RGB", ORANGE), "WEBP", ORANGE),
        (plain("RGB", ORANGE).convert("CMYK"), "JPEG", ORANGE),
        (plain("L", 90), "JPEG", (90, 90, 90)),
        (plain("1", 1), "PNG", (255, 255, 255)),
        (plain("I;16", 90 * 257), "PNG", (90, 90, 90)),
        (plain("I;16B", 90 * 257), "TIFF", (90, 90, 90)),
        (plain("RGBA", (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (plain("RGBA", (0, 0, 0, 128)), "WEBP", (127, 127, 127)),
        (plain("LA", (0, 0)), "PNG", (255, 255, 255)),
        (with_clear_palette(), "PNG", (255, 255, 255)),
    ],
    ids=lambda value: getattr(value, "mode", str(value)),
)
def test_every_kind_of_photo_has_the_colour_that_a_viewer_shows(picture, form, shown):
    decoded = decode(photo_bytes(picture, form), 100)
    assert (decoded.mode, decoded.size) == ("RGB", (8, 6))
    np.testing.assert_allclose(decoded.getpixel((3, 3)), shown, atol=3)


def test_a_dark_photo_widened_from_eight_bits_stays_dark():
    assert decode(photo_bytes(plain("I;16", 3 * 257)), 9).getpixel((0, 0)) == (3, 3, 3)


SCENE = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint16)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_a_grey_of_any_depth_in_sixteen_bits_is_the_same_picture(bits, form):
    stored = photo_bytes(Image.fromarray(SCENE[..., 0] << (bits - 8)), form)
    np.testing.assert_array_equal(np.asarray(decode(stored, 9))[..., 0], SCENE[..., 0])


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_colours_of_any_depth_in_sixteen_bits_are_the_same_picture(bits):
    codecs, deep = pytest.importorskip("imagecodecs"), SCENE << (bits - 8)
    opaque = np.dstack([deep, np.full((6, 8), 2**16 - 1, np.uint16)])
    planes = np.ascontiguousarray(np.moveaxis(deep, -1, 0))
    for stored in (
        codecs.png_encode(deep),
        codecs.png_encode(opaque),
        codecs.tiff_encode(deep, photometric="rgb", compression="lzw"),
        codecs.tiff_encode(planes, photometric="rgb", planarconfig="separate"),
    ):
        np.testing.assert_array_equal(decode(stored, 9), SCENE)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_applied_as_pillow_does(form, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = photo_bytes(Image.fromarray(SCENE.astype(np.uint8)), form, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(stored)))
    np.testing.assert_array_equal(decode(stored, 9), expected)


# It says "sideways", and gives the resolution as text.
MISTYPED = b"II*\0" + struct.pack("<IH HHII HHII I", 8, 2, 0x112, 3, 1, 6, 0x11A, 2, 3, 0x6261, 0)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    ("block", "size"),
    [(b"junk" * 4, (8, 6)), (b"II*\0", (8, 6)), (b"II*\0\xff\xff\0\0", (8, 6)), (MISTYPED, (6, 8))],
)
@pytest.mark.filterwarnings("error")
def test_a_bad_exif_block_costs_no_photo(form, block, size):
    stored = photo_bytes(plain("RGB", ORANGE), form, exif=b"Exif\0\0" + block)
    assert decode(stored, 9).size == size


def test_a_photo_of_real_numbers_is_stretched_to_its_own_range():
    picture = Image.fromarray(np.array([[0.1, 0.2, 0.6]], dtype=np.float32))
    assert np.asarray(decode(photo_bytes(picture, "TIFF"), 9))[0, :, 0].tolist() == [0, 51, 255]


def test_a_photo_taken_sideways_is_turned_upright():
    upright = plain("RGB", "black", (16, 32))
    upright.paste("white", (0, 0, 16, 16))
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = photo_bytes(upright.rotate(90, expand=True), "JPEG", exif=exif)
    np.testing.assert_allclose(decode(stored, 100), upright, atol=8)
    small = Image.open(io.BytesIO(thumbnail(stored, 8)))
    assert small.size == (4, 8)
    assert not small.getexif()


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_a_large_photo_is_shrunk_but_never_below_the_side_asked_for(form):
    assert decode(photo_bytes(plain("RGB", ORANGE, (400, 200)), form), 50).size == (100, 50)


def png_claiming(width, height):
    content = bytearray(photo_bytes(plain("L", 0)))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<html>404</html>", "not JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not JPEG"),
        (photo_bytes(Image.effect_noise((64, 64), 50), "JPEG")[:900], "cut short"),
        (png_claiming(9000, 9000), "80,000,000 pixels"),
        (png_claiming(10_000, 10_000), "80,000,000 pixels"),
        (png_claiming(60_000, 60_000), "80,000,000 pixels"),
        (png_claiming(1, 9000), "50 times as long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("error")
def test_a_file_that_cannot_be_used_says_why(content, reason):
    with pytest.raises(Unusable, match=reason):
        decode(content, 100)
