"""The page that opens: what this is, and the curves, some answers and a meta-class together."""

import math
from collections.abc import Iterable
from dataclasses import replace
from html import escape

import numpy as np
import streamlit as st

from bzsl_core import Dataset, InputError, Params
from bzsl_core.data import clipped, positions, readable
from bzsl_core.encoders import Encoder, has_extra
from bzsl_core.families import class_scores, family_of, is_transductive
from bzsl_core.inspection import Curve, locate, sliders_of
from bzsl_core.metrics import Result
from bzsl_core.params import PARAMETERS
from bzsl_core.support import Floats

from ..figures.chart import SEEN, UNSEEN, Chart
from ..figures.confusion import outcomes_chart
from ..figures.curves import all_curves_chart, curve_chart
from ..state.link import Setting
from ..state.sources import uploads_of
from ..state.view import View
from ..viewer.frames import Prose
from ..viewer.overview import stops_at_hand
from ..widgets import controls
from ..widgets.chart import show_chart, show_live_table
from ..widgets.class_picture import NO_META_CLASSES, choose_class, open_class, show_meta_class
from ..widgets.export_menu import ask, mention, provenance_of
from ..widgets.live import live_params
from ..widgets.progress import working
from ..widgets.scores import FOOTER_PIXELS, has_rows, show_model_notes, show_scores
from ..widgets.slider import setting_slider
from ..widgets.text import literal, message_of, show_error

_TABS = {"overview": "Overview", "one": "Along one slider", "all": "All sliders"}
_WHALE = "blue whale"
_LONGEST_NAME = 24
_SENTENCES = 5
_LONGEST_SENTENCE = 200
_OUTCOMES_HEIGHT = 140
_FOR_OUTCOMES = _OUTCOMES_HEIGHT + 30  # pixels, with their buttons
_BUTTON_PIXELS = 46
_UNKNOWN = Result(math.nan, math.nan, math.nan, math.nan)


def show(view: View) -> None:
    """Draw the page."""
    _show_welcome(view)
    show_scores(view)
    if not has_rows(view):
        return
    tab, area = controls.tabs("curves", _TABS)
    with area:
        if tab == "overview":
            _overview(view)
        else:
            names = [_choose_slider(view)] if tab == "one" else sliders_of(view.params)
            _show_curves(view, names, FOOTER_PIXELS)
    show_model_notes(view)


def _overview(view: View) -> None:
    """The three views, with the slider last moved at hand: on a phone the sidebar is folded."""
    along = _followed_slider(view)
    has_texts = view.data.examples is not None and view.data.examples.kind == "text"
    left, right = (side.container(gap="xsmall") for side in st.columns([11, 10], gap="medium"))
    with right, st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Meta-class of**", width="content")
        name = choose_class(view, "Class", label_visibility="collapsed")
    with left:
        if has_texts:
            _show_sentences(view, name)
            _offer_own_sentence(view)
        plot = st.container()
        with st.container(key="at-hand"):
            setting_slider(view, along, play=True)
        with plot:
            beneath = FOOTER_PIXELS + (0 if has_texts else _FOR_OUTCOMES)
            _show_curves(view, [along], beneath, height=200)
        if not has_texts:
            _outcomes(view)
    with right:
        _meta_class(view, name)


def _outcomes(view: View) -> None:
    def chart_at(params: Params, along: str) -> Chart:
        confusion = view.explorer.confusion(params, view.rows)
        return outcomes_chart(confusion, height=_OUTCOMES_HEIGHT)

    mention(view, "confusion", figure="confusion")
    live = live_params(view, chart_at, also=_OUTCOMES_HEIGHT, is_kept=True)
    show_chart("outcomes", live, view.provenance())


def _meta_class(view: View, name: str) -> None:
    """One class's meta-class. A click on an example has it explained on Meta-classes."""
    if family_of(view.params).is_baseline:
        st.info(NO_META_CLASSES)
        return
    mention(view, "meta_class", name, figure="contours")
    if st.session_state.pop("example-was-clicked", False):
        controls.go_to("meta-classes")

    def explain(row: int) -> None:
        """A callback cannot change the page, so the run that follows it does."""
        open_class(view.session, name, row)
        st.session_state["example-was-clicked"] = True

    show_meta_class(view, name, explain, fill=FOOTER_PIXELS, compact=True)


