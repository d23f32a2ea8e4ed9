"""What the Export menu holds must give what the page shows."""

import pytest
from playwright.sync_api import expect

from bzsl_core import Explorer, Params
from tests.app.browser.visitor import as_shown

pytestmark = pytest.mark.browser

SETTING = "data=digits&kappa0=1&kappa1=10&m_ratio=50&s=3&n_neighbors=2"
WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/140.0"


def exported(visitor, tab, holding):
    visitor.click(tab, "tab")
    code = visitor.page.get_by_test_id("stPopoverBody").locator("pre code").locator("visible=true")
    expect(code).to_contain_text(holding, timeout=60_000)
    return code.text_content()


def test_the_python_makes_the_page_s_own_call_and_the_latex_has_intervals(visit, built_in):
    visitor = visit(f"/correction?{SETTING}&alpha=1&rows=validation&correction=terms")
    code = exported(visitor.click("Export"), "Python", "correction(params, rows='validation')")
    names = {}
    exec(code, names)
    assert as_shown(names["result"]) == visitor.scores
    assert as_shown(names["correction"].at(1, 0).result) == visitor.scores

    predictions = Explorer(built_in("digits")).predictions(Params(alpha=1), "validation")
    cell = r"{} {{\scriptsize [{:.1f}, {:.1f}]}}"
    latex = exported(visitor, "LaTeX", r"$\kappa_0$ = 1")
    assert cell.format(visitor.scores[2], *predictions.intervals()["H"]) in latex


def test_changed_data_options_reach_the_caption_and_a_windows_command_line(visit):
    options = 'unseen=["3","8"]&sample=0.5&normalize=zscore&target_prior=1,2,1,1,1,1,1,1,1,1'
    visitor = visit(f"/correction?{SETTING}&{options}&correction=priors", user_agent=WINDOWS)
    caption = exported(visitor.click("Export"), "LaTeX", "unseen classes chosen: 3, 8")
    assert r"50\% sample" in caption
    assert "z-scored" in caption
    line = exported(visitor, "Command line", "--sample=0.5")
    assert " '--target-prior=1,2,1,1,1,1,1,1,1,1'" in line
