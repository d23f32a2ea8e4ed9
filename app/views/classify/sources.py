"""Where the Classify page gets its model and its examples."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from bzsl_core import BZSLClassifier, InputError
from bzsl_core.data import unused
from bzsl_core.support import Progress

from ...state.desk import ClassifyState
from ...widgets import controls
from ...widgets.progress import working
from ...widgets.text import literal, message_of

_WANTED = {
    "text": "Texts to classify: a table with a `text` column",
    "photo": "Photos to classify, or a zip of them",
    None: "Rows to classify: a table or arrays with the model's features",
}


def choose_model(desk: ClassifyState) -> bool:
    """Take an uploaded model. Returns whether there is one."""
    file = desk.model_file
    with st.expander(f"Model: {literal(file.name)}" if file else "Model", expanded=not file):
        label = "A model from Export, from `--save`, or from this page"
        _take_upload(label, "model", lambda files, _: desk.take_model(files))
    return file is not None


def choose_examples(desk: ClassifyState, model: BZSLClassifier) -> str:
    """Take uploaded examples. Returns the sentence that was typed, for a model of texts."""
    kind, files = model.encoder.kind if model.encoder else None, desk.pile_files
    names = files[0].name if len(files) == 1 else f"{len(files):,} files"
    with st.expander(f"Examples: {literal(names)}" if files else "Examples", expanded=not files):
        _take_upload(_WANTED[kind], "pile", desk.take_pile, accept_multiple_files=True)
        if files:
            st.button("Delete these examples", on_click=controls.guarded(desk.drop_pile))
    if kind != "text":
        return ""
    style: dict[str, Any] = {"placeholder": "Or type a sentence", "label_visibility": "collapsed"}
    return st.text_input("Sentence", key="sentence", **style).strip()


def _take_upload(
    label: str, name: str, take: Callable[[Mapping[str, bytes], Progress], None], **style: Any
) -> None:
    """An uploader whose files are taken at once, after which it is empty again."""
    kept = controls.current_session().kept
    turn = kept.get(f"{name} uploads", 0)
    if given := st.file_uploader(label, key=f"{name}-upload-{turn}", **style):
        kept[f"{name} uploads"] = turn + 1
        try:
            with working("Reading…") as progress:
                take(_by_name(given if isinstance(given, list) else [given]), progress)
        except InputError as error:
            controls.current_session().problems.append(message_of(error))
        st.rerun()


def _by_name(files: Sequence[UploadedFile]) -> dict[str, bytes]:
    """Every file's content. Photos from several folders may share a name, so those get numbers."""
    stems: set[str] = set()
    contents = {}
    for file in files:
        name = PurePath(file.name)
        stems.add(stem := unused(name.stem, stems))
        contents[stem + name.suffix] = file.getvalue()
    return contents
