"""How far to trust the model: a check on labelled examples, a guarantee, and calibration."""

from functools import partial

import streamlit as st

from bzsl_core import InputError
from bzsl_core.metrics import by_letter
from bzsl_core.prediction import Pile, rate_text

from ...export.tables import csv_text, interval_text, score_text
from ...figures.trust import reliability_chart
from ...state.classify import Classified, ClassifyState
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.examples import show_example
from ...widgets.loading import take_uploads
from ...widgets.progress import working
from ...widgets.text import download, literal, message_of, show_error, show_notes, show_table
from .corrections import NO_EXAMPLES, likeliest_first

ERROR_RATES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
_SAMPLE = 300
_MOST_SUSPECTS = 100
_WAYS = {"page": "Label here", "file": "Label in a file"}


def show_check(page: Classified) -> None:
    """The model's scores on a labelled file, its confusions, and the labels that look wrong."""
    wanted = "Labelled examples: a table with a `class` column, or a zip with one folder a class"
    if (labelled := _take_labelled(page, "labelled", wanted)) is None:
        return
    try:
        check = partial(page.model.check, labelled, error_rate=page.error_rate)
        found = page.state.remembered(
            "classify check", (page.model, labelled, page.error_rate), check
        )
    except InputError as error:
        show_error(message_of(error))
        return
    intervals = found.intervals()
    with st.container(horizontal=True):
        for letter, score in by_letter(found.result).items():
            with st.container():
                st.metric(letter, score_text(score))
                st.caption(f"95% interval: {interval_text(intervals[letter])}")
    every_class = ["The check is over all classes."] if page.only else []
    show_notes([f"Scored on {found.n_rows:,} examples.", *found.notices, *every_class])
    if found.errors is not None:
        (st.success if found.errors["held"].all() else st.warning)(literal(found.verdict))
        show_table(found.errors.drop(columns="held"))
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Each class**, in percent")
        show_table(found.to_frame(), "classes", found.provenance, height=280)
    with right:
        st.markdown("**Most confused**")
        show_table(found.confused, "confused", found.provenance, height=280)
    st.markdown("**Labels that most look wrong**")
    suspects = found.suspects.reset_index()
    show_table(suspects.head(_MOST_SUSPECTS), height=280)
    download("CSV", lambda: csv_text(suspects, found.provenance), "suspects.csv")


def _take_labelled(page: Classified, name: str, wanted: str) -> Pile | None:
    """An uploader of labelled examples, and those that it has taken if the model can read them."""
    take_uploads(wanted, name, partial(page.state.take_labelled, name))
    if files := page.state.files(name):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(f"Using {files[0].name}. Another replaces it."), width="content")
            drop = controls.guarded(partial(page.state.saved.remove, name))
            st.button("Delete this file", type="tertiary", on_click=drop)
    return read_examples(page.state, name)


def read_examples(state: ClassifyState, name: str) -> Pile | None:
    """A set of uploaded examples. If the model cannot read them, the page says so and goes on."""
    try:
        with working("Reading the examples…") as progress:
            return state.pile(name, progress)
    except InputError as error:
        show_error(message_of(error))
        return None


def show_guarantee(page: Classified) -> None:
    """Label a random sample, and fix the threshold at which an error rate holds."""
    st.caption(
        f"Label a random sample of your examples, about {_SAMPLE}. bzsl then finds the threshold "
        "at which the error rate holds with 90% confidence. The model does not learn from these "
        "labels. Correct it first, since any later change ends the guarantee."
    )
    in_file = (
        controls.segments("Sample", "sample_in", _WAYS, label_visibility="collapsed") == "file"
    )
    has_labels = _label_in_file(page) if in_file else _label_here(page)
    rates = {repr(rate): f"{rate_text(rate)} errors" for rate in ERROR_RATES}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rate = controls.select("Rate to guarantee", "guarantee_rate", rates, "0.1", width=180)

        def ask() -> None:
            page.state.ask_for_guarantee(page.unguaranteed, float(rate), in_file)
            controls.current_session().put("error_rate", rate)

        st.button(
            "Guarantee it", type="primary", disabled=not has_labels, on_click=controls.guarded(ask)
        )
        if page.state.guarantee_request:
            forget = controls.guarded(page.state.forget_guarantee)
            st.button("Drop the guarantee", type="tertiary", on_click=forget)
    if found := page.guarantee or page.model.guaranteed:
        (st.success if found.holds else st.warning)(literal(found.verdict))
        headings = {
            "accepted": "Accepted (%)",
            "error": "Wrong in the sample (%)",
            "unseen error": "Of unseen answers (%)",
            "guaranteed": "Guaranteed error (%)",
        }
        show_table(found.to_frame().rename(columns=headings))
        show_notes(found.notices)


def _label_here(page: Classified) -> bool:
    """Ask for the class of the sample's next example. Returns whether any has a label."""
    if page.pile is None:
        st.info(NO_EXAMPLES)
        return False
    sample = page.state.sample(page.unguaranteed, page.pile)
    drawn, labels, position = sample.drawn, sample.labels(), sample.next_position()
    text = f"Labelled so far: {len(labels):,} of {len(drawn):,} new examples, in random order."
    if waiting := len(labels) - len(sample.that_count()):
        text += f" {waiting:,} of them count once the examples added before them are labelled."
    st.caption(text)
    with st.container(horizontal=True, vertical_alignment="bottom", border=True):
        if position < len(drawn):
            key, label = f"sample-{drawn.keys[position]}", controls.guarded(sample.label)
            with st.container():
                if drawn.examples is not None:
                    show_example(drawn.examples, position, str(drawn.ids[position]))
                else:
                    st.markdown(literal(f"Row {drawn.ids[position]}"))
            # No class is chosen in advance: to accept the model's guess unread would hide errors.
            st.selectbox(
                "Its true class",
                likeliest_first(page.model, drawn, position),
                None,
                key=key,
                on_change=lambda: label(position, st.session_state[key]),
                width=260,
            )
        for last in list(labels)[-1:]:
            st.button(
                "Back", f"back-{last}", on_click=controls.guarded(sample.facts.remove), args=[last]
            )
    return len(labels) > waiting


def _label_in_file(page: Classified) -> bool:
    """Offer a random sample to download, and take it back. Returns whether there is one."""
    pile = page.pile
    if pile is not None and not (pile.examples and pile.examples.kind == "photo"):
        draw = partial(page.model.draw, pile, _SAMPLE)
        download("A random sample to label", lambda: csv_text(draw().to_label()), "sample.csv")
    wanted = "The labelled random sample. Give every example a class, or “none of these”"
    return _take_labelled(page, "sample", wanted) is not None


def show_estimates(page: Classified) -> None:
    """From validation: the calibration, and "none of these"."""
    trust, note = page.model.trust, f"{page.model.provenance} Measured on validation."
    if trust is None:
        st.info(
            "This model holds no validation figures, which need three seen classes. Measure it on "
            "labelled examples instead, under “Check it” or “Guarantee”."
        )
        return
    show_chart("reliability", reliability_chart(trust), note)
    errors = [f"{points:.1f} ({group})" for group, points in trust.calibration_error.items()]
    st.caption(f"Claimed and real accuracy differ, in points, by {' and '.join(errors)}.")
    for rule in trust.none_of_these().query("beats_chance").to_dict("records"):
        st.caption(
            f"With some classes withheld, “none of these” caught {rule['caught']:.0f}% "
            f"of their examples, and was given to {rule['lost']:.0f}% of the others."
        )
    show_notes([*trust.notices, *(page.answers.counts.notices if page.answers else ())])
