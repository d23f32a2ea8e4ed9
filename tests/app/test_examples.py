import io
from base64 import b64decode
from xml.etree import ElementTree

from PIL import Image

from bzsl_app.widgets.examples import gallery_html, hover_data
from bzsl_core.io.examples import Photos, Texts
from tests.stand_in import write_photos

MARKUP = '<img src=x onerror="alert(1)"> & **bold**\n:smile: 🙂'


def test_texts_and_captions_stay_text_in_a_gallery():
    gallery = ElementTree.fromstring(gallery_html(Texts(("a", MARKUP)), [1], [MARKUP]))
    assert [(part.tag, part.text) for part in gallery[0]] == [
        ("div", MARKUP),
        ("figcaption", MARKUP),
    ]


def test_a_tooltip_holds_the_start_of_a_text():
    assert hover_data(Texts(("x" * 999,)), [0]) == [{"text": "x" * 199 + "…", "image": None}]


def test_a_tooltip_holds_the_rows_own_photo(tmp_path):
    photos = Photos(write_photos(tmp_path, 1), ("red/0.png", "blue/0.png"))
    (tip,) = hover_data(photos, [1])
    picture = Image.open(io.BytesIO(b64decode(tip["image"].split(",")[1])))
    red, _, blue = picture.getpixel((8, 6))
    assert (tip["text"], blue > 2 * red) == ("blue/0.png", True)


def test_a_photo_that_has_gone_is_named_in_its_place(tmp_path):
    gallery = ElementTree.fromstring(gallery_html(Photos(tmp_path, ("<b>.png",)), [0]))
    assert "".join(gallery.itertext()) == "<b>.png can no longer be read."
