"""Step 3, Build: a data set from a scan and its roles. It changes no role, and guesses nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...data import LeftOut, names
from .. import embedded
from ..arrays import Arrays
from ..draft import Draft, left_out
from ..examples import Photos
from ..parts import Parts
from ..photo_files import is_photo, plain
from ..roles import CLASS_PART_ROLES, IGNORED
from ..scan import Scan
from .classes import ClassList, SideTable, find_classes, read_side_table
from .rows import Rows, read_rows
from .splits import ClassMarks, apply_row_split


def build_data_set(parts: Parts) -> Draft:
    """The data set, with all its side information. The first of that is the default."""
    rows, notices = read_rows(parts), parts.scan.decoding.notices
    items = parts.items("attributes", of_source=False)
    sides = [read_side_table(parts, item, rows.class_names) for item in items]
    main = sides[0] if sides else SideTable(parts.scan.label, np.zeros((0, 0)), name="names")
    classes, described = find_classes(parts, rows, main)
    draft = Draft(rows.features, classes.label_positions(rows.labels), {}, rows.is_test)
    draft.ids, draft.examples, draft.notices = rows.ids, rows.examples, notices
    draft.left_out = rows.left_out
    if rows.groups is not None:
        draft.groups = np.unique(rows.groups, return_inverse=True)[1]
    draft.details = {"feature_names": rows.feature_names, "standardize": rows.is_table}
    draft.details["simulated"] = parts.has_mark("bzsl_simulated")
    draft.details["encoder_input"] = rows.encoder_input
    for side in sides or [main]:
        if side.item is None or side.item.file.is_source:
            name = names.unused(side.name, draft.attributes)
            _add_side_table(draft, name, side, classes, parts)
    # Where all the side information is in files of its own, the classes stand in until the end.
    draft.attributes = draft.attributes or {"": pd.DataFrame(index=pd.Index(classes.names))}
    for table in described:
        table.refuse_lookalikes(classes, draft.labels)
        if table.descriptions and table.item and table.item.file.is_source:
            draft.descriptions = table.descriptions_of(classes)
    apply_row_split(parts, draft, rows)
    _mark_classes(parts, draft, classes, rows, described)
    for file, stored in parts.scan.own_arrays.items():
        if "about" in stored and file in parts.files:
            embedded.restore(Arrays(file.name, list(stored.values())), draft)
    draft.left_out += unused_parts(parts, rows)
    _note_files(parts, draft)
    draft.keep_rows(rows.kept)
    add_side_files(parts, draft, classes)
    draft.attributes.pop("", None)
    return draft


def add_side_files(parts: Parts, draft: Draft, classes: ClassList) -> None:
    """Add the side information of each file that was given as that, under the file's stem."""
    items, added = parts.items("attributes", of_source=False), list[str]()
    for file in parts.scan.side_files:
        added.append(name := names.unused(file.path.stem, added))
        item = next((item for item in items if item.file == file), None)
        if item is None or (file.is_source and name in draft.attributes):
            continue
        own_name = names.unused(f"{name} (of the data set)", added)
        draft.attributes = {own_name if n == name else n: t for n, t in draft.attributes.items()}
        side = read_side_table(parts, item, classes.names)
        if side.attribute_names is not None:  # Word vectors may well repeat some word.
            side.refuse_repeats()
        side.rename(dict(zip(classes.ids or (), classes.names, strict=False)), classes)
        _add_side_table(draft, name, side, classes, parts)
        if side.descriptions:
            draft.given_descriptions[name] = side.descriptions_of(classes)


def _add_side_table(
    draft: Draft, name: str, side: SideTable, classes: ClassList, parts: Parts
) -> None:
    draft.attributes[name] = side.frame(classes, parts, draft.left_out)
    if side.attribute_names:
        draft.tables_with_units.append(name)


def _note_files(parts: Parts, draft: Draft) -> None:
    draft.files = [parts.scan.origin(file.path) for file in parts.files]
    if isinstance(examples := draft.examples, Photos) and examples.root.is_file():
        draft.files.append(examples.root)
    elif isinstance(examples, Photos) and examples.stored is None:
        draft.files += [examples.root / examples.start / name for name in examples.names]


def _mark_classes(
    parts: Parts, draft: Draft, classes: ClassList, rows: Rows, tables: list[SideTable]
) -> None:
    """Mark the unseen and validation classes. Lists of rows, and the user's, outrank columns."""
    found = ClassMarks(classes.names, draft.notices)
    if draft.unseen is None and not parts.is_set(*CLASS_PART_ROLES):
        for table in tables:
            for array, role in table.marks:
                found.add_column(array, role, table.rows_of(classes))
        for array, role in rows.class_marks:
            found.add_by_row(array, role, np.where(rows.kept, draft.labels, -1))
    found.add_listed(parts, classes)
    if (unseen := found.unseen()) is not None:
        draft.unseen = unseen
    elif draft.unseen is None and parts.items("unseen-classes"):
        draft.unseen = np.zeros(len(classes.names), dtype=bool)  # An empty list means none.
    if found.validation.any():
        draft.validation = found.validation


def unused_parts(parts: Parts, rows: Rows | None = None) -> Iterator[LeftOut]:
    """What balances the books: the parts with no use, the lines with no values, and other files."""
    ignored: dict[tuple[str, str], list[str]] = {}
    for part in parts.by_address.values():
        if part.role == IGNORED and part.kind != "rows":
            ignored.setdefault((part.kind, part.reason), []).append(part.name)
    for (kind, reason), which in ignored.items():
        what = {"folders": "levels of folders"}.get(kind, f"{kind}s")
        yield left_out("columns" if kind in ("column", "folders") else "files", what, which, reason)
    for item in parts.used:
        lines, columns = parts.passed_over.get(item, ([], []))
        if lines := lines or list(parts.table(item).titles if parts.columns(item) else ()):
            what, reason = f"lines of {item.name}", "it is a title, a comment or the header again"
            yield left_out("lines", what, list(map(str, lines)), reason)
        if columns:
            what = f"columns of {item.name}"
            yield left_out("columns", what, columns, "a list has one value a row")
    photos = rows.examples if rows and isinstance(rows.examples, Photos) else None
    others = _other_files(parts.scan, photos)
    entries = []
    if which := list(filter(is_photo, others)):
        what = "photos" if parts.level("class") is None else "photos outside any class's folder"
        entries.append(left_out("files", what, which, "no row is about it"))
    if which := [name for name in others if not is_photo(name)]:
        what = "files that are not photos" if photos else "files and folders"
        entries.append(left_out("files", what, which, "it holds no data that bzsl needs"))
    parts.notices += [entry.sentence for entry in entries if photos]
    yield from entries


def _other_files(scan: Scan, photos: Photos | None) -> list[str]:
    """The files that are no part and no example, as far as their folders were listed."""
    found = [] if all(tree.is_listed for tree in scan.trees) else list(scan.others)
    folder = (photos.root / photos.start) if photos else None
    used = {plain(f"{folder}/{name}") for name in photos.names} if photos else set()
    read = {file.path for file in scan.files}
    for tree in filter(lambda tree: tree.is_listed, scan.trees):
        unread = [name for name in tree.listing.files if tree.folder / name not in read]
        found += [name for name in unread if plain(f"{tree.origin.absolute()}/{name}") not in used]
    return list(dict.fromkeys(found))
