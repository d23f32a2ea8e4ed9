"""Uploaded files of other models' scores, which Prior correction and Compare both show.

They are kept with the open data set. One that scores its test rows takes its unseen classes. The
link names the open file, and holds that file's α and β, apart from the sidebar's.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from bzsl_core import Dataset, InputError, Params
from bzsl_core.calibration import CorrectionStudy, preview_scores, read_scores
from bzsl_core.params import PARAMETERS, STRENGTHS, as_text
from bzsl_core.selection import matched

from ..export.tables import csv_text
from ..hosting.store import Records, plain_name
from ..state.session import Session
from ..state.view import View
from ..widgets import controls
from ..widgets.loading import take_uploads
from ..widgets.text import CONTROLS, download, message_of, show_error
from .data.roles import choose_roles

#: The link's keys for the open file, and for its α and β.
FILE_KEY, STRENGTH_KEYS = "their.file", {name: f"their.{name}" for name in STRENGTHS}
_FILES = "score files"
_KINDS = {None: "Detect", False: "Logits", True: "Probabilities"}


@dataclass(frozen=True)
class Choices:
    """What the visitor has said about a file. None leaves it to the file, or to the fit."""

    probabilities: bool | None = None
    roles: dict[str, str] = field(default_factory=dict)
    encoding: str | None = None
    unseen: list[str] | None = None
    temperature: float | None = None
    target_prior: Any = "observed"


@dataclass(frozen=True)
class ScoreFile:
    """One kept file, and what the visitor has said about it."""

    path: Path
    choices: Choices
    records: Records

    def params(self, link: Mapping[str, str]) -> Params:
        """The correction's settings, with the link's α and β if this is the open file."""
        values = {name: getattr(self.choices, name) for name in ("temperature", "target_prior")}
        for name, key in STRENGTH_KEYS.items() if link.get(FILE_KEY) == self.path.name else ():
            stops = {as_text(stop): stop for stop in PARAMETERS[name].stops}
            values[name] = stops.get(link.get(key, ""), 0.0)
        return Params(**values)

    def move(self, session: Session, name: str, value: Any) -> None:
        """Change α, β or one of the choices."""
        if name in STRENGTH_KEYS:
            session.put(STRENGTH_KEYS[name], as_text(value))
            return
        if name in PARAMETERS:
            value = PARAMETERS[name].checked(value, PARAMETERS[name].symbol)
        self.records.facts(_FILES).put(self.path.name, asdict(self.choices) | {name: value})


@dataclass(frozen=True, eq=False)
class Scores:
    """A file's scores. `mismatch` says why they are not of the data set's test rows, if so."""

    file: ScoreFile
    study: CorrectionStudy
    mismatch: str
    notices: list[str]


def uploaded_scores(view: View, title: str, is_needed: bool = False) -> list[Scores]:
    """Draw the uploader and the open file's controls under a fold, and read every file."""
    session, files, found, errors = view.session, _kept(view.session), [], {}
    for name, file in files.items():
        try:
            read = partial(_read, view.data, file)
            found.append(session.remembered(_set(name), (file, view.data.digest), read))
        except InputError as error:
            errors[name] = message_of(error, f"in “{title}”")
    with st.expander(title, expanded=bool(errors) or (is_needed and not found)):
        st.caption(
            "One file a model, and one row an example that it was not trained on: its true "
            "`class`, and a column of logits or probabilities for each class. To be compared, it "
            "must score this data set's test rows, with their `id` or in their order."
        )
        if len(view.data.test_rows):
            download("The test rows", lambda: _test_rows(view.data), "test-rows.csv")
        take_uploads("Scores", "scores", partial(_add, session), label_visibility="collapsed")
        if files:
            if session.link.get(FILE_KEY) not in files:
                session.put(FILE_KEY, next(iter(files)))
            _show_controls(session, files)
    with st.container():
        for message in errors.values():
            show_error(message)
    return found


