"""Moves kept work of version 1, which was folders of JSON files, into the store."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from bzsl_core import InputError

from .store import Records, Store


def migrate_folders(store: Store) -> None:
    """Move the work in `v1/own/SUBJECT/` or `v1/visitors/OWNER/SUBJECT/` into the store.

    A folder held one JSON file for each value or set of files. Each goes once it is in the store,
    so what cannot be read now stays for the next start.
    """
    root = store.folder.parents[1] / "v1" / store.folder.name
    unlimited = store.without_quota()
    for path in sorted(root.glob("*/[!.]*/*.json" if store.quota else "[!.]*/*.json")):
        with suppress(OSError, InputError, ValueError, KeyError, TypeError):
            record = json.loads(path.read_bytes())
            _migrate(Records(unlimited, *path.parts[-3:-1]), record, path.parent)
            path.unlink()
            if "folder" in record:
                shutil.rmtree(path.parent / record["folder"])
            path.parent.rmdir()


def _migrate(records: Records, record: dict[str, Any], folder: Path) -> None:
    """Store one record. Classify turns its own into rows when it has the model that they need."""
    name, value = record["name"], record.get("value", {})
    if "folder" in record:
        files = {file: (folder / record["folder"] / file).read_bytes() for file in record["files"]}
        records.put_files(name, files)
        return
    with records.transaction():
        if name == "link":
            for pin in json.loads(value.pop("pins", "[]")):
                records.facts("pins").put(json.dumps(pin), pin | {"v": "1"})
            # `state.migration` brings the link itself up to date, once its data is loaded.
            records.facts("link").put("version 1", value | {"v": "1"})
        elif "homework" in name.split()[:2]:  # A setting that was handed in becomes a pin.
            records.facts("pins").put(name, value | {"v": "1"})
        elif name == "encoders" or name.split()[1:] == ["opened"]:
            for entry in value:
                records.facts(name).put(entry, True)
        elif name.split()[1:] == ["draft"]:
            records.facts(name).put("link", value)
        else:
            records.put(name, value)