# Real sentences, and the model's answers


def _show_sentences(view: View, name: str) -> None:
    """A few of one class's scored texts. They are evenly spaced, not chosen for their answers."""
    explorer, rows = view.explorer, view.rows
    fold, target = locate(explorer.task(rows), name)
    data = explorer.task(rows).folds[fold].data
    own = np.flatnonzero(data.test_labels == target)
    if data.examples is None or not len(own):
        st.caption(f"{literal(name)} has no {rows} rows.")
        return
    shown = own[np.unique(np.linspace(0, len(own) - 1, _SENTENCES).astype(int))]
    texts = [clipped(data.examples.text(row), _LONGEST_SENTENCE) for row in data.test_rows[shown]]
    role = "a seen class" if data.seen[target] else "a class never trained on"

    def table_at(params: Params, along: str) -> Prose:
        answers = explorer.predictions(params, rows).folds[fold].predicted
        count = f"{_short_name(name)}: {np.sum(answers[own] == target):,} of {len(own):,} right"
        lines = (
            _cell(text) + _answer(data, answer, "✓ " if answer == target else "✗ ")
            for text, answer in zip(texts, answers[shown], strict=True)
        )
        return _table([f"Real sentences of {role}", count], lines)

    show_live_table("sentences", live_params(view, table_at, also=name, is_kept=True))


def _table(headings: list[str], lines: Iterable[str]) -> Prose:
    """Plain headings, over lines of cells."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return Prose(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")


def _cell(text: str, color: str = "inherit") -> str:
    """One cell as HTML. A text that is too long for its line can be read in its tooltip."""
    return f'<td dir="auto" title="{escape(text)}" style="color:{color}">{escape(text)}</td>'


def _answer(data: Dataset, position: int, verdict: str = "") -> str:
    """The cell of a class that the model answers with, and its group in words and in colour."""
    group, color = ("seen", SEEN) if data.seen[position] else ("unseen", UNSEEN)
    return _cell(f"{verdict}{_short_name(data.class_names[position])} ({group})", color)


def _offer_own_sentence(view: View) -> None:
    """A box for the visitor's own sentence, which may be of any class of the data set."""
    record, session = view.data.encoder, view.session
    if record is None or record.kind != "text":
        return
    box, result = st.columns([58, 42], gap="xsmall", vertical_alignment="center")
    text = box.text_input(
        "Your own sentence",
        key="own-sentence",
        placeholder="Try a sentence of your own" if has_extra() else "Needs the encode extra",
        disabled=not has_extra(),
        label_visibility="collapsed",
    )
    if not text.strip():
        return
    is_local = session.host.is_local
    confined = not is_local and bool(uploads_of(session.link))
    with result, st.spinner("Loading the encoder…"):
        try:
            features = Encoder.from_record(record, is_local, confined).encode_texts([text]).features
        except InputError as error:
            show_error(message_of(error))
            return
    with result:
        _show_own_answer(view, text, features)


def _show_own_answer(view: View, text: str, features: Floats) -> None:
    """The class of one new row, by the model of all the training rows."""
    data, evaluator = view.data, view.explorer.task("test").folds[0]

    def table_at(params: Params, along: str) -> Prose:
        """The answer at any setting. The correction and adapting need many rows, so stay off."""
        statistics = evaluator.fit(params).statistics
        scores = class_scores(statistics, params, statistics.space.transform(features))
        heading = f"Among all {len(data.seen):,} classes"
        if params.alpha or params.beta or is_transductive(params):
            heading += ", uncorrected"
        return _table([heading], [_answer(data, int(scores.argmax()))])

    live = live_params(view, table_at, also=text, is_kept=True)
    # A new row is in no table of scores, so its answer waits until a slider is let go.
    show_live_table("own-answer", replace(live, is_quick=lambda values, along: False))


def _short_name(name: str) -> str:
    """A class's name in plain words, cut to fit in a line."""
    return clipped(readable(name), _LONGEST_NAME)


# The introduction


