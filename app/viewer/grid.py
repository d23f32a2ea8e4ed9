"""Every frame on a grid of sliders' stops, in one HTML file. page.js is the other half.

The frames are held in the page, zipped, and the page's policy forbids it any request.
"""

import gzip
import hashlib
import itertools
import math
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

import orjson

from bzsl_core import InputError
from bzsl_core.support import Progress

from ..figures.chart import Chart
from ..figures.scores import Scores
from ..lessons.controls import Slider
from .assets import FOLDER, script, style, zipped_plotly
from .frames import Content, PartList, Values

# Scripts are allowed by a nonce, since in a sandboxed frame some browsers match no file to 'self'.
_POLICY = (
    "default-src 'none'; script-src 'nonce-{}' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:"
)


def kind_of(content: Content) -> str:
    """Which of the viewer's displays shows this."""
    return {Chart: "chart", Scores: "scores"}.get(type(content), "prose")


def slider_data(slider: Slider, **more: Any) -> dict[str, Any]:
    """A slider as the viewer takes it, at its default."""
    look = {"key": slider.key, "label": slider.label, "play": slider.play, "snaps": True}
    position = {"name": slider.key, "stops": list(slider.stops), "value": slider.default}
    return look | position | {"heard": 0} | more


def grid_size(sliders: Iterable[Slider]) -> int:
    """The number of combinations of the sliders' stops."""
    return math.prod(len(slider.stops) for slider in sliders)


def tabulate(
    sliders: Sequence[Slider],
    contents_at: Callable[[Values], Mapping[str, Sequence[Content]]],
    held: PartList,
    progress: Progress,
) -> list[dict[str, Any]]:
    """Each display with its frames at every combination of stops, the last slider fastest.

    `contents_at` gives, by each display's name, one content, or one for each slider where it
    matters which is being moved. A setting that it refuses has no frames. The parts go to `held`.
    """
    names, total = [slider.key for slider in sliders], grid_size(sliders)
    opening = contents_at({slider.key: slider.default for slider in sliders})
    frames: dict[str, list[list[Any]]] = {name: [[] for _ in opening[name]] for name in opening}
    for done, stops in enumerate(itertools.product(*(slider.stops for slider in sliders)), 1):
        try:
            contents = contents_at(dict(zip(names, stops, strict=True)))
        except InputError:
            contents = {}
        for name, lists in frames.items():
            for place, found in enumerate(lists):
                found.append(held.add(contents[name][place].parts()) if contents else None)
        progress(done / total)
    return [
        {"name": name, "kind": kind_of(first), "frames": frames[name]}
        for name, (first, *_) in opening.items()
    ]


def static_page(title: str, body: str, data: Mapping[str, Any] | None, plotly: str = "") -> bytes:
    """A whole page. `body` has the slots that `data` fills; without data it is only to be read.

    `plotly` names a script beside the page. Without it, the page holds Plotly itself.
    """
    frames = gzip.compress(orjson.dumps(data), compresslevel=6, mtime=0)
    nonce = hashlib.sha256(frames + body.encode(errors="replace")).hexdigest()[:32]
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY.format(nonce)}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta name="generator" content="bzsl handout, version 1">',
        f'<title>{escape(title)}</title><link rel="icon" href="data:,">',
        f"<style>{style('panel.css', 'page.css')}</style>",
        f"<body>{body}",
    ]
    if data is not None:
        lines += [
            "<noscript>The sliders and the figures need JavaScript.</noscript>",
            _packed("frames", frames),
            f'<script nonce="{nonce}" src="{plotly}" defer></script>'
            if plotly
            else _packed("plotly", zipped_plotly()),
            f'<script nonce="{nonce}" type="module">{script(FOLDER / "page.js")}</script>',
        ]
    return "\n".join([*lines, "</body></html>\n"]).encode(errors="backslashreplace")


def _packed(name: str, content: bytes) -> str:
    """An element that holds some bytes for page.js."""
    return f'<script id="{name}" type="text/plain">{b64encode(content).decode()}</script>'
