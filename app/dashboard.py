"""One run of the dashboard: read the URL, draw the sidebar and a page, and write the URL."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.resources import files
from types import ModuleType
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bzsl_core import Dataset, InputError
from bzsl_core.params import GROUPS

from .hosting.host import Host
from .hosting.scheduler import SCHEDULER
from .hosting.server import Site, visitor_of
from .state.session import Session
from .state.view import View
from .widgets import loading, sidebar
from .widgets.controls import Pages, current_session, watch_tab
from .widgets.live import live_run
from .widgets.routes import ROUTES
from .widgets.text import message_of, show_error

if TYPE_CHECKING:
    from .assignments import Assignment

#: The title of each page that rests on the open data, by path. The first is also the site's root.
PAGES = {
    "explore": "Explore",
    "confusion": "Confusion",
    "meta-classes": "Meta-classes",
    "tune": "Tune",
    "correction": "Prior correction",
    "compare": "Compare",
    "classify": "Classify",
    "data": "Data",
}
_STYLE = f"<style>{(files(__package__) / 'widgets' / 'style.css').read_text('utf-8')}</style>"
# Threads that import a package by way of different modules can be handed it half made.
_importing = threading.Lock()


def show(host: Host) -> None:
    """Draw the page that the address names, for the visitor whose run this is."""
    with SCHEDULER.run(), _showing_errors():
        _draw(host)


def assignment_site(assignment: "Assignment") -> Site:
    """A site with the assignment as its only page, whatever the address."""

    def draw(host: Host) -> None:
        with SCHEDULER.run(), _showing_errors(), live_run(session := _begin(host)):
            page_module("assignment").show(session, assignment)

    return Site(draw, SITE.root_page, ROUTES)


@contextmanager
def _showing_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show_error(message_of(error))
    except MemoryError:
        show_error("Out of memory. Keep fewer PCA dimensions, or a sample on the Data page.")


def _begin(host: Host) -> Session:
    """Set up the page, and return the browser tab's session."""
    st.set_page_config(page_title="bzsl", page_icon="🐋", layout="wide", initial_sidebar_state=325)
    st.html(_STYLE)
    watch_tab()
    if "session" not in st.session_state:
        st.session_state["session"] = Session(host, visitor_of(st.context.cookies), _lesson_data)
    return current_session()


def _draw(host: Host) -> None:
    """One run, which goes before any filling of stops and any warming of tables."""
    session = _begin(host)
    session.follow(st.query_params.to_dict())
    if not st.query_params:
        # A change of page has emptied the query. Put back before the browser learns the page's
        # path, it makes one entry in the history with it. Put back after, it makes a second.
        st.query_params.from_dict(session.address())
    titles = PAGES | {"learn": "Learn"}
    # The pages only route. A widget drawn inside one would be a new widget on every other page,
    # and the sidebar would remount and could drop a move.
    pages = session.state(Pages)
    pages.update(
        {path: st.Page(lambda: None, title=titles[path], url_path=path) for path in titles}
    )
    chosen = st.navigation(list(pages.values()), position="top")
    path = next(path for path, title in titles.items() if title == chosen.title)
    # It keeps its place when empty, so that a message does not remount the charts below it.
    messages = st.container()
    with messages:
        loading.show_loading(session)
    with live_run(session), _showing_errors():
        if path in PAGES:
            _with_sidebar(session, path, messages)
        else:
            page_module(path).show(session)
    if (query := session.address()) != st.query_params.to_dict():
        st.query_params.from_dict(query)
    with messages:
        while session.problems:
            show_error(session.problems.pop(0))


def _with_sidebar(session: Session, path: str, messages: DeltaGenerator) -> None:
    """Draw a page that rests on the open data, once the questions before it are answered."""
    sidebar.choose_data(session)
    if loading.asks_for_uploads(session):
        return
    with messages:
        loading.offer_displaced(session)
        has_failed = loading.fails_to_load(session)
    if has_failed:
        if path == "data":
            page_module(path).show_without_data(session)
        return
    view = View.of(session)
    page = page_module(path)
    groups = page.sidebar_groups(session) if hasattr(page, "sidebar_groups") else GROUPS
    sidebar.choose_setting(view, () if path == "data" else groups)
    if path == "data" or not loading.offers_sample(view):
        page.show(view)


def page_module(path: str) -> ModuleType:
    """A page's module. It is imported at the first visit, so that the server starts sooner."""
    with _importing:
        return import_module(f".views.{path.replace('-', '_')}", __package__)


def _lesson_data(spec: str) -> Dataset:
    """The data of a lesson, whose modules likewise wait until a link needs them."""
    with _importing:
        from .lessons import lesson_data

    return lesson_data(spec)


SITE = Site(show, root_page=next(iter(PAGES)), routes=ROUTES)
