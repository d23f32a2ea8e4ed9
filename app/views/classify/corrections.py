"""Teaching the model: labels for single examples, new classes, and taking either back."""

import pandas as pd
import streamlit as st

from bzsl_core import BZSLClassifier
from bzsl_core.prediction import Pile

from ...state.desk import ClassifyState
from ...widgets import controls
from ...widgets.examples import show_example
from ...widgets.text import download, literal
from .batch import NO_EXAMPLES, Batch

_QUEUE = 5


def show_history(desk: ClassifyState, model: BZSLClassifier) -> None:
    """The last correction with a way to undo it, and the model as a file."""
    with st.container(horizontal=True, vertical_alignment="center"):
        download("This model, with its corrections", model.to_bytes, "model.npz")
        if corrections := desk.corrections:
            last = corrections[-1]
            what = f"labelled one {last['label']}" if "label" in last else f"added {last['class']}"
            st.button("Undo", icon=":material/undo:", on_click=controls.guarded(desk.undo))
            st.caption(f"Corrections: {len(corrections)}. The last {literal(what)}.")


def choose_label(batch: Batch, pile: Pile, position: int, name: str) -> None:
    """A list of the classes, the model's best guess first, and a button that labels the example."""
    model, one = batch.model, pile.take([position])
    classes = [model.classes[c] for c in (-model.log_likelihood(one)[0]).argsort(kind="stable")]
    key = f"label-{name}-{pile.ids[position]}-{position}"
    st.selectbox("Its right class", classes, format_func=str, key=key, width=260)
    label = controls.guarded(lambda: batch.desk.label(pile, position, st.session_state[key]))
    st.button("Label it", key=f"{key}-button", on_click=label)


def show_queue(batch: Batch) -> None:
    """The examples that the model would learn most from."""
    pile = batch.pile
    if pile is None:
        st.info(NO_EXAMPLES)
        return
    st.caption(
        "These are the most worth labelling. The model takes each label at once. With labels of "
        "unseen classes, its answers are no longer strictly zero-shot."
    )
    queue = batch.model.queue(pile, _QUEUE)
    if queue.empty:
        st.info("Every example has a label.")
    for row_id, row in queue.iterrows():
        position = int(row["position"])
        with st.container(horizontal=True, vertical_alignment="bottom", border=True):
            with st.container():
                if pile.examples is not None:
                    show_example(pile.examples, position)
                st.caption(literal(f"{row_id}: now {row['class']} ({row['probability']:.0%})"))
            choose_label(batch, pile, position, "queue")


def show_new_class(batch: Batch) -> None:
    """A form for one more unseen class."""
    model = batch.model
    st.caption("A new class needs no example, and the other classes are not refitted.")
    like = None if model.takes_words else _choose_template(model)
    with st.form("new-class", border=False):
        name = st.text_input("Name of the new class", width=320)
        attributes, description = None, ""
        if like is None:
            description = st.text_input("Description (optional)")
        else:
            table = pd.DataFrame({"attribute": like.index, "value": like.to_numpy()})
            edited = st.data_editor(table, hide_index=True, disabled=["attribute"], height=280)
            attributes = dict(zip(edited["attribute"], edited["value"].tolist(), strict=True))
        if st.form_submit_button("Add the class", type="primary"):
            with st.spinner("Adding…"):
                controls.guarded(batch.desk.add_class)(name, attributes, description.strip())
            st.rerun()


def _choose_template(model: BZSLClassifier) -> pd.Series:
    """The attributes of an existing class, to be edited."""
    attributes = model.attributes_
    names = list(map(str, attributes.index))
    name = st.selectbox("Start from the attributes of", names, width=320)
    return attributes.iloc[names.index(name)]
