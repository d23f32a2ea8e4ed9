"""The dashboard in Streamlit's own test runner, and what its components were given to show."""

import json
from unittest import mock

from bs4 import BeautifulSoup
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from bzsl_app.widgets.live import OFFERED


def script(host, page):
    from unittest import mock

    import streamlit as st

    from bzsl_app import dashboard

    def open_page(pages, position):
        return pages[[*dashboard.PAGES, "learn"].index(page)]

    with mock.patch.object(st, "navigation", open_page):
        dashboard.show(host)


def visit(host, page, **query):
    app = AppTest.from_function(script, args=(host, page), default_timeout=120)
    app.query_params.update(query)
    # Ours are in no package's manifest, and searching for those takes longer than the page.
    with mock.patch.object(BidiComponentManager, "discover_and_register_components"):
        app.run()
    assert not app.exception, (page, query)
    return app


def components(app, name):
    found = (each.proto for each in app.get("bidi_component"))
    return [json.loads(each.json)[0] for each in found if each.component_name == f"bzsl_{name}"]


def scores_of(app):
    """U, S, H and A as they are written, or [] on a page without them."""
    strips = components(app, "scores")
    return json.loads(strips[0]["parts"][0])["texts"] if strips else []


def marks_of(app):
    (strip,) = components(app, "scores")
    return [words for words, _ in json.loads(strip["parts"][0])["marks"]]


def charts_of(app):
    """By name: each chart's description, layout, traces, CSV and provenance."""
    charts = {}
    for chart in components(app, "chart"):
        description, layout, annotations, *traces = chart["parts"]
        charts[chart["name"]] = chart | {
            "description": description,
            "csv": OFFERED[chart["csv"]](None),
            "layout": json.loads(layout) | {"annotations": json.loads(annotations)},
            "traces": list(map(json.loads, traces)),
        }
    return charts


def sliders_in(app):
    """Each slider's value, by name."""
    return {slider["name"]: slider["value"] for slider in components(app, "slider")}


def footer_of(app):
    """The line under the page and the notes behind it, as plain text."""
    bodies = [each.proto.body for each in app.get("html")]
    (footer,) = [body for body in bodies if 'class="bzsl-footer"' in body]
    return BeautifulSoup(footer, "html.parser").get_text(" ")
