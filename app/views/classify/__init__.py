"""Classify new rows, photos or texts, correct the model, and find out how far to trust it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from bzsl_core import BZSLClassifier, InputError
from bzsl_core.families import is_transductive
from bzsl_core.params import is_corrected
from bzsl_core.prediction import Pile, rate_text

from ...state.classify import Classified, ClassifyState
from ...state.view import View
from ...widgets import controls
from ...widgets.loading import take_uploads
from ...widgets.progress import working
from ...widgets.scores import show_scores
from ...widgets.text import literal, message_of, show_error, show_notes
from . import answers, corrections, trust

_TABS = {
    "answers": ("Answers", answers.show),
    "queue": ("Label examples", corrections.show_queue),
    "classes": ("Add a class", corrections.show_new_class),
    "check": ("Check it", trust.show_check),
    "guarantee": ("Guarantee", trust.show_guarantee),
    "trust": ("How far to trust it", trust.show_estimates),
    "counts": ("Counts", answers.show_counts),
}
_MODELS = {"sliders": "The current settings", "file": "A saved model", "names": "Class names alone"}
_WANTED = {
    "text": "Texts to classify: a table with a `text` column",
    "photo": "Photos to classify, or a zip of them",
    None: "Rows to classify: a table or arrays with the model's features",
}
_WANTED_TO_START = "Unlabelled examples: a table with a `text` column, or photos, or a zip of them"


def show(view: View) -> None:
    """Draw the page."""
    strip, bar = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with bar:
        source = controls.segments("Model", "model_from", _MODELS, label_visibility="collapsed")
    state = ClassifyState(view, source)
    if source == "sliders":
        with strip:
            show_scores(view)
    if (fitted := _choose_model(state)) is None:
        return
    kind = fitted.encoder.kind if fitted.encoder else None
    if source != "names":
        _choose_examples(state, _WANTED.get(kind, _WANTED[None]))
    style: dict[str, Any] = {"placeholder": "Or type a sentence", "label_visibility": "collapsed"}
    sentence = st.text_input("Sentence", key="sentence", **style).strip() if kind == "text" else ""

    page = _classified(state, fitted, bar)
    corrections.show_history(page)
    if sentence:
        answers.show_sentence(page, sentence)
    tab, area = controls.tabs("classify", {name: title for name, (title, _) in _TABS.items()})
    with area:
        _TABS[tab][1](page)
    notes = [*(page.pile.notices if page.pile else ()), *page.model.notices, page.model.provenance]
    if source == "sliders" and is_corrected(view.params):
        notes.append("α and β are left out here. To keep them, export the model and upload it.")
    show_notes(dict.fromkeys(notes))


def _classified(state: ClassifyState, fitted: BZSLClassifier, bar: Any) -> Classified:
    """Correct the model and answer the pile, as the controls that are drawn in `bar` ask."""
    pile = None
    try:
        with working("Reading the examples…") as progress:
            pile = state.pile(progress=progress)
    except InputError as error:  # The page goes on without them.
        show_error(message_of(error))
    with bar:
        adapts = _choose_adapting(state.view, fitted, pile)
    corrected, problems = state.corrected(pile if adapts else None)
    model, guarantee = corrected, None
    try:
        model, guarantee = state.guaranteed(corrected)
    except InputError as error:
        state.forget_guarantee()
        show_error(message_of(error))
    for problem in problems:
        st.warning(literal(problem))
    if guarantee is None and state.has_asked_for_guarantee:
        st.warning(
            "The guarantee has ended, since the model or the sample has changed. Undo that, or "
            "guarantee the rate again under “Guarantee”."
        )
    with bar:
        only = _choose_classes(model)
        error_rate = _choose_error_rate(model, has_all_classes=only is None)
        if model.is_adapted or state.source == "names":
            st.markdown(":red-badge[Transductive answers]")
    found = None if pile is None else state.answers(model, pile, error_rate, only)
    return Classified(state, model, corrected, guarantee, pile, found, error_rate, only)


def _choose_model(state: ClassifyState) -> BZSLClassifier | None:
    """Take the uploads that the model is made from. None while one is missing."""
    if state.source == "sliders":
        with st.spinner("Fitting the model, and calibrating it on validation…"):
            return state.fitted()
    if state.source == "file":
        with _uploads("Model", state.files("model")):
            label = "A model from Export, from `--save`, or from this page"
            take_uploads(label, "model", lambda files, _: state.take_model(files))
        return state.fitted() if state.files("model") else None
    _choose_names(state)
    if state.files("names"):
        _choose_examples(state, _WANTED_TO_START)
    if not (state.files("names") and state.files("pile")):
        return None
    with st.spinner("Learning from the examples…"), working("Encoding…") as progress:
        return state.fitted(progress)


def _choose_names(state: ClassifyState) -> None:
    """Take the class names, from a file or as typed."""

    def take_typed() -> None:
        state.take_names({"typed names.txt": st.session_state["typed-names"].encode()})

    with _uploads("Class names", state.files("names")):
        st.caption("No labels are needed: give the classes' names, and then a pile of examples.")
        label = "One name a line, or a table of classes and descriptions"
        take_uploads(label, "names", lambda files, _: state.take_names(files))
        with st.form("typed-names-form", border=False):
            st.text_area("Or type the names, one a line", key="typed-names")
            st.form_submit_button("Use these names", on_click=controls.guarded(take_typed))


def _choose_examples(state: ClassifyState, wanted: str) -> None:
    """Take uploaded examples. Photos add up, and another table replaces the first only if asked."""
    files = state.files("pile")
    with _uploads("Examples", files):
        take_uploads(wanted, "pile", state.take_pile, accept_multiple_files=True)
        if files:
            st.button("Delete these examples", on_click=controls.guarded(state.drop), args=["pile"])
    if waiting := state.files("next pile"):
        st.info(literal(f"{_named(waiting)} cannot be added to {_named(files)}. Use it instead?"))
        with st.container(horizontal=True):
            st.button("Replace them", type="primary", on_click=controls.guarded(state.replace_pile))
            st.button("Keep them", on_click=controls.guarded(state.drop), args=["next pile"])


def _uploads(title: str, files: Sequence[Path]) -> Any:
    """A fold for an uploader. It names the files that were taken, and is open until then."""
    return st.expander(f"{title}: {literal(_named(files))}" if files else title, expanded=not files)


def _named(files: Sequence[Path]) -> str:
    """One file's name, or the number of files."""
    return files[0].name if len(files) == 1 else f"{len(files):,} files"


