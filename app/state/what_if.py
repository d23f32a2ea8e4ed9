"""A visitor's trial edits of the side information. They are kept with the data set."""

from dataclasses import replace
from typing import Any

import pandas as pd

from bzsl_core.encoders import encode_classes

from ..hosting.host import Workspace
from .view import View

#: What exported code calls the edited table.
FILE_NAME = "edited-attributes.csv"


class WhatIf:
    """The edits of a view's attribute table. Each has "class", "values", and perhaps "text"."""

    def __init__(self, view: View) -> None:
        self.original = view
        request = view.workspace.request
        self._name = f"what if {view.data.attribute_name} {request.normalize}"
        classes, width = set(view.data.class_names), view.data.attributes.shape[1]
        kept = view.session.saved.get(self._name, [])
        # A file that was opened by its path may have changed since.
        self.edits: list[dict[str, Any]] = [
            edit for edit in kept if edit["class"] in classes and len(edit["values"]) == width
        ]

    @property
    def view(self) -> View:
        """The view on the edited table, whose exports read that table from FILE_NAME."""
        if not self.edits:
            return self.original
        workspace = self.original.workspace
        data = self.original.explorer.with_attributes(self.table).data
        request = replace(workspace.request, tables=(FILE_NAME,), attributes=None, normalize=None)
        setting = self.original.setting
        if setting.origin == "search":
            setting = replace(setting, origin="given")  # The search ran on the table as it was.
        edited = Workspace(request, data, workspace.caches)
        return replace(self.original, workspace=edited, setting=setting)

    @property
    def table(self) -> pd.DataFrame:
        """(C, A): the attributes with every edit made."""
        data = self.original.data
        table = data.attributes.copy()
        for edit in self.edits:
            table.iloc[data.class_names.index(edit["class"])] = edit["values"]
        return table

    def text_of(self, name: str) -> str:
        """The words that now stand for a class."""
        data = self.original.data
        texts = [edit["text"] for edit in self.edits if edit["class"] == name and "text" in edit]
        if texts:
            return texts[-1]
        if data.descriptions and data.attribute_name == "descriptions":
            return data.descriptions[data.class_names.index(name)] or name
        return name

    def set_values(self, name: str, values: list[float], **more: str) -> None:
        """Give a class other attributes. Values that the model cannot take are refused."""
        table = self.table
        table.iloc[self.original.data.class_names.index(name)] = values
        self.original.explorer.with_attributes(table)
        self._keep([*self.edits, {"class": name, "values": values, **more}])

    def set_text(self, name: str, text: str) -> None:
        """Describe a class in other words."""
        encoder, is_local = self.original.data.encoder, self.original.session.host.is_local
        assert encoder is not None
        vectors = encode_classes(encoder, [name], [text], may_download=is_local)
        self.set_values(name, vectors[0].tolist(), text=text)

    def undo(self) -> None:
        """Take back the last edit."""
        self._keep(self.edits[:-1])

    def reset(self) -> None:
        """Take back every edit."""
        self._keep([])

    def _keep(self, edits: list[dict[str, Any]]) -> None:
        """Store the edits."""
        self.original.session.saved.put(self._name, edits)
