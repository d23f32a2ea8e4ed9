"""Drags a slider, and compares what is drawn under the hand with what stays once it has gone.

In mid-drag the viewer paints the charts itself, and afterwards Plotly draws them. So Plotly is the
oracle, both for the pixels and for each word and number with its place.
"""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from benchmarks.driver import place_of_stop, scores, slider

_BLUR_PIXELS = 2  # evens out the hatching and the smoothing of edges
_LEAST_CONTRAST = 35  # of 255. After the blur, a line of two pixels still has more.
_MOST_STRAY_PIXELS = 60
_TEXT_PIXELS = 5

#: Has each canvas keep the texts that it shows, with their centres.
_NOTE_CANVAS_TEXTS = """() => {
    const pen = CanvasRenderingContext2D.prototype;
    if (pen.isNoted) return;
    const { fillText, clearRect } = pen;
    pen.isNoted = true;
    pen.clearRect = function (...box) {
        this.canvas.texts = [];
        clearRect.apply(this, box);
    };
    pen.fillText = function (text, x, y) {
        const side = { left: 1, right: -1 }[this.textAlign] ?? 0;
        this.canvas.texts?.push([text, x + (side * this.measureText(text).width) / 2, y]);
        fillText.call(this, text, x, y);
    };
}"""
_TEXTS = """(chart) => {
    const corner = chart.getBoundingClientRect();
    const drawn = [...chart.querySelectorAll('text:not(:has(> .line)), text > .line')]
        .filter((text) => getComputedStyle(text).visibility === 'visible')
        .filter((text) => !text.closest('.hoverlayer'))
        .map((text) => {
            const { x, y, width, height } = text.getBoundingClientRect();
            const centre = [x + width / 2 - corner.x, y + height / 2 - corner.y];
            return [text.textContent, ...centre, width, height];
        });
    const painted = chart.querySelector('canvas').texts ?? [];
    return [...drawn, ...painted].filter(([text]) => text.trim());
}"""
_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


@dataclass
class Picture:
    pixels: np.ndarray
    texts: list
    is_sketch: bool


class Mouse:
    def __init__(self, page):
        self.mouse = page.mouse

    def press(self, x, y):
        self.mouse.move(x, y)
        self.mouse.down()

    def move(self, x, y):
        self.mouse.move(x, y)

    def lift(self):
        self.mouse.up()


class Finger:
    """Playwright can only tap, so this speaks to Chromium itself."""

    def __init__(self, page):
        self.chromium = page.context.new_cdp_session(page)

    def _touch(self, kind, *points):
        self.chromium.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def press(self, x, y):
        self._touch("touchStart", {"x": x, "y": y})

    def move(self, x, y):
        self._touch("touchMove", {"x": x, "y": y})

    def lift(self):
        self._touch("touchEnd")


def slider_keys(page):
    """A page's own sliders come first, since moving another can replace them."""
    keys = page.locator("[data-slider]").evaluate_all("all => all.map((s) => s.dataset.slider)")
    return sorted(keys, key=lambda key: not key.startswith("play-"))


def pictures(page):
    """Each chart that is not pending, by its place among the page's charts."""
    page.evaluate(_PAINTED)
    found, screen = {}, None
    for place, chart in enumerate(page.locator(".bzsl-chart").all()):
        plot = chart.locator(".bzsl-plot")
        if plot.get_attribute("aria-busy") == "true":
            continue
        screen = screen or Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        x, y, width, height = map(round, plot.bounding_box().values())
        pixels = np.asarray(screen.crop((x, y, x + width, y + height)), float)
        is_sketch = "bzsl-sketched" in plot.get_attribute("class")
        found[place] = Picture(pixels, chart.evaluate(_TEXTS), is_sketch)
    return found


def differences(held, after):
    """What tells two pictures of a chart apart."""
    words, kept = (sorted(text for text, *_ in picture.texts) for picture in (held, after))
    if words != kept:
        return [f"{words} became {kept}"]
    if held.pixels.shape != after.pixels.shape:  # A note has come or gone, and taken some room.
        return []
    found = [
        f"{text!r} has left {x:.0f}, {y:.0f}"
        for text, x, y, *_ in held.texts
        if min(np.hypot(x - u, y - v) for t, u, v, *_ in after.texts if t == text) > _TEXT_PIXELS
    ]
    change = held.pixels - after.pixels
    rows, columns = np.ogrid[: change.shape[0], : change.shape[1]]
    for _, x, y, width, height in after.texts:  # A canvas sets letters a little differently.
        change[(abs(columns - x) < width / 2 + 2) & (abs(rows - y) < height / 2 + 2)] = 0
    change = gaussian_filter(change, (_BLUR_PIXELS, _BLUR_PIXELS, 0))
    if (stray := (np.abs(change).max(axis=2) > _LEAST_CONTRAST).sum()) > _MOST_STRAY_PIXELS:
        found.append(f"{stray} pixels differ")
    return found


def drag_and_compare(page, key, settle, hand=None, charts=True):
    """Drags one slider a third of its length. Returns the pictures under the hand."""
    hand, handle = hand or Mouse(page), slider(page, key)
    page.evaluate(_NOTE_CANVAS_TEXTS)
    handle.scroll_into_view_if_needed()
    here, last = int(handle.input_value()), int(handle.get_attribute("max"))
    there = here + (1 if here <= last / 2 else -1) * max(1, last // 3)
    hand.press(*place_of_stop(page, key, here))
    for position in ((here + there) / 2, there):
        hand.move(*place_of_stop(page, key, position))
    page.locator(f'[data-slider="{key}"][data-ready]').wait_for()

    def words():
        return scores(page), page.locator(".bzsl-marks, .bzsl-prose").all_text_contents()

    said, held = words(), pictures(page) if charts else {}
    hand.lift()
    settle()
    assert (int(handle.input_value()), words()) == (there, said), key
    after = pictures(page) if held else {}
    for place, picture in held.items():
        assert not after[place].is_sketch
        found = differences(picture, after[place])
        assert not found, f"After dragging {key}, in chart {place}: {found}"
    return list(held.values())
