"""A visitor's trial edits of side information and members. The link holds them, under `edits`."""

import json
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from bzsl_core import InputError
from bzsl_core.encoders import encode_classes
from bzsl_core.inspection import words_for

from ..hosting.host import Workspace
from .view import View

#: What exported code calls the edited table.
FILE_NAME = "edited-attributes.csv"

_MOST_CHARACTERS = 2500  # Once quoted, the link still passes a proxy's usual limit of 8 kB.

#: "class", the "table" that it was made on, and one of "text", "values" by attribute and "members".
Edit: TypeAlias = dict[str, Any]


class WhatIf:
    """The edits of a view's classes, oldest first, and the table and the view that they give."""

    def __init__(self, view: View) -> None:
        self.original = view
        self._table_name = f"{view.data.attribute_name} {view.workspace.request.normalize}"
        self._adopt_kept_edits()
        session = view.session
        text = session.link.get("edits", "[]")
        try:
            self._all, self.table = session.remembered(
                "what if", (view.workspace, text), lambda: self._read(text)
            )
        except InputError as error:
            session.problems.append(f"The link's edits are left out, so scores differ. {error}")
            del session.link["edits"]
            self._all, self.table = [], view.data.attributes

    @property
    def edits(self) -> list[Edit]:
        """Those that were made on the open table."""
        return [edit for edit in self._all if edit["table"] == self._table_name]

    @property
    def has_edited_table(self) -> bool:
        """Whether any of them changes the side information."""
        return any("members" not in edit for edit in self.edits)

    @property
    def view(self) -> View:
        """The view with the edits made. Its exports read any edited table from FILE_NAME."""
        if not self.edits:
            return self.original
        workspace, setting = self.original.workspace, self.original.setting
        members = {edit["class"]: edit["members"] for edit in self.edits if "members" in edit}
        explorer, request = self.original.explorer.with_members(members), workspace.request
        if self.has_edited_table:
            explorer = explorer.with_attributes(self.table)
            request = replace(request, tables=(FILE_NAME,), attributes=None, normalize="none")
        if setting.origin == "search":  # The search ran on the classes as they were.
            setting = replace(setting, origin="given")
        edited = Workspace(request, explorer.data, workspace.caches)
        return replace(self.original, workspace=edited, setting=setting)

    def text_of(self, name: str) -> str:
        """The words that now stand for a class."""
        data = self.original.data
        texts = [edit["text"] for edit in self.edits if edit["class"] == name and "text" in edit]
        return texts[-1] if texts else words_for(data, data.class_names.index(name))

    def set_members(self, name: str, members: list[str]) -> None:
        """Put these seen classes first in a class's meta-class."""
        self._add({"class": name, "members": members})

    def set_values(self, name: str, values: list[float]) -> None:
        """Give a class other attributes. Values that the model cannot take are refused."""
        self._add({"class": name, "values": self._differences(self.table, name, values)})

    def set_text(self, name: str, text: str) -> None:
        """Describe a class in other words."""
        self._vector(name, text, may_download=self.original.session.host.is_local)
        self._add({"class": name, "text": text})

    def undo(self) -> None:
        """Take back the last edit."""
        self._write([*self._on_other_tables(), *self.edits[:-1]])

    def reset(self) -> None:
        """Take back every edit."""
        self._write(self._on_other_tables())

    def _on_other_tables(self) -> list[Edit]:
        """The edits that wait for other side information to be chosen again."""
        return [edit for edit in self._all if edit["table"] != self._table_name]

    def _add(self, edit: Edit) -> None:
        """Put one more edit in the link, once the model has shown that it takes it."""
        edits = [*self._all, edit | {"table": self._table_name}]
        if len(text := _as_text(edits)) > _MOST_CHARACTERS:
            raise InputError(
                "The link has no room for more edits. Undo some, or download the edited table and "
                "add it on the Data page."
            )
        self._read(text)
        self._write(edits)

    def _write(self, edits: list[Edit]) -> None:
        """Put the edits in the link."""
        self.original.session.put("edits", _as_text(edits) if edits else None)

    def _read(self, text: str) -> tuple[list[Edit], pd.DataFrame]:
        """The edits in a link's text, and the (C, A) attributes with them made."""
        data = self.original.data
        table, columns = data.attributes.astype(float), list(map(str, data.attributes.columns))
        try:
            edits = list(json.loads(text))
            for edit in (edit for edit in edits if edit["table"] == self._table_name):
                row = data.class_names.index(edit["class"])
                if "text" in edit:
                    table.iloc[row] = self._vector(edit["class"], edit["text"])
                for column, value in edit.get("values", {}).items():
                    table.iloc[row, columns.index(column)] = float(value)
                if "members" in edit:
                    self.original.explorer.with_members({edit["class"]: edit["members"]})
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InputError("They do not fit this data set's classes and attributes.") from None
        if edits:
            self.original.explorer.with_attributes(table)
        return edits, table

    def _vector(self, name: str, text: str, may_download: bool = False) -> list[float]:
        """The attributes that some words give a class."""
        data = self.original.data
        if data.encoder is None or not data.is_described_in_words or not isinstance(text, str):
            raise InputError("This data set's classes are not described in words.")
        return encode_classes(data.encoder, [name], [text], may_download=may_download)[0].tolist()

    def _differences(self, table: pd.DataFrame, name: str, values: list[float]) -> dict[str, float]:
        """Those of `values` that differ from a class's row in `table`, by attribute."""
        row = table.iloc[self.original.data.class_names.index(name)]
        pairs = zip(row.items(), values, strict=True)
        return {str(column): new for (column, old), new in pairs if new != old}

    def _adopt_kept_edits(self) -> None:
        """Move into the link any edits that are kept as a record, each with a class's whole row."""
        session, data = self.original.session, self.original.data
        name = f"what if {self._table_name}"
        if "edits" in session.link or not (kept := session.saved.get(name)):
            return
        table, edits = data.attributes.astype(float), []
        for old in kept:
            # A file that was opened by its path may have changed since.
            if old["class"] not in data.class_names or len(old["values"]) != table.shape[1]:
                continue
            values = self._differences(table, old["class"], old["values"])
            table.iloc[data.class_names.index(old["class"])] = old["values"]
            change = {"text": old["text"]} if "text" in old else {"values": values}
            edits.append({"class": old["class"], "table": self._table_name} | change)
        self._write(edits)
        session.address()  # This keeps the link, before the record goes.
        if session.kept_link(session.link["data"]).get("edits") == session.link.get("edits"):
            session.saved.remove(name)


def _as_text(edits: list[Edit]) -> str:
    """Edits as a link holds them."""
    return json.dumps(edits, separators=(",", ":"))
