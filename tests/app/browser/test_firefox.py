"""A handout and a lesson, dragged in Firefox.

Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi to the system's.
"""

import json
import os
import shutil

import pytest
from websockets.sync.client import connect

import bzsl_app
from benchmarks.driver import running, unused_port
from bzsl_app.lessons import LESSONS
from bzsl_app.viewer.course import course_files
from bzsl_core import Explorer, Params
from bzsl_core.params import PARAMETERS
from tests.app.browser.visitor import as_shown
from tests.samples import toy

pytestmark = pytest.mark.browser

_PLACE_OF_STOP = """(() => {{
    const range = document.querySelector('[data-slider={}] [type=range]');
    const {{ left, width }} = range.previousSibling.getBoundingClientRect();
    const {{ top, height }} = range.getBoundingClientRect();
    return {{ x: left + (width * ({})) / range.max, y: top + 0.7 * height }};
}})()"""
_IS_PAINTED = """[...document.querySelectorAll('.bzsl-sketched ~ canvas')].some((canvas) =>
    canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""
_IS_DRAWN = (
    "document.querySelector('.bzsl-plot .trace') && !document.querySelector('.bzsl-sketched')"
)


class Firefox:
    def __init__(self, socket):
        self.socket, self.faults = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 900}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(120)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def awaited(self, expression):
        """The value of a JavaScript expression, once it is truthy."""
        code = f"""(async () => {{
            while (!({expression})) await new Promise((done) => setTimeout(done, 25));
            return JSON.stringify({expression});
        }})()"""
        target = {"context": self.tab}
        found = self.send("script.evaluate", expression=code, target=target, awaitPromise=True)
        return json.loads(found["result"]["value"])

    def mouse(self, *actions):
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self.send("input.performActions", context=self.tab, actions=[mouse])

    def drag(self, path, key, position, shown):
        """Opens a file and drags a slider. Returns `shown` under the hand, and once let go."""
        self.send("browsingContext.navigate", context=self.tab, url=path.as_uri(), wait="complete")
        self.awaited(_IS_DRAWN)
        start, end = (
            {"type": "pointerMove"} | self.awaited(_PLACE_OF_STOP.format(key, stop))
            for stop in ("range.value", position)
        )
        self.mouse(start, {"type": "pointerDown", "button": 0}, end)
        self.awaited(_IS_PAINTED)
        held = self.awaited(shown)
        self.mouse({"type": "pointerUp", "button": 0})
        self.awaited(_IS_DRAWN)
        return held, self.awaited(shown)


@pytest.fixture
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program and not os.environ.get("BZSL_REQUIRE_BROWSER"):
        pytest.skip("Firefox is not on the path")
    port, profile = unused_port(), tmp_path_factory.mktemp("profile")
    command = [program, "--headless", "--offline", "--profile", profile]
    command += ["--remote-debugging-port", str(port)]
    address = f"ws://127.0.0.1:{port}/session"
    env = os.environ | {"HOME": str(profile)}
    with running(command, port, env=env), connect(address, proxy=None) as socket:
        yield Firefox(socket)


def test_a_handout_and_a_lesson_follow_a_drag(firefox, tmp_path):
    explorer = Explorer(toy())
    handout = bzsl_app.write_handout(explorer, tmp_path / "h.html", sliders="s")
    scores = "[...document.querySelectorAll('.bzsl-score output')].map((s) => s.textContent)"
    expected = as_shown(explorer.validate(Params(s=PARAMETERS["s"].stops[0])))
    assert expected != as_shown(explorer.validate())
    assert firefox.drag(handout, "s", 0, scores) == (expected, expected)

    for name, content in course_files(lessons={"hierarchy": LESSONS["hierarchy"]}).items():
        (tmp_path / name).write_bytes(content)
    answer = "document.querySelector('[data-slot=answer]').textContent"
    held, after = firefox.drag(tmp_path / "hierarchy.html", "kappa1", 9, answer)
    kappa1 = LESSONS["hierarchy"].controls({})[0].stops[9]
    spread = LESSONS["hierarchy"].scene(kappa1=kappa1).facts()["classes"]
    assert f"classes {spread:.1f} from" in held == after
    assert firefox.faults == []
