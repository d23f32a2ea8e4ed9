import os

import pytest

from benchmarks.driver import chromium, chromium_path, dashboard
from tests.app.browser.visitor import Visitor


@pytest.fixture(scope="session")
def browser():
    if not chromium_path() and not os.environ.get("BZSL_REQUIRE_BROWSER"):
        pytest.skip("Chromium is not on the path; install it, or set CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    own = {"BZSL_CACHE_DIR": str(tmp_path_factory.mktemp("cache")), "BZSL_MIRROR": "unreachable://"}
    with dashboard(env=os.environ | own) as (url, _):
        yield url


@pytest.fixture
def visit(browser, server):
    """Opens a path in a new browser context, and afterwards checks that nothing went wrong."""
    visitors = []

    def open_path(path="", **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        visitors.append(Visitor(context.new_page(), server))
        return visitors[-1].go(path)

    yield open_path
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
