"""Uploaded files of another model's scores, which Prior correction and Compare both read.

The file on the Prior correction page belongs to no data set. It has its own α, β, temperature and
target prior, apart from the sidebar's. The link holds α and β, and the rest is kept with the
visitor's work.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import streamlit as st

from bzsl_core import InputError, Params
from bzsl_core.calibration import CorrectionStudy, preview_scores, read_scores
from bzsl_core.io import RoleMap
from bzsl_core.params import PARAMETERS, STRENGTHS, as_text

from ..hosting.store import plain_name
from ..state.session import Session
from ..widgets import controls
from ..widgets.text import CONTROLS, message_of
from .data.roles import choose_roles

#: The link's key for each strength of the uploaded scores' correction.
STRENGTH_KEYS = {name: f"their.{name}" for name in STRENGTHS}
_FILE, _CHOICES = "scores", "scores-choices"

#: How the visitor says that a file is to be read: the `roles` and `encoding` of `read_scores`.
Reading = dict[str, Any]


@dataclass(frozen=True)
class Choices:
    """What the visitor has said about the file. None leaves it to the file, or to the fit."""

    probabilities: bool | None = None
    reading: Reading = field(default_factory=dict)
    unseen: list[str] | None = None
    temperature: float | None = None
    target_prior: Any = "observed"

    @property
    def params(self) -> Params:
        """The temperature and the target prior, checked."""
        return Params(temperature=self.temperature, target_prior=self.target_prior)


@dataclass(frozen=True)
class CorrectedFile:
    """The file on the Prior correction page, with its correction and its reader's notices."""

    path: Path
    choices: Choices
    study: CorrectionStudy = field(compare=False)
    notices: list[str] = field(compare=False)

    @staticmethod
    def kept_path(session: Session) -> Path | None:
        """Where the visitor's file is, if they have one."""
        return next(iter(session.saved_everywhere.files(_FILE)), None)

    @classmethod
    def read(cls, session: Session, path: Path) -> Self:
        """The file at `kept_path`. It is read again only when a choice changes."""
        choices = Choices(**session.saved_everywhere.get(_CHOICES, {}))
        return session.remembered(_FILE, (path, choices), lambda: cls._fit(path, choices))

    @classmethod
    def _fit(cls, path: Path, choices: Choices) -> Self:
        """Read the file, and fit the terms of its correction."""
        scored, notices = read_scores(path, None, choices.probabilities, **choices.reading)
        if choices.unseen is not None:
            scored = replace(scored, seen=~np.isin(scored.class_names, choices.unseen))
        params = choices.params
        study = CorrectionStudy.fit([scored], params.temperature, params.target_prior)
        return cls(path, choices, study, notices)

    @classmethod
    def keep(cls, session: Session, files: Mapping[str, bytes], choices: Choices) -> None:
        """Keep an upload in place of the last, unless it cannot be read."""
        saved = session.saved_everywhere
        saved.put_files(_FILE, files, check=lambda paths: cls._fit(paths[0], choices))
        saved.put(_CHOICES, asdict(choices))

    def params(self, link: Mapping[str, str]) -> Params:
        """The correction's settings, with the link's α and β. With no unseen class, β is 0."""
        strengths = {}
        for name, key in STRENGTH_KEYS.items():
            stops = {as_text(stop): stop for stop in PARAMETERS[name].stops}
            strengths[name] = stops.get(link.get(key, ""), 0.0)
        if self.study.folds[0].seen.all():
            strengths["beta"] = 0.0
        return self.choices.params.replace(**strengths)

    def move(self, session: Session, name: str, value: Any) -> None:
        """Change α, β or one of the choices."""
        if name in STRENGTH_KEYS:
            session.put(STRENGTH_KEYS[name], as_text(value))
            return
        if name != "unseen":
            value = getattr(self.choices.params.replace(**{name: value}), name)
        session.saved_everywhere.put(_CHOICES, asdict(self.choices) | {name: value})


class _UploadRoles(dict[str, dict[str, str]]):
    """The roles that the visitor has set for each upload's parts, by the upload's id."""


def ask_for_scores(button: str, keep: Callable[[dict[str, bytes], Reading], object]) -> None:
    """Draw an uploader, a button that hands its file to `keep`, and the controls for reading it."""
    session = controls.current_session()
    file = st.file_uploader("Scores", label_visibility="collapsed")
    if file is None:
        st.button(button, disabled=True)
        return
    files, set_roles = {file.name: file.getvalue()}, session.state(_UploadRoles)
    roles, upload = set_roles.get(file.file_id, {}), file.file_id
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = st.container(width="content")
        encoding = st.text_input(CONTROLS["encoding"], placeholder="Detect", width=160).strip()
    reading = {"roles": roles, "encoding": encoding or None}

    def hand_over() -> None:
        try:
            keep(files, reading)
        except InputError as error:
            session.problems.append(message_of(error, "under the uploader"))

    place.button(button, on_click=hand_over)
    parts = session.remembered("score parts", (upload, reading), lambda: _preview(files, reading))
    choose_roles(parts, roles, lambda new: set_roles.update({upload: new}), "score-role")


def _preview(files: Mapping[str, bytes], reading: Reading) -> RoleMap:
    """The role of each part of an upload that is not kept yet."""
    ((name, content),) = files.items()
    with TemporaryDirectory() as folder, suppress(OSError, ValueError):
        (path := Path(folder, plain_name(name))).write_bytes(content)
        return preview_scores(path, **reading)
    return RoleMap()  # Keeping it will say what is wrong with its name.