def _choose_classes(model: BZSLClassifier) -> list[str] | None:
    """The only classes that the examples can be of, or None for all."""
    session, names, chosen = controls.current_session(), list(map(str, model.classes)), []
    with suppress(ValueError, TypeError, RecursionError):
        chosen = [name for name in json.loads(session.link.get("only", "[]")) if name in names]
    binding = controls.bound(
        "only", chosen, lambda new: session.put("only", json.dumps(new) if new else None)
    )
    style: dict[str, Any] = {"label_visibility": "collapsed", "width": 260}
    st.multiselect(
        "Only these classes", names, placeholder="Only these classes: all", **binding, **style
    )
    return chosen or None


def _choose_error_rate(model: BZSLClassifier, has_all_classes: bool) -> float | None:
    """The share of accepted answers that may be wrong, or None to accept all."""
    guarantee = model.guaranteed if has_all_classes else None
    options = {"none": "Answer every example"}
    for rate in sorted({*trust.ERROR_RATES, *([guarantee.error_rate] if guarantee else [])}):
        if guarantee and guarantee.step_for(rate) is not None:
            options[repr(rate)] = f"{rate_text(rate)} errors, guaranteed"
        elif model.trust is not None:
            options[repr(rate)] = f"{rate_text(rate)} errors, estimated"
    if len(options) == 1:
        return None
    chosen = controls.select(
        "Error rate", "error_rate", options, label_visibility="collapsed", width=220
    )
    return None if chosen == "none" else float(chosen)


def _choose_adapting(view: View, model: BZSLClassifier, pile: Pile | None) -> bool:
    """Whether the unseen classes move toward the unlabelled examples."""
    if not model.can_adapt:
        return False
    is_on = controls.toggle(
        "Adapt to these examples",
        "adapt",
        is_transductive(view.params),
        disabled=pile is None,
        help="Our extension: unseen classes move toward the examples, without their labels.",
    )
    return is_on and pile is not None
