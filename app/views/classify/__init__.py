"""Classify new rows, photos or texts, correct the model, and find out how far to trust it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from bzsl_core import BZSLClassifier, InputError, load_dataset
from bzsl_core.families import is_transductive
from bzsl_core.params import GROUPS
from bzsl_core.prediction import Pile, rate_text

from ...export.tables import csv_text
from ...state.classify import TYPED_NAMES, Classified, ClassifyState
from ...state.session import Session
from ...state.view import View
from ...widgets import controls
from ...widgets.loading import take_uploads
from ...widgets.progress import working
from ...widgets.scores import show_scores
from ...widgets.text import download, literal, message_of, show_error, show_footer
from ..data.encoders import choose_encoder
from ..data.roles import choose_roles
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
    notices = [*(page.pile.notices if page.pile else ()), *page.model.notices]
    show_footer("How this model came about.", [*notices, page.model.provenance])


def sidebar_groups(session: Session) -> tuple[str, ...]:
    """The sidebar's settings shape only the model of the current settings."""
    return tuple(GROUPS) if controls.linked("model_from", list(_MODELS)) == "sliders" else ()


def _classified(state: ClassifyState, fitted: BZSLClassifier, bar: Any) -> Classified:
    """Correct the model and answer the pile, as the controls that are drawn in `bar` ask."""
    pile = trust.read_examples(state, "pile")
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
    if guarantee is None and state.guarantee_request:
        st.warning(
            "The guarantee has ended, since the model or the sample has changed. Undo that, or "
            "guarantee the rate again under “Guarantee”."
        )
    with bar:
        only = _choose_classes(model)
        error_rate = _choose_error_rate(model, has_all_classes=only is None)
        if "Transductive" in model.provenance:
            st.markdown(":red-badge[Transductive answers]")
    found = None
    if pile is not None:
        classify = partial(model.classify, pile, 3, error_rate, only=only)
        found = state.remembered("classify answers", (model, pile, error_rate, only), classify)
    return Classified(state, model, corrected, guarantee, pile, found, error_rate, only)


def _choose_model(state: ClassifyState) -> BZSLClassifier | None:
    """Take the uploads that the model is made from. None while one is missing."""
    if state.source == "sliders":
        with st.spinner("Fitting the model, and calibrating it on validation…"):
            return state.fitted()
    if state.source == "file":
        with _uploads("Model", state.files("model")):
            label = "A model from Export, from `--save`, or from this page"
            take_uploads(label, "model", state.take_model)
        return state.fitted() if state.files("model") else None
    if not _choose_names(state):
        return None
    _choose_examples(state, _WANTED_TO_START)
    if not state.files("pile"):
        return None
    with st.spinner("Learning from the examples…"), working("Encoding…") as progress:
        return state.fitted(progress)


def _choose_names(state: ClassifyState) -> bool:
    """Take the class names, from a file or as typed. Returns whether they can be read."""

    def take_typed() -> None:
        state.take_names({TYPED_NAMES: st.session_state["typed-names"].encode()})

    files = state.files("names")
    with _uploads("Class names", files):
        st.caption("No labels are needed: give the classes' names, and then a pile of examples.")
        label = "One name a line, or a table of classes and descriptions"
        take_uploads(label, "names", lambda files, _: state.take_names(files))
        with st.form("typed-names-form", border=False):
            st.text_area("Or type the names, one a line", key="typed-names")
            st.form_submit_button("Use these names", on_click=controls.guarded(take_typed))
        with st.container(horizontal=True, vertical_alignment="center"):
            download("Sample names", lambda: _sample_files()[0], "names.txt")
            download("Sample texts", lambda: _sample_files()[1], "pile.csv")
            st.caption("From `intents` (HWU64: Liu et al. 2019, CC BY 4.0).")
    preview, roles = state.names_preview() if files else None, state.saved.get("roles", {})
    if preview and preview.problem:
        show_error(message_of(preview.problem, "below"))
    if preview and (preview.problem or roles):
        with st.expander("How the names are read", expanded=bool(preview.problem)):
            choose_roles(preview, roles, partial(state.saved.put, "roles"), "names-role")
    return bool(files) and not (preview and preview.problem)


def _sample_files() -> tuple[str, str]:
    """A list of names and a table of texts, from eight classes of the built-in `intents`."""
    data = load_dataset("intents")
    assert data.examples is not None
    rows = data.test_rows[data.test_labels % 8 == 0].tolist()
    texts = pd.DataFrame({"text": sorted(map(data.examples.text, rows))})
    return "\n".join(data.class_names[::8]), csv_text(texts)


def _choose_examples(state: ClassifyState, wanted: str) -> None:
    """Take uploaded examples. Photos add up, and another table replaces the first only if asked."""
    files, drop = state.files("pile"), controls.guarded(state.saved.remove)
    with _uploads("Examples", files):
        if state.source == "names":
            chosen, choose = state.saved.get("encoder"), partial(state.saved.put, "encoder")
            choose_encoder(state.view.session, ["photo and text", "text"], chosen, choose)
        take_uploads(wanted, "pile", state.take_pile, accept_multiple_files=True)
        if files:
            st.button("Delete these examples", on_click=drop, args=["pile"])
    if waiting := state.files("next pile"):
        st.info(literal(f"{_named(waiting)} cannot be added to {_named(files)}. Use it instead?"))
        with st.container(horizontal=True):
            st.button("Replace them", type="primary", on_click=controls.guarded(state.replace_pile))
            st.button("Keep them", on_click=drop, args=["next pile"])


def _uploads(title: str, files: Sequence[Path]) -> Any:
    """A fold for an uploader. It names the files that were taken, and is open until then."""
    return st.expander(f"{title}: {literal(_named(files))}" if files else title, expanded=not files)


def _named(files: Sequence[Path]) -> str:
    """One file's name, or the number of files."""
    return files[0].name if len(files) == 1 else f"{len(files):,} files"


def _choose_classes(model: BZSLClassifier) -> list[str] | None:
    """The only classes that the examples can be of, or None for all."""
    session, names, chosen = controls.current_session(), list(map(str, model.classes_)), []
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
    if guarantee is None:
        return None
    options = {"none": "Answer every example"}
    for rate in sorted({*trust.ERROR_RATES, guarantee.error_rate}):
        if guarantee.step_for(rate) is not None:
            options[repr(rate)] = f"{rate_text(rate)} errors, guaranteed"
    chosen = controls.select(
        "Error rate", "error_rate", options, label_visibility="collapsed", width=220
    )
    return None if chosen == "none" else float(chosen)


def _choose_adapting(view: View, model: BZSLClassifier, pile: Pile | None) -> bool:
    """Whether the unseen classes move toward the unlabelled examples."""
    if not model.seen_.any():  # It started from names, and so from these examples.
        return False
    can_adapt = pile is not None and not model.why_not_adapt
    is_on = controls.toggle(
        "Adapt to these examples",
        "adapt",
        is_transductive(view.params),
        disabled=not can_adapt,
        help=model.why_not_adapt or "Unseen classes move toward the examples, without labels.",
    )
    return is_on and can_adapt
