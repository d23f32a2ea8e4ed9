"""The photo or sentence behind a row. A row is a position in the data set's features."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from typing import TypedDict

import streamlit as st

from bzsl_core import InputError
from bzsl_core.data import Examples, clipped
from bzsl_core.support import Ints

# Lengths on the page, in pixels. A photo is sent at twice its length, for sharp screens.
_ALONE, _IN_GALLERY, _HOVER_PIXELS = 220, 88, 96
_CHARACTERS_ALONE, _CHARACTERS_IN_BRIEF = 2000, 200


class Hover(TypedDict):
    """What a chart's tooltip shows for one point."""

    text: str  # plain text, not HTML
    image: str | None  # a data URI


def show_example(examples: Examples, row: int, caption: str = "") -> None:
    """One photo, with its file's name unless there is a caption; or one text."""
    if examples.kind == "photo":
        st.html(_photo(examples, row, _ALONE, caption or examples.text(row)), width="content")
    else:
        st.html(_figure(_sentence(examples.text(row), _CHARACTERS_ALONE), caption))


def show_gallery(
    examples: Examples,
    rows: Sequence[int] | Ints,
    captions: Sequence[str] | None = None,
    most: int = 12,
) -> None:
    """The first `most` of these rows side by side, with their captions, and a count of all."""
    if not len(rows):
        st.caption("No examples.")
        return
    st.html(gallery_html(examples, rows[:most], captions))
    if len(rows) > most:
        st.caption(f"The first {most} of {len(rows):,}.")


def gallery_html(
    examples: Examples, rows: Sequence[int] | Ints, captions: Sequence[str] | None = None
) -> str:
    """A gallery as one piece of HTML, which draws far sooner than an element an example."""
    cards = []
    for place, row in enumerate(map(int, rows)):
        caption = "" if captions is None else captions[place]
        if examples.kind == "photo":
            cards.append(_photo(examples, row, _IN_GALLERY, caption))
        else:
            cards.append(_figure(_sentence(examples.text(row), _CHARACTERS_IN_BRIEF), caption))
    return f'<div class="bzsl-gallery">{"".join(cards)}</div>'


def hover_data(examples: Examples, rows: Iterable[int]) -> list[Hover]:
    """A tooltip for each row."""
    texts = ((row, clipped(examples.text(row), _CHARACTERS_IN_BRIEF)) for row in map(int, rows))
    return [Hover(text=text, image=_data_uri(examples, row, _HOVER_PIXELS)) for row, text in texts]


def _data_uri(examples: Examples, row: int, size: int) -> str | None:
    """A row's thumbnail, or None for a text, or a photo that has gone since it was encoded."""
    try:
        return f"data:image/jpeg;base64,{b64encode(examples.thumbnail(row, size)).decode()}"
    except InputError:
        return None


def _photo(examples: Examples, row: int, side: int, caption: str) -> str:
    """A whole photo in a square of this side, with its name as the tooltip."""
    name, source = examples.text(row), _data_uri(examples, row, 2 * side)
    if source is None:
        content = _sentence(f"{name} can no longer be read.", _CHARACTERS_IN_BRIEF)
    else:
        content = f'<img src="{source}" alt="{escape(name)}" title="{escape(name)}">'
    return _figure(content, caption, f"flex:none;width:{side}px")


def _sentence(text: str, most: int) -> str:
    """A text as a card, exactly as it was written."""
    shown = text if len(text) <= most else f"{text[: most - 1]}…"
    return f'<div dir="auto">{escape(shown)}</div>'


def _figure(content: str, caption: str, style: str = "") -> str:
    """Some HTML above a caption of plain text."""
    below = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
    return f'<figure class="bzsl-example" style="{style}">{content}{below}</figure>'
