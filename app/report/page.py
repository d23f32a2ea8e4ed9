"""One HTML page that holds a whole report, and asks for no other file."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from bzsl_core.evaluation import Provenance

from ..export.tables import for_reading
from .exhibit import Exhibit

GENERATOR = '<meta name="generator" content="bzsl report, version 1">'


def page_of(
    name: str, provenance: Provenance, notices: Iterable[str], exhibits: Sequence[Exhibit]
) -> str:
    """The page for the data set of this name."""
    title = escape(f"Zero-shot learning on {name}")
    style = (files(__package__) / "page.css").read_text("utf-8")
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{GENERATOR}<title>{title}</title><style>{style}</style>",
        f"<header><h1>{title}</h1>{_marks(provenance)}<p>{escape(str(provenance))}</p>",
        *(f'<p class="notice">{escape(notice)}</p>' for notice in notices),
        "</header>",
        *map(_section, exhibits),
        "</html>\n",
    ]
    return "\n".join(lines)


def _marks(provenance: Provenance) -> str:
    """A badge for each warning."""
    return "".join(f"<mark>{escape(mark)}</mark>" for mark in provenance.marks)


def _section(exhibit: Exhibit) -> str:
    """A figure or table, and beside it its caption, its files' names and its provenance."""
    if exhibit.images:
        source = f"data:image/svg+xml;base64,{b64encode(exhibit.images['svg']).decode()}"
        shown = f'<img src="{source}" alt="{escape(exhibit.title)}">'
    else:
        shown = _table(exhibit)
    return (
        f"<figure><div>{shown}</div><figcaption><h2>{escape(exhibit.title)}</h2>"
        f"{_marks(exhibit.provenance)}<p>{escape(exhibit.caption)}</p>"
        f"<p><code>{escape(', '.join(exhibit.files()))}</code></p>"
        f"<details><summary>Provenance</summary>{escape(str(exhibit.provenance))}</details>"
        "</figcaption></figure>"
    )


def _table(exhibit: Exhibit) -> str:
    """An exhibit's table, with each interval under its value."""
    columns, rows = for_reading(exhibit.table)
    head = "".join(f"<th>{escape(str(column))}</th>" for column in columns)
    body = [
        "".join(f"<td>{escape(value)}<small>{escape(ends)}</small></td>" for value, ends in row)
        for row in rows
    ]
    return f"<table><thead><tr>{head}</thead><tbody><tr>{'<tr>'.join(body)}</tbody></table>"
