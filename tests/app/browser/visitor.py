"""A person at the dashboard."""

import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urljoin, urlsplit

from benchmarks.driver import RunCounter, place_of, scores, settle, slider
from bzsl_core.metrics import by_letter

_NOTHING_SLIDES = (
    "[...document.querySelectorAll('details')].every((d) => !d.getAnimations().length)"
)
#: After each move, a page asks for every stop of every slider, which is most of a test's work.
_LEAVE_IDLE_SLIDERS_EMPTY = """{
    const { fetch } = window;
    window.fetch = (address, ...rest) =>
        `${address}`.includes("%22idle%22") ? new Promise(() => {}) : fetch(address, ...rest);
}"""


def as_shown(result):
    return [f"{score:.1f}" for score in by_letter(result).values()]


class Visitor:
    """Without `fills_idle`, only a slider that is pointed at or held gets its bars and star."""

    def __init__(self, page, server, fills_idle=False):
        self.page, self.server, self.faults = page, server, []
        self.runs = RunCounter(page)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", self._check_request)
        if not fills_idle:
            page.add_init_script(_LEAVE_IDLE_SLIDERS_EMPTY)

    def _check_request(self, request):
        if not request.url.startswith((self.server, "blob:", "data:")):
            self.faults.append(f"asked for {request.url}")

    def settle(self):
        settle(self.page, self.runs)
        self.faults += self.page.get_by_test_id("stException").all_inner_texts()
        return self

    @contextmanager
    def awaiting_run(self):
        """Goes around an action that the page reports only after a delay, and then settles."""
        begun, deadline = self.runs.begun, time.monotonic() + 60
        yield
        while self.runs.begun == begun:
            assert time.monotonic() < deadline, "The action caused no run."
            self.page.wait_for_timeout(25)
        self.settle()

    def go(self, path):
        self.page.goto(urljoin(self.server, path))
        return self.settle()

    def reload(self):
        self.page.reload()
        return self.settle()

    def back(self):
        self.page.go_back()
        return self.settle()

    def _open_list(self, label):
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.settle()  # A list closes again if the page is still scrolling.
        box.click()

    def choose(self, label, option):
        """In a select box."""
        self._open_list(label)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def options(self, label):
        """Those of a select box."""
        self._open_list(label)
        self.page.get_by_role("option").first.wait_for()
        found = self.page.get_by_role("option").all_inner_texts()
        self.page.keyboard.press("Escape")
        return found

    def type(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(text))
        field.blur()
        return self.settle()

    def tick(self, label):
        self.page.get_by_test_id("stCheckbox").filter(has_text=label).locator("label").click()
        return self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def unfold(self, title):
        """Opens a fold, and waits until its contents have stopped sliding into place."""
        self.page.locator("summary").filter(has_text=title).click()
        self.page.wait_for_function(_NOTHING_SLIDES)
        return self.settle()

    def open_page(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        return self.settle()

    def press(self, name, key="ArrowRight"):
        slider(self.page, name).press(key)
        return self.settle()

    def upload(self, *paths):
        with self.awaiting_run():
            self.page.locator("input[type=file]").set_input_files(paths)
        return self

    def download(self, name, chart=0):
        """By the first button of this name, which may be in a chart's closed menu."""
        menu = self.page.locator(".bzsl-downloads").filter(has_text=name)
        if menu.count():
            menu.nth(chart).locator("summary").click()
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return Path(started.value.path())

    def click_point(self, x, y, chart=None):
        chart = chart or self.chart
        chart.scroll_into_view_if_needed()
        box, at = chart.bounding_box(), place_of(chart, x, y)
        self.page.mouse.move(box["x"] + at["x"], box["y"] + at["y"], steps=3)
        self.page.wait_for_timeout(150)  # Plotly finds the point under the mouse on a timer.
        self.page.mouse.click(box["x"] + at["x"], box["y"] + at["y"])
        return self.settle()

    @property
    def pixels_to_scroll(self):
        main = self.page.get_by_test_id("stMain")
        return main.evaluate("main => main.scrollHeight - main.clientHeight")

    @property
    def chart(self):
        return self.page.locator(".bzsl-plot").first

    @property
    def drawn(self):
        return self.chart.evaluate(
            "plot => [...plot.querySelectorAll('.trace path')].map(p => p.outerHTML).join()"
        )

    @property
    def scores(self):
        return scores(self.page)

    @property
    def unseen_classes(self):
        """Those in the form on the Data page."""
        lines = self.page.get_by_test_id("stMultiSelect").inner_text().splitlines()
        return list(filter(None, lines[1:]))

    @property
    def errors(self):
        return self.page.get_by_test_id("stAlertContentError").all_inner_texts()

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def path(self):
        return urlsplit(self.page.url).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))
