"""Uploaded files of another model's scores, which Prior correction and Compare both read.

The file on the Prior correction page belongs to no data set. It has its own α, β, temperature and
target prior, apart from the sidebar's. The link holds α and β, and the rest is kept with the
visitor's work.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import streamlit as st

from bzsl_core import Params
from bzsl_core.calibration import CorrectionStudy
from bzsl_core.io import read_scores
from bzsl_core.params import PARAMETERS, STRENGTHS, as_text

from ..state.session import Session
from ..widgets import controls

#: The link's key for each strength of the uploaded scores' correction.
STRENGTH_KEYS = {name: f"their.{name}" for name in STRENGTHS}
_FILE, _CHOICES = "scores", "scores-choices"

#: The role that the visitor has set for a column or an array, by its name.
Roles = dict[str, str]


@dataclass(frozen=True)
class Choices:
    """What the visitor has said about the file. None leaves it to the file, or to the fit."""

    probabilities: bool | None = None
    roles: Roles = field(default_factory=dict)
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
        scored, notices = read_scores(path, None, choices.probabilities, roles=choices.roles)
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


def ask_for_scores(button: str, keep: Callable[[dict[str, bytes], Roles], object]) -> None:
    """Draw an uploader of one file, and a button that hands it to `keep` with its roles."""
    file = st.file_uploader("Scores", label_visibility="collapsed")
    files = {file.name: file.getvalue()} if file else {}
    st.button(button, disabled=not files, on_click=controls.guarded(keep), args=(files, {}))
