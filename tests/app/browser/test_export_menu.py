"""What only a browser can show of the exports."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/140.0"
_TEXTS_OUTSIDE = """(svg) => {
    const { right, bottom, left, top } = svg.getBoundingClientRect();
    return [...svg.querySelectorAll('text')].filter((text) => {
        const box = text.getBoundingClientRect();
        return box.left < left || box.top < top || box.right > right || box.bottom > bottom;
    }).map((text) => text.textContent);
}"""


def test_a_visitor_on_windows_is_given_a_command_for_powershell(visit):
    visitor = visit(
        "/confusion?data=digits&alpha=1&target_prior=1,2,1,1,1,1,1,1,1,1", user_agent=WINDOWS
    )
    visitor.click("Export").click("Command line", "tab")
    code = visitor.page.get_by_test_id("stPopoverBody").locator("pre code").locator("visible=true")
    expect(code).to_contain_text(" '--target-prior=1,2,1,1,1,1,1,1,1,1'")


def test_a_saved_chart_has_its_legend_and_all_of_its_provenance(visit):
    visitor = visit("/confusion?data=intents&alpha=1&prototype_weight=0.5&normalize=zscore")
    assert visitor.download("CSV").read_bytes().startswith(b"\xef\xbb\xbftrue group,")
    svg = visitor.download("SVG", chart=1).read_text("utf-8")
    words = " ".join(ElementTree.fromstring(svg).itertext())
    for phrase in ("Into seen", "Not strictly zero-shot", "Scored on validation rows"):
        assert phrase in words
    visitor.page.goto("about:blank")
    visitor.page.set_content(svg)
    assert visitor.page.locator("svg").first.evaluate(_TEXTS_OUTSIDE) == []