def _show_controls(session: Session, files: Mapping[str, ScoreFile]) -> None:
    """Draw the choice of a file, and the controls for reading it."""
    file = files[session.link[FILE_KEY]]
    choices, move = file.choices, partial(file.move, session)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = controls.bound(FILE_KEY, file.path.name, partial(_open, session))
        st.selectbox("File", list(files), width=240, **binding)
        kinds = {words: kind for kind, words in _KINDS.items()}
        binding = controls.bound(
            "their-kind", _KINDS[choices.probabilities], lambda k: move("probabilities", kinds[k])
        )
        st.selectbox("The scores are", list(kinds), width=160, **binding)
        binding = controls.bound(
            "their-encoding", choices.encoding or "", lambda e: move("encoding", e.strip() or None)
        )
        st.text_input(CONTROLS["encoding"], placeholder="Detect", width=160, **binding)
        remove = controls.guarded(partial(_remove, session, file))
        st.button("Remove this file", key=f"remove-{file.path}", on_click=remove)
    preview = partial(preview_scores, file.path, choices.roles, choices.encoding)
    parts = session.remembered("score parts", file, preview)
    choose_roles(parts, choices.roles, partial(move, "roles"), "score-role")


def _read(data: Dataset, file: ScoreFile) -> Scores:
    """Read a file, and fit the terms of its correction."""
    choices, params = file.choices, file.params({})
    scored, notices = read_scores(
        file.path, None, choices.probabilities, roles=choices.roles, encoding=choices.encoding
    )
    if choices.unseen is not None:
        scored = replace(scored, seen=~np.isin(scored.class_names, choices.unseen))
    try:
        found, mismatch = matched(data, scored), ""
        scored, notices = found.scored, [*notices, f"It scores the test rows: {found.by}."]
    except InputError as error:
        mismatch = str(error)
    study = CorrectionStudy.fit([scored], params.temperature, params.target_prior)
    return Scores(file, study, mismatch, notices)


def _kept(session: Session) -> dict[str, ScoreFile]:
    """The visitor's files by name. One from kept work of version 1 may belong to no data set."""
    files = {}
    for records in (session.saved_everywhere, session.saved):
        _upgrade(records)
        for name, choices in records.facts(_FILES).all().items():
            for path in records.files(_set(name)):
                files[name] = ScoreFile(path, Choices(**choices), records)
    return files


def _add(session: Session, files: Mapping[str, bytes], progress: object) -> None:
    """Keep an upload, and open it. Only a file that can be read replaces one of its name."""
    ((name, content),) = files.items()
    name, records = plain_name(name), session.saved
    is_new = not records.files(_set(name))
    records.put_files(_set(name), {name: content}, check=lambda at: is_new or read_scores(at[0]))
    records.facts(_FILES).put(name, {})
    _open(session, name)


def _remove(session: Session, file: ScoreFile) -> None:
    file.records.facts(_FILES).delete(file.path.name)
    file.records.remove(_set(file.path.name))
    _open(session, None)


def _open(session: Session, name: str | None) -> None:
    """Make this the open file, with α and β at 0."""
    for key, value in {FILE_KEY: name, **dict.fromkeys(STRENGTH_KEYS.values())}.items():
        session.put(key, value)


def _upgrade(records: Records) -> None:
    """Move the files of kept work of version 1, in which each of the two pages had its own."""
    for old, said in (("scores", "scores-choices"), ("compared scores", "compared scores read as")):
        for path in (paths := records.files(old)):
            kept = records.get(said, {})
            choices = kept.pop("reading", {}) | kept if old == "scores" else kept.get(path.name, {})
            records.put_files(_set(path.name), {path.name: path.read_bytes()}, path.stat().st_size)
            records.facts(_FILES).put(path.name, choices)
        if paths:
            records.remove(old)


def _set(name: str) -> str:
    """The name of the kept set of files that holds this one file."""
    return f"scores in {name}"


def _test_rows(data: Dataset) -> str:
    """The ids and classes of the rows to score, as CSV."""
    return csv_text(pd.DataFrame({"id": data.ids[data.test_rows], "class": data.y_test}))
