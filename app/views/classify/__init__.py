"""Classify new rows, photos or texts, and correct the model on the way."""

import streamlit as st

from bzsl_core import BZSLClassifier, InputError
from bzsl_core.families import is_transductive
from bzsl_core.params import is_corrected
from bzsl_core.prediction import Pile

from ...state.desk import ClassifyState
from ...state.view import View
from ...widgets import controls
from ...widgets.progress import working
from ...widgets.scores import show_scores
from ...widgets.text import literal, message_of, show_error, show_notes
from . import answers, corrections, sources, trust
from .batch import Batch

_TABS = {
    "answers": ("Answers", answers.show),
    "queue": ("Label examples", corrections.show_queue),
    "classes": ("Add a class", corrections.show_new_class),
    "trust": ("How far to trust it", trust.show),
    "counts": ("Counts", answers.show_counts),
}
_MODELS = {"sliders": "The current settings", "file": "A saved model"}
_ERROR_RATES = {"none": "Answer every example"} | {
    f"{percent / 100:g}": f"Accept at {percent}% errors" for percent in (1, 2, 5, 10, 20, 30)
}


def show(view: View) -> None:
    """Draw the page."""
    strip, bar = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with bar:
        source = controls.segments("Model", "model_from", _MODELS, label_visibility="collapsed")
    desk = ClassifyState(view, with_uploaded_model=source == "file")
    if source == "file" and not sources.choose_model(desk):
        return
    if source == "sliders":
        with strip:
            show_scores(view)
    with st.spinner("Fitting the model, and calibrating it on validation…"):
        fitted = desk.fitted()
    sentence = sources.choose_examples(desk, fitted)
    pile = _pile(desk)
    with bar:
        error_rate = _choose_error_rate(fitted)
        adapts = _choose_adapting(view, fitted, pile)
    model, problems = desk.corrected(pile if adapts else None)
    for problem in problems:
        st.warning(literal(problem))
    if model.is_adapted:
        bar.markdown(":red-badge[Transductive answers]")
    corrections.show_history(desk, model)

    found = None if pile is None else desk.answers(model, pile, error_rate)
    batch = Batch(desk, model, pile, found, error_rate)
    if sentence:
        answers.show_sentence(batch, sentence)
    tab, area = controls.tabs("classify", {name: title for name, (title, _) in _TABS.items()})
    with area:
        _TABS[tab][1](batch)
    notes = [*(pile.notices if pile else ()), *model.notices, model.provenance]
    if source == "sliders" and is_corrected(view.params):
        notes.append("α and β are left out here. To keep them, export the model and upload it.")
    show_notes(notes)


def _pile(desk: ClassifyState) -> Pile | None:
    """The kept examples. If this model cannot read them, it says why and the page goes on."""
    try:
        with working("Reading the examples…") as progress:
            return desk.pile(progress)
    except InputError as error:
        show_error(message_of(error))
        return None


def _choose_error_rate(model: BZSLClassifier) -> float | None:
    """The share of accepted answers that may be wrong, or None to accept all."""
    if model.trust is None:
        return None
    chosen = controls.select(
        "Error rate", "error_rate", _ERROR_RATES, label_visibility="collapsed", width=220
    )
    return None if chosen == "none" else float(chosen)


def _choose_adapting(view: View, model: BZSLClassifier, pile: Pile | None) -> bool:
    """Whether the unseen classes move toward the unlabelled examples."""
    is_possible = model.can_adapt and pile is not None
    is_on = controls.toggle(
        "Adapt to these examples",
        "adapt",
        is_transductive(view.params),
        disabled=not is_possible,
        help="Our extension: unseen classes move toward the examples, without their labels.",
    )
    return is_on and is_possible
