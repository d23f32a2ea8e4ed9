"""What a newcomer reads first: the name, what is being recognised, and what to do."""

import streamlit as st

from bzsl_core import Dataset
from bzsl_core.data import positions

from ...state.link import Setting
from ...state.view import View
from ...widgets import controls
from ...widgets.text import literal

_WHALE = "blue whale"
_MOST_NAMED = 3
_LONGEST_NAME = 24


def show_welcome(view: View) -> None:
    """The title and its sentence, beside the way to the blue whale."""
    words, hook = st.container(key="welcome").columns([4, 1], vertical_alignment="center")
    title = "#### bzsl: recognising what was never seen"
    words.markdown(f"{title}\n{_task(view.data)}", anchors=False)
    with hook, st.container(gap="xxsmall", horizontal_alignment="right"):
        is_clicked = st.button("See the blue whale", type="primary", icon=":material/waves:")
        st.caption("Found with no example", width="content")
    if is_clicked:
        _open_blue_whale(view)


def _task(data: Dataset) -> str:
    """What the model is asked to do with this data, in Markdown."""
    unseen = [name for name, seen in zip(data.class_names, data.seen, strict=True) if not seen]
    named = [
        name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
        for name in unseen[:_MOST_NAMED]
    ]
    examples = ", ".join(named) + ("…" if len(unseen) > len(named) else "")
    task = (
        f"A Bayesian model learns {data.seen.sum()} :blue[**seen**] classes of "
        f"{literal(data.name)} from examples"
    )
    if unseen:
        task += (
            f", and must also recognise {len(unseen)} :orange[**unseen**] ({literal(examples)}) "
            f"from their {literal(data.attribute_name)} alone"
        )
    return f"{task}. **Drag any slider**, and everything follows."


def _open_blue_whale(view: View) -> None:
    """On the open data if it has one, else on the real AwA2, else on the simulated animals."""
    session = view.session
    if positions([_WHALE], view.data.class_names)[0] < 0:
        with st.spinner("Loading the data…"):
            session.open_afresh(
                "awa2" if "awa2" in session.host.offered else "animals", rows=view.rows
            )
    names, opening = session.workspace().data.class_names, session.opening()
    # K = 2 is the paper's figure, whatever K the search prefers.
    session.apply(Setting(opening.params.replace(n_neighbors=min(2, len(names) - 2) or 1)))
    session.put("class", names[positions([_WHALE], names)[0]])
    session.put("reveal", "1")
    controls.go_to("meta-classes")