def _show_welcome(view: View) -> None:
    """The title and its sentence, beside the way to the blue whale."""
    words, hook = st.container(key="welcome").columns([4, 1], vertical_alignment="center")
    title = "#### bzsl: recognising what was never seen"
    words.markdown(f"{title}\n{_task(view)}", anchors=False)
    if hook.button("See the blue whale", type="primary", icon=":material/waves:", width="stretch"):
        _open_blue_whale(view)


def _task(view: View) -> str:
    """What the model is asked to do, in Markdown, with the classes of the task that is scored."""
    is_validation = view.on_validation and view.unseen_share is not None
    data = view.explorer.task("validation").folds[0].data if is_validation else view.data
    task = (
        f"{'On validation, a' if is_validation else 'A'} Bayesian model learns {data.seen.sum()} "
        f":blue[**seen**] classes of {literal(view.data.name)} from examples"
    )
    if n_unseen := (~data.seen).sum():
        task += (
            f", and must also recognise {n_unseen} :orange[**unseen**] ones from their "
            f"{view.data.side_information} alone"
        )
    return f"{task}. **Drag any slider.**"


def _open_blue_whale(view: View) -> None:
    """On the open data if it has one, else on the real AwA2, else on the simulated animals."""
    session = view.session
    has_whale = positions([_WHALE], view.data.class_names)[0] >= 0
    other = "awa2" if "awa2" in session.host.offered else "animals"
    with st.spinner("Loading the data…"):
        # The whale is unseen, so only the test rows hold it.
        session.open_afresh(None if has_whale else other, rows="test")
    names, opening = session.workspace().data.class_names, session.opening()
    # K = 2 is the paper's figure, whatever K the search prefers.
    session.apply(Setting(opening.params.replace(n_neighbors=min(2, len(names) - 2) or 1)))
    open_class(session, names[positions([_WHALE], names)[0]])
    controls.go_to("meta-classes")


# The curves


def _followed_slider(view: View) -> str:
    """The slider last moved, if this model has it."""
    sliders = sliders_of(view.params)
    folded = [name for name in family_of(view.params).parameters if PARAMETERS[name].stops]
    return controls.linked("along", sliders + folded, "kappa1" if "kappa1" in sliders else None)


def _choose_slider(view: View) -> str:
    """A row of the sliders' symbols, of which the followed one is down."""
    along = _followed_slider(view)
    symbols = {name: PARAMETERS[name].symbol for name in (*sliders_of(view.params), along)}
    return controls.segments("Along", "along", symbols, along, label_visibility="collapsed")


def _show_curves(view: View, names: list[str], fill: int, height: int = 300) -> None:
    """One curve, which gives way to that of a slider that is held; or a panel for each of several.

    A drag changes every panel but its own, so the others are blank until it ends.
    """
    explorer, rows, every_k = view.explorer, view.rows, "every_k" in view.session.link

    def values(params: Params, name: str) -> tuple[float, ...] | None:
        """The K that can be scored at once, if that is not all of them; None for every stop."""
        quick = stops_at_hand(explorer, params, name, rows)
        return None if every_k or quick == explorer.stops(params, name, rows) else quick

    def curve_at(params: Params, name: str, along: str) -> Curve:
        if name == along or not names[1:]:
            return explorer.sweep(params, along, values(params, along), rows=rows)
        stops = explorer.stops(params, name, rows)
        return Curve(name, stops, (_UNKNOWN,) * len(stops), getattr(params, name), rows)

    def chart_at(params: Params, along: str) -> Chart:
        drawn = [curve_at(params, name, along) for name in names] if along else curves
        return all_curves_chart(drawn) if names[1:] else curve_chart(drawn[0], height)

    curves: list[Curve] = []
    at_hand = {name: values(view.params, name) for name in names}
    for name, some in at_hand.items():
        with working(f"Scoring along {PARAMETERS[name].symbol}…") as progress:
            given = [name, some] if some else [name]
            curves.append(ask(view, "sweep", *given, figure="curves", progress=progress))
    lacks_k = any(at_hand.values())
    show_chart(
        "curves",
        live_params(view, chart_at),
        provenance_of(view, *curves),
        lambda point: view.session.move(*point),
        fill=fill + _BUTTON_PIXELS * lacks_k,
    )
    if lacks_k:
        st.button("Compute every K", on_click=view.session.put, args=("every_k", "1"))
