"""From an uploaded zip to meta-classes with pictures, through a real encoder."""

import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from bzsl_core import Explorer, Params, load_dataset
from tests.app.browser.visitor import as_shown
from tests.stand_in import write_table

pytestmark = [
    pytest.mark.browser,
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs bzsl[encode]"),
]

MILLISECONDS_TO_ENCODE = 600_000  # with the model's download
COLOURS, SHAPES, UNSEEN = ("red", "green", "blue"), ("disc", "square"), "blue square"


def drawn(colour, shape, rng):
    picture = Image.new("RGB", (96, 96), "white")
    (left, top), side = rng.integers(4, 36, 2).tolist(), int(rng.integers(30, 56))
    pen = ImageDraw.Draw(picture)
    (pen.ellipse if shape == "disc" else pen.rectangle)(
        (left, top, left + side, top + side), colour
    )
    return picture


@pytest.fixture
def archive(tmp_path):
    folder, rng, rows = tmp_path / "shapes", np.random.default_rng(0), []
    for colour in COLOURS:
        for shape in SHAPES:
            name = f"{colour} {shape}"
            (folder / name).mkdir(parents=True)
            for number in range(6):
                drawn(colour, shape, rng).save(folder / name / f"{number}.png")
            traits = [int(trait in (colour, shape)) for trait in (*COLOURS, *SHAPES)]
            rows.append([name, "unseen" if name == UNSEEN else "seen", *traits])
    write_table(folder / "attributes.csv", [["class", "role", *COLOURS, *SHAPES], *rows])
    (folder / "red disc" / "broken.jpg").write_text("not a photo")
    return shutil.make_archive(folder, "zip", tmp_path, "shapes")


def test_an_uploaded_zip_becomes_meta_classes_with_pictures(own_server, archive, cache_dir):
    server = own_server(env={"BZSL_CACHE_DIR": str(cache_dir)})
    owner = server.visit("/data?data_tab=open").upload(archive).click("Open the files")
    caveat = owner.page.get_by_text("may have met the unseen classes")
    expect(caveat).to_have_count(1, timeout=MILLISECONDS_TO_ENCODE)
    assert "facebook/dinov2-small (revision " in caveat.text_content()
    assert "(1 of 37): red disc/broken.jpg" in owner.settle().unfold("Read 36").text

    owner.go(f"/meta-classes?data={owner.query['data']}&class={UNSEEN}&rows=test")
    photos = owner.page.locator(".bzsl-gallery img")
    expect(photos.first).to_be_visible(timeout=60_000)
    shown = photos.evaluate_all("all => all.map(photo => photo.alt)")
    # Three seen classes are equally near, and their names choose the two members.
    assert {name.split("/")[0] for name in shown} >= {UNSEEN, "blue disc", "green square"}
    explorer = Explorer(load_dataset(archive))
    assert owner.scores == as_shown(explorer.evaluate(Params()))
