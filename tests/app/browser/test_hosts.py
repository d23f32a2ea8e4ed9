"""The viewer outside the dashboard: in a handout, in the course, and in JupyterLab."""

import re
from base64 import b64encode
from dataclasses import replace
from functools import partial
from mimetypes import guess_type
from pathlib import Path

import nbformat
import pytest

import bzsl_app
from benchmarks.driver import await_charts, jupyter_lab, run_notebook, scores, slider, type_value
from bzsl_app.lessons import LESSONS
from bzsl_app.viewer.course import course_files
from bzsl_core import Explorer, Params
from tests.app.browser.pictures import drag_and_compare, slider_keys
from tests.app.browser.visitor import as_shown

pytestmark = pytest.mark.browser

MARKUP = "</script><b>x"
_MANUAL = (Path(__file__).parents[3] / "docs" / "viewer.md").read_text("utf-8")
OBSERVING = re.search(r"```python\n(import ipywidgets.*?)```", _MANUAL, re.DOTALL)[1]
_CELLS = [
    f"""import bzsl_app
from dataclasses import replace
from bzsl_core import Explorer, load_dataset
data = load_dataset("digits")
data = replace(data, attributes=data.attributes.rename(index={{"3": {MARKUP!r}}}))
explorer = Explorer(data)
sliders = bzsl_app.widget(explorer)
# The first reply is lost, as when the kernel is interrupted.
sliders.send = lambda *reply: vars(sliders).pop("send")
sliders""",
    OBSERVING,
]
_RENDER_EARLY = """async ([script, late]) => {
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const state = { _state: {} };
    const model = { get: (name) => state[name], on() {}, send() {} };
    const rendering = (await import(address)).default.render({ model, el: document.body });
    const _plotly = Uint8Array.from(atob(late._plotly), (letter) => letter.charCodeAt(0));
    Object.assign(state, late, { _plotly });
    await rendering;
}"""
_EXECUTE = """async (code) => {
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    return (await kernel.requestExecute({ code }).done).content.status;
}"""


@pytest.fixture(scope="module")
def explorer(built_in):
    data = built_in("digits")
    return Explorer(replace(data, attributes=data.attributes.rename(index={"3": MARKUP})))


@pytest.fixture
def offline(browser):
    """A page with the network off, on which any error or request for an address is a fault."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page, faults = context.new_page(), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
    yield page
    context.close()
    assert faults == []


def dragged(page, explorer, params, names):
    """Drags each slider, checks the scores against the core's, and returns the setting reached."""
    for name in names:
        stops = explorer.stops(params, name, "validation")
        assert len(drag_and_compare(page, name, partial(await_charts, page))) == 3
        params = params.replace(**{name: stops[int(slider(page, name).input_value())]})
        assert scores(page) == as_shown(explorer.validate(params))
    return params


def test_a_handout_works_from_disk_with_the_network_off(offline, explorer, tmp_path):
    names = ["s", "n_neighbors"]
    offline.goto(
        bzsl_app.write_handout(
            explorer, tmp_path / "h.html", sliders=names, meta_class=MARKUP
        ).as_uri()
    )
    await_charts(offline)
    assert slider_keys(offline) == names
    assert scores(offline) == as_shown(explorer.validate(Params()))
    params = dragged(offline, explorer, Params(), names)
    type_value(offline, "s", "0.11")
    assert scores(offline) == as_shown(explorer.validate(params.replace(s=0.1)))
    assert offline.locator(".bzsl-picture > b").inner_text() == f"The meta-class of {MARKUP}"
    assert any(MARKUP in label for label in offline.locator(".annotation").all_text_contents())
    offline.locator(".bzsl-downloads summary").first.click()
    with offline.expect_download() as started:
        offline.get_by_role("button", name="SVG").first.click()
    assert "chosen by hand on validation" in re.sub("<.*?>", " ", started.value.path().read_text())


def test_the_course_works_from_disk_with_the_network_off(offline, tmp_path):
    lessons = {name: LESSONS[name] for name in ("zero-shot", "generalized")}
    for name, content in course_files(lessons=lessons).items():
        (tmp_path / name).write_bytes(content)
    page, settle = offline, partial(await_charts, offline)
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_role("link", name="Zero-shot learning").click()
    settle()
    page.get_by_text("What happened, and why?").click()
    page.get_by_text("The formula").click()
    assert "humpback whale and killer whale" in page.inner_text("[data-slot=answer]")
    assert page.locator("math[display=block]").bounding_box()["height"] > 10
    page.get_by_role("radio", name="As a cat").click()
    assert "killer whale" not in page.inner_text("[data-slot=answer]")

    page.get_by_role("link", name="Generalized").click()
    page.get_by_role("radio", name="All classes").click()
    settle()
    drag_and_compare(page, "beta", settle)
    scene = LESSONS["generalized"].scene(search="all", beta=float(page.input_value("[type=text]")))
    assert page.get_attribute(".bzsl-plot", "aria-label") == scene.chart().description


def test_a_lesson_draws_and_exports_in_a_course_sites_sandbox(browser):
    files = course_files(lessons={"zero-shot": LESSONS["zero-shot"]})
    files["site.html"] = '<iframe sandbox=allow-scripts src="zero-shot.html" width=900 height=700>'
    with browser.new_page() as page:
        page.route("**/*", lambda route: route.fulfill(**served(files, route.request.url)))
        page.goto("http://127.0.0.1/site.html")
        lesson = page.frame_locator("iframe")
        lesson.locator(".bzsl-plot .trace").wait_for()
        lesson.locator(".bzsl-downloads summary").click()
        lesson.get_by_role("button", name="PNG").click()
        picture = lesson.get_by_role("dialog").get_by_role("img")
        assert picture.evaluate("async (image) => (await image.decode(), image.naturalWidth)") > 900


def served(files, address):
    name = address.rpartition("/")[2]
    return {"body": files[name], "content_type": guess_type(name)[0]}


def test_the_widget_waits_for_a_state_that_comes_after_its_view(offline, explorer):
    widget = bzsl_app.widget(explorer)
    state = widget.get_state() | {"_plotly": b64encode(widget._plotly).decode()}
    offline.evaluate(_RENDER_EARLY, [state.pop("_esm"), state])
    await_charts(offline)
    assert scores(offline) == as_shown(explorer.validate())


def test_the_widget_follows_a_drag_in_jupyterlab(browser, explorer, tmp_path):
    cells = list(map(nbformat.v4.new_code_cell, _CELLS))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "n.ipynb")
    window = {"width": 1280, "height": 1200}
    with jupyter_lab(tmp_path / "n.ipynb") as address, browser.new_page(viewport=window) as page:
        faults = []
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        run_notebook(page, address)
        params = dragged(page, explorer, Params(), ["kappa1", "n_neighbors"])
        page.get_by_text(f"H = {explorer.validate(params).harmonic:.1f}", exact=True).wait_for()
        known = f"from bzsl_core import Params; assert vars(sliders.params) == {vars(params)}"
        assert page.evaluate(_EXECUTE, known) == "ok"

        assert page.evaluate(_EXECUTE, "sliders.params = Params(s=0.1)") == "ok"
        page.locator("[data-slider=s] [aria-valuetext^='0.1']").wait_for()
        slider(page, "s").press("ArrowUp")
        await_charts(page)
        assert scores(page) == as_shown(explorer.validate(Params(s=0.2)))

        assert page.locator(".bzsl-picture option").filter(has_text=MARKUP).count() == 1
        page.locator(".bzsl-picture select").select_option("6")
        page.locator(".bzsl-plot[aria-label^='The meta-class of 6']").wait_for()
        assert faults == []
