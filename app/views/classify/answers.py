"""The answers as a table or a gallery, their counts, and one example explained."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from bzsl_core import InputError
from bzsl_core.prediction import Pile
from bzsl_core.support import Ints

from ...export.tables import csv_text
from ...figures.explanation import explanation_chart
from ...figures.placement import placement_chart
from ...state.classify import Classified
from ...widgets import controls
from ...widgets.chart import show_chart
from ...widgets.examples import hover_data, show_example, show_gallery
from ...widgets.text import download, literal, show_notes, show_table
from .corrections import NO_EXAMPLES, choose_label

_MOST_ROWS, _MOST_PHOTOS, _IN_GALLERY = 1000, 100, 48
_ORDERS = {"file": "In the file's order", "doubt": "Most doubtful first"}
_HEADINGS = {
    "answer": "Answer",
    "decision": "Decision",
    "probability_1": "Probability",
    "class_1": "Best class",
    "group_1": "Group",
    "class_2": "Second",
    "probability_2": "Its probability",
    "class_3": "Third",
    "labelled": "Labelled by you",
}


def show(page: Classified) -> None:
    """All the answers, their download, and the example that was clicked."""
    pile, answers = page.pile, page.answers
    if pile is None or answers is None:
        st.info(NO_EXAMPLES)
        return
    table = answers.to_frame(keep=True).reset_index(names="id")
    with st.container(horizontal=True, vertical_alignment="center"):
        order = controls.segments("Order", "order", _ORDERS, label_visibility="collapsed")
        as_gallery = pile.examples is not None and controls.toggle("Gallery", "gallery")
        with_provenance = controls.toggle("Provenance column", "provenance", True)
        note = answers.provenance if with_provenance else ""
        download("Answers", lambda: csv_text(table, note), "answers.csv")
    scope = answers.guarantee.scope if answers.guarantee else []
    show_notes([f"{answers.summary}.", *scope])
    positions = np.arange(len(pile))
    if order == "doubt":
        positions = np.argsort(-table["doubt"].to_numpy(), kind="stable")
    has_photos = pile.examples is not None and pile.examples.kind == "photo"
    listed = positions[: _MOST_PHOTOS if has_photos else _MOST_ROWS]
    if as_gallery and pile.examples is not None:
        captions = [_caption(table.iloc[position]) for position in positions[:_IN_GALLERY]]
        show_gallery(pile.examples, positions, captions, _IN_GALLERY)
    else:
        _show_rows(pile, table, listed)

    options = {"": "Choose an example, or click its row"}
    options |= {str(p): f"{table['id'][p]}: {_caption(table.iloc[p])}" for p in listed.tolist()}
    if chosen := controls.select("Explain one answer", "new_example", options):
        _show_one(page, pile, int(chosen), "example")


def show_sentence(page: Classified, sentence: str) -> None:
    """The answer for a typed sentence."""
    with st.spinner("Encoding…"):
        typed = page.state.read([sentence])
    row = page.model.classify(typed, 3, page.error_rate, only=page.only).to_frame().iloc[0]
    runners_up = [_with_chance(row, rank) for rank in (2, 3) if f"class_{rank}" in row]
    then = f" Then {literal(', '.join(runners_up))}." if runners_up else ""
    st.markdown(f"**{literal(_caption(row))}**{then}")
    with st.expander("Why, and correct it"):
        _show_one(page, typed, 0, "sentence")


def show_counts(page: Classified) -> None:
    """How many examples each class got, and which of those counts to doubt."""
    if page.answers is None:
        st.info(NO_EXAMPLES)
        return
    show_table(page.answers.counts.to_frame(), "counts", page.answers.provenance, decimals=2)
    show_notes(page.answers.counts.notices)


def _with_chance(row: pd.Series, rank: int) -> str:
    """The class at a rank, with its probability if the model has any."""
    name, chance = row[f"class_{rank}"], row.get(f"probability_{rank}")
    return str(name) if chance is None else f"{name} ({chance:.0%})"


def _caption(row: pd.Series) -> str:
    """One answer in a few words."""
    if row["labelled"]:
        return f"{row['answer']} (labelled by you)"
    best = f"{_with_chance(row, 1)}, {row['group_1']}"
    if row["answer"] == str(row["class_1"]):
        return best
    return f"{row['answer'] or 'rejected'}; best: {best}"


def _show_rows(pile: Pile, table: pd.DataFrame, listed: Ints) -> None:
    """A table in which a click on a row opens that example."""
    ours = table.iloc[listed][[name for name in _HEADINGS if name in table]]
    shown = ours.rename(columns=_HEADINGS)
    style: dict[str, Any] = {}
    if pile.examples is not None and pile.examples.kind == "photo":
        shown.insert(0, "Photo", [hover["image"] for hover in hover_data(pile.examples, listed)])
        style = {"formats": {"Photo": st.column_config.ImageColumn()}, "row_height": 64}
    elif pile.examples is not None:
        shown.insert(0, "Text", [hover["text"] for hover in hover_data(pile.examples, listed)])
        style = {"formats": {"Text": st.column_config.TextColumn(width="large")}}
    shown.insert(0, "id", table["id"].iloc[listed].map(str))

    def open_clicked() -> None:
        if cells := st.session_state["answers-table"]["selection"]["cells"]:
            controls.current_session().put("new_example", str(listed[cells[0][0]]))

    show_table(
        shown,
        decimals=2,
        key="answers-table",
        on_select=open_clicked,
        selection_mode="single-cell",
        **style,
    )
    if len(listed) < len(table):
        st.caption(f"The first {len(listed):,} of {len(table):,}. The download has them all.")


def _show_one(page: Classified, pile: Pile, position: int, name: str) -> None:
    """One example: itself, a way to label it, the parts of its scores, and its place."""
    model = page.model
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if pile.examples is not None:
            show_example(pile.examples, position)
        choose_label(page, pile, position, name)
    try:
        explanation, placement = model.explain(pile, position), model.place(pile, position)
    except InputError as error:  # A baseline has no centres or shapes.
        show_notes([str(error)])
        return
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(f"{name}-explanation", explanation_chart(explanation), model.provenance)
        st.caption("The parts of each class's score, less the same part of the winner's.")
    with right:
        show_chart(f"{name}-placement", placement_chart(placement), model.provenance)
        st.caption("The plane of the three best classes' centres. The example may lie far off it.")
