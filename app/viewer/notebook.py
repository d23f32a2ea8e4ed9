"""The viewer as a widget, with the kernel as its source. notebook.js is the other half."""

import hashlib
from collections.abc import Callable
from html import escape
from typing import Any

import anywidget
import traitlets

from bzsl_core import Explorer, InputError, Params
from bzsl_core.inspection import sliders_of
from bzsl_core.params import moved

from ..figures.chart import Chart
from .assets import FOLDER, script, style, zipped_plotly
from .frames import Content, Question, Source, answer_of, following
from .grid import kind_of, slider_data
from .overview import SLOTS, Overview, class_to_draw, scored_classes, stops_at_hand

_LOOK = {"snaps": False, "play": False}  # of the sliders


class SliderWidget(anywidget.AnyWidget):
    """The sliders, scores and charts of one `Explorer`. See `bzsl_app.widget`."""

    params = traitlets.Instance(Params)
    meta_class = traitlets.CUnicode()

    _esm = script(FOLDER / "notebook.js")
    _css = style("panel.css")
    _plotly = traitlets.Bytes().tag(sync=True)
    _slots = traitlets.Unicode().tag(sync=True)
    _state = traitlets.Dict().tag(sync=True)

    def __init__(self, explorer: Explorer, params: Params, rows: str, meta_class: Any) -> None:
        self._explorer, self._rows = explorer, rows
        self._opening = self._by_hand = params  # the last set from Python, and by a slider
        self._along, self._heard, self._problem = "kappa1", 0, ""
        self._sources: dict[str, Source] = {}
        self.meta_class, self.params = class_to_draw(explorer, rows, meta_class), params
        self._publish()
        slots = SLOTS.format(heading=_class_list(explorer, rows))
        # This opens the connection, so the browser's first message holds the whole state.
        super().__init__(_plotly=zipped_plotly(), _slots=slots)
        self.observe(self._publish, ["params", "meta_class"])
        self.on_msg(self._hear)

    def __repr__(self) -> str:
        """The data and the rows. A notebook stores this, so it leaves out the scripts."""
        return f"<bzsl sliders on the {self._rows} rows of {self._explorer.data.name}>"

    @traitlets.validate("params")
    def _scorable(self, proposal: dict[str, Any]) -> Params:
        """Refuse a setting that the model refuses, so that the last good one stays."""
        params = proposal["value"]
        overview = self._overview(params)
        overview.scores(params)
        if overview.has_meta_class:  # Validation lowers a K that is too large, and this does not.
            self._explorer.meta_class(params, self.meta_class)
        return params

    @traitlets.validate("meta_class")
    def _known(self, proposal: dict[str, Any]) -> str:
        """The class's name as the data spells it."""
        return class_to_draw(self._explorer, self._rows, proposal["value"])

    def _overview(self, opening: Params) -> Overview:
        """What is shown, for moves that start from this setting."""
        return Overview(self._explorer, opening, self._rows, self.meta_class)

    def _hear(self, _: object, message: dict[str, Any], buffers: object) -> None:
        """Answer a question, or take a slider's move or another class."""
        if "question" in message:
            self.send({"id": message["id"], "answer": self._answer(message["question"])})
        elif "meta_class" in message:
            self.meta_class = message["meta_class"]
        else:
            self._move(message["name"], message["value"], message["serial"])

    def _answer(self, given: object) -> dict[str, Any]:
        """Some frames. Only a slider that is held may keep the kernel for long."""
        if (question := Question.read(given, self._sources)) is None:
            return answer_of({})
        answer = question.quick_answer()
        is_done = answer["frames"] or question.urgency != "held"
        return answer if is_done else question.slow_answer()

    def _move(self, name: str, value: float, serial: int) -> None:
        """Take a slider's value, or show why not. Either way the browser hears back."""
        self._along, self._heard, before = name, max(serial, self._heard), self.params
        try:
            self._by_hand = moved(before, name, value)
            self.params = self._by_hand
        except InputError as error:
            self._problem = str(error)
        if self.params == before:
            self._publish()

    def _publish(self, change: object = None) -> None:
        """Send the sliders and the present frames, and stand ready for questions about others."""
        params = self.params
        if params != self._by_hand:
            self._opening = self._by_hand = params
        overview = self._overview(self._opening)
        sliders = [overview.slider(name, params) for name in sliders_of(params)]
        values, stops = {s.key: s.default for s in sliders}, {s.key: s.stops for s in sliders}
        along = self._along if self._along in values else sliders[0].key
        fixed = {name: value for name, value in vars(params).items() if name not in values}
        subject = hashlib.sha256(repr((fixed, self._opening, self.meta_class)).encode()).hexdigest()
        self._sources = {}
        displays: list[dict[str, Any]] = []
        for name, content_at in _contents(overview).items():
            source, content = f"{name} {subject}", content_at(params, along)
            live = following(self._explorer, params, self._rows, content_at, source)
            self._sources[source] = Source(live.parts_at, live.is_quick, stops)
            frame = {"parts": content.parts(), "values": values, "source": source}
            displays.append({"name": name, "kind": kind_of(content)} | frame)
        displays[0]["legend"] = overview.legend
        self._state = {
            "sliders": [slider_data(each, heard=self._heard, **_LOOK) for each in sliders],
            "displays": displays,
            "meta_class": self.meta_class,
            "problem": self._problem,
        }
        self._problem = ""


def _contents(overview: Overview) -> dict[str, Callable[[Params, str], Content]]:
    """Each display's content, as a function of the setting and the slider being moved."""
    explorer, rows = overview.explorer, overview.rows

    def curve(params: Params, along: str) -> Chart:
        return overview.curve(params, along, stops_at_hand(explorer, params, along, rows))

    contents: dict[str, Callable[[Params, str], Content]] = {
        "scores": lambda params, _: overview.scores(params),
        "curves": curve,
        "confusion": lambda params, _: overview.confusion(params),
        "provenance": lambda params, _: overview.provenance(params),
        "curves-provenance": overview.provenance,
    }
    if overview.has_meta_class:
        contents["meta-class"] = lambda params, _: overview.meta_class(params)
    return contents


def _class_list(explorer: Explorer, rows: str) -> str:
    """As HTML, a list to choose a class from."""
    labels = scored_classes(explorer, rows)
    labels |= {n: f"{n} (no {rows} rows)" for n in explorer.data.class_names if n not in labels}
    options = (f'<option value="{escape(n)}">{escape(text)}</option>' for n, text in labels.items())
    return f"<label><b>The meta-class of</b> <select>{''.join(options)}</select></label>"
