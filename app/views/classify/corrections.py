"""Teaching the model: labels for single examples, new classes, and taking either back."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from bzsl_core import BZSLClassifier, InputError
from bzsl_core.data import clipped
from bzsl_core.io import DATA_OPTIONS
from bzsl_core.prediction import NONE_OF_THESE, Pile

from ...state.classify import Classified, Correction
from ...widgets import controls
from ...widgets.examples import show_example
from ...widgets.text import download, literal, show_notes

NO_EXAMPLES = "Drop in some examples above, and their answers appear here."
_QUEUE = 5


@dataclass
class _Queue:
    """The examples on offer. They stay in place once labelled, so a second click hits nothing."""

    offered: list[int] = field(default_factory=list)
    skipped: set[int] = field(default_factory=set)


def show_history(page: Classified) -> None:
    """The model as a file, and ways to undo, redo or remove a correction."""
    facts = page.state.corrections
    made, undone = facts.all(), facts.removed()
    remove, restore = controls.guarded(facts.remove), controls.guarded(facts.restore)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download this model", page.model.to_bytes, "model.npz")
        # A button's key names its correction, so a click from an older page never hits another.
        for key in list(made)[-1:]:
            st.button("Undo", f"undo-{key}", icon=":material/undo:", on_click=remove, args=[key])
        for key in list(undone)[-1:]:
            st.button("Redo", f"redo-{key}", icon=":material/redo:", on_click=restore, args=[key])
        if made:
            words = {key: f"{n}: {_described(made[key])}" for n, key in enumerate(made, 1)}
            with st.popover("Remove one"):
                if chosen := st.selectbox(
                    "Correction to remove", list(made)[::-1], None, words.__getitem__, width=480
                ):
                    st.button("Remove it", on_click=remove, args=[chosen])
            last = _described(list(made.values())[-1])
            st.caption(literal(f"Corrections: {len(made)}. The last {last}."))
    show_notes([page.model.disclosure])


def _described(correction: Correction) -> str:
    """A correction in a few words."""
    if "class" in correction:
        return f"added {correction['class']}"
    example = f"“{clipped(correction['text'], 40)}”" if correction.get("text") else "an example"
    return f"labelled {example} as {correction['label']}"


def likeliest_first(model: BZSLClassifier, pile: Pile, position: int) -> list[str]:
    """The labels that an example can be given: the classes by score, and "none of these" second."""
    order = (-model.log_likelihood(pile.take([position]))[0]).argsort(kind="stable")
    best, *others = (str(name) for name in model.classes_[order])
    return list(dict.fromkeys([best, NONE_OF_THESE, *others]))


def choose_label(page: Classified, pile: Pile, position: int, name: str) -> None:
    """A list of the classes, the model's best guess first, and a button that labels the example."""
    # Every typed sentence is row 0 of its own pile, so the key is the example's content.
    key = f"label-{name}-{pile.take([position]).keys[0]}"
    st.selectbox("Its right class", likeliest_first(page.model, pile, position), key=key, width=260)
    label = controls.guarded(lambda: page.state.label(pile, position, st.session_state[key]))
    st.button("Label it", key=f"{key}-button", on_click=label)


def show_queue(page: Classified) -> None:
    """The examples that the model would learn most from."""
    if (pile := page.pile) is None:
        st.info(NO_EXAMPLES)
        return
    st.caption(
        "These are the most worth labelling. The model takes each label at once. With labels of "
        "unseen classes, its answers are no longer strictly zero-shot."
    )
    queue = page.state.remembered("classify queue", pile, _Queue)
    if not queue.offered:
        queue.offered = page.model.queue(pile, _QUEUE, skip=[*queue.skipped])["position"].tolist()
    if not queue.offered:
        st.info("Every example has a label, or was skipped.")
        st.button(
            "Offer the skipped again", on_click=queue.skipped.clear, disabled=not queue.skipped
        )
        return
    rows = page.model.classify(pile.take(queue.offered), 1).to_frame().to_dict("records")
    for position, row in zip(queue.offered, rows, strict=True):
        with st.container(horizontal=True, vertical_alignment="bottom", border=True):
            with st.container():
                if pile.examples is not None:
                    show_example(pile.examples, position)
                st.caption(literal(f"{pile.ids[position]}: now {row['class_1']}"))
            if row["labelled"]:
                st.markdown(f":material/check: Labelled as **{literal(row['answer'])}**", width=430)
            elif position in queue.skipped:
                st.markdown("Skipped", width=430)
            else:
                choose_label(page, pile, position, "queue")
                st.button("Skip", f"skip-{position}", on_click=partial(queue.skipped.add, position))
    st.button("Next examples", type="primary", on_click=queue.offered.clear)


def show_new_class(page: Classified) -> None:
    """A form for one more unseen class."""
    model, state = page.model, page.state
    st.caption("A new class needs no example, and the other classes are not refitted.")
    like = None if model.takes_words else _choose_template(model)
    with st.form("new-class", border=False):
        name = st.text_input("Name of the new class", max_chars=100, width=320)
        attributes, description, is_for_all_pages = None, "", False
        if like is None:
            description = st.text_area(
                "Descriptions, one a line (optional)", max_chars=4000
            ).strip()
        else:
            table = pd.DataFrame({"attribute": like.index, "value": like.to_numpy()})
            edited = st.data_editor(table, hide_index=True, disabled=["attribute"], height=280)
            attributes = dict(zip(edited["attribute"], edited["value"].tolist(), strict=True))
        if state.source == "sliders" and state.view.data.encoder is not None:
            is_for_all_pages = st.checkbox(
                "Add it to the data set, for every page",
                help="By its name and description. All classes are then described by their words.",
            )
        if st.form_submit_button("Add the class", type="primary"):
            with st.spinner("Adding…"):
                if is_for_all_pages:
                    controls.guarded(_add_to_data)(page, name.strip(), description)
                else:
                    controls.guarded(state.add_class)(name, attributes, description)
            st.rerun()


def _add_to_data(page: Classified, name: str, description: str) -> None:
    """Load the data set again with one more class."""
    if not name:
        raise InputError("The new class has no name. Give it one.")
    view = page.state.view
    classes = dict(view.workspace.request.new_classes) | {name: description}
    text = DATA_OPTIONS["new_classes"].as_text(classes.items())
    view.session.load_in_background(view.session.link["data"], new_classes=text)


def _choose_template(model: BZSLClassifier) -> pd.Series:
    """The attributes of an existing class, to be edited."""
    attributes = model.attributes_
    names = list(map(str, attributes.index))
    name = st.selectbox("Start from the attributes of", names, width=320)
    return attributes.iloc[names.index(name)]
