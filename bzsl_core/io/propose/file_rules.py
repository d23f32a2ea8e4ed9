"""The rules for files, sheets, arrays and folders. `propose.FILE_RULES` gives their order."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ...data import names
from ...support.errors import InputError
from .. import formats
from .. import vocabulary as known
from ..errors import role_error
from ..formats.named_array import count_classes
from ..parts import code_names, count_among, heads_classes, is_word_vectors
from ..roles import (
    CLASS_PART_ROLES,
    IGNORED,
    LAST_FOLDER,
    NO_CLASS,
    NO_LABELS,
    PHOTOS,
    ROW_LIST_ROLES,
    SEVERAL_CLASSES,
    SPLIT_ROLES,
    UNDECIDED,
    Part,
)
from ..scan import FEATURES_FILE, SPLITS_FILE, File, Item
from .proposal import BESIDE, FILE_ROLES, Proposal

_ROW_ROLES = (*known.TABLE_ROLES, "labels", "train-labels", "test-labels")
_HINTS_OF_SIDE_INFORMATION = ("attr", "class", "trait")
_NEARLY_ALL = 0.8  # With this share of distinct classes, a repeat is a slip in the attributes.
_PLAIN_TABLES = (*formats.TEXT_SUFFIXES, ".xlsx", ".parquet", ".jsonl")
_ADDS_TO_A_PAIR = re.compile("split|group|role|is-.*|.*-classes|.*-rows")
_LEVEL_ROLES = ("class", "split", IGNORED)
_SCORE_KEYS = ("scores", "logits", "probabilities")
#: The roles that rows with several classes, or none, may take, and the question about them.
_ROW_QUESTIONS = {
    SEVERAL_CLASSES: (
        (IGNORED, "first-class", "one-class"),
        "holds several classes, {!r} (rows like it: {:,}). bzsl gives a row one class: leave such "
        "rows out (ignored), take the first (first-class), or take the cell as a name (one-class)",
    ),
    NO_CLASS: (
        (IGNORED,),
        "has no value (rows like it: {1:,}). Give each a class, or leave them out (ignored)",
    ),
}

Found = Iterator[tuple[Item | Part, str]]


def file_part(file: File) -> Part:
    """A whole file as a part."""
    is_container = file.suffix in formats.CONTAINER_SUFFIXES
    is_evident = is_container or known.role_by_name(file.stem) in (None, IGNORED)
    choices = ("arrays", IGNORED) if is_container else FILE_ROLES
    return Part((file.name,), "file", choices, is_evident=is_evident)


def _given(p: Proposal, file: File) -> str | None:
    return p.given.of((file.name,), file_part(file).choices)


def numbered_splits(p: Proposal) -> Found:
    """Of folders or files such as `split_1` and `split_2`, the one that the user chose is read."""
    parts = [Part((name,), "folder", ("chosen", IGNORED)) for name in p.scan.numbered_splits]
    given = [p.given.of(part.address, part.choices) for part in parts]
    is_open = given.count("chosen") != 1 and set(given) - {IGNORED}
    for part, role in zip(parts, given, strict=True):
        files, origin = p.scan.numbered_splits[part.name]
        for file in files if role == "chosen" else ():
            p.scan.add(file, origin)
        yield replace(part, is_evident=True), UNDECIDED if is_open else IGNORED
    if is_open:
        which = names.listed([part.name for part in parts], 6)
        advice = f"{p.scan.label} holds several splits: {which}. Say which one is meant"
        raise role_error(advice, parts[0].name, "chosen")


def beside_pair(p: Proposal) -> Found:
    """Beside two files with the manual's names, only lists that add to them are opened."""
    names_given = {file.name.lower() for file in p.scan.files if file.is_source}
    tables = {name.rpartition(".")[0] for name in names_given if name.endswith(_PLAIN_TABLES)}
    for file in p.scan.files:
        name, role, is_needed = file.name.lower(), known.role_by_name(file.stem) or "", True
        if names_given >= {FEATURES_FILE, SPLITS_FILE}:
            is_list = role == "attribute-names" or name == "attributes.txt"
            is_needed = is_list or name in (FEATURES_FILE, SPLITS_FILE)
        elif tables >= {"samples", "attributes"}:
            is_table = name.endswith(_PLAIN_TABLES)
            is_needed = is_table and bool(_ADDS_TO_A_PAIR.fullmatch(role))
            is_needed |= is_table and file.stem.lower() in ("samples", "attributes")
            is_needed |= file.suffix == ".txt" and role.endswith(("-names", "features"))
            is_needed |= file.suffix == ".npy" or known.names_codes(file.stem)
        if (given := _given(p, file)) == IGNORED or not (given or is_needed or file.is_side):
            yield file_part(file), IGNORED


def containers(p: Proposal) -> Found:
    """Files of arrays. A saved model has none that is data."""
    for file in p.scan.files:
        if file.suffix in formats.CONTAINER_SUFFIXES:
            yield file_part(file), "arrays" if any(i.file == file for i in p.all_items) else IGNORED
    yield from ((item, IGNORED) for item in p.all_items if p.offer(item).role == IGNORED)


# The examples


def _has_rows(p: Proposal) -> bool:
    return bool(p.parts.items(*_ROW_ROLES)) or PHOTOS in p.by_address


def _has_classes(p: Proposal, item: Item) -> bool:
    """Whether a table has classes, or names photos that lie in no class's folder."""
    with suppress(InputError):
        has_photos = any(column.holds_photos for column in p.columns(item))
        return p.class_share(item) is not None or (has_photos and not p.class_levels)
    return False


def _split_tables(p: Proposal) -> tuple[list[Item], list[Item]]:
    """The tables of training rows and of test rows. A competition's test.csv has no classes."""
    usable = [i for i in p.free if not i.stored and p.offer(i).role in ("train", "test")]
    usable = [i for i in usable if p.is_set(i) or _is_plain(i) or _has_classes(p, i)]
    train, test = p.offers("train", usable), p.offers("test", usable)
    if any(map(p.is_set, test)) and not any(map(p.is_set, train)):
        train = p.offers("samples") or train
    if train and p.is_classed_table(train[0]):
        test = [item for item in test if p.is_set(item) or p.is_classed_table(item)]
    is_split = (train and test) or len(train) > 1 or any(map(p.is_set, [*train, *test]))
    return (train, test) if is_split or any(item.file.folder for item in train) else ([], [])


def _is_plain(item: Item) -> bool:
    """False for JSON, archives and the files of subfolders, which are often logs or results."""
    suffix = item.file.path.suffix.lower()
    return not item.file.folder and suffix not in (".gz", *formats.JSON_SUFFIXES)


def _best_rows(p: Proposal) -> tuple[str | None, list[Item]]:
    """The best offer of examples that a name makes: its role, and the items that make it."""
    train, test = _split_tables(p)
    offered = {"samples": p.offers("samples"), "train": train, "test": test}
    if p.offers("features") or p.offers("train-features") or not p.class_levels:
        offered |= {role: p.offers(role) for role in ("labels", "train-labels")}
    ranks = {role: p.offer(items[0]).rank[:2] for role, items in offered.items() if items}
    best = min(ranks, key=ranks.__getitem__, default=None)
    return best, offered[best] if best else []


def _unnamed_tables(p: Proposal) -> list[Item]:
    """The tables that nothing has given a role. A lone train or test table is among them."""
    roles: list[str | None] = [None]
    if not (any(_split_tables(p)) or p.parts.items("train", "test")):
        has_train = any(p.offer(item).role == "train" for item in p.all_items)
        roles += ["train"] if has_train else ["test"]
    found = [item for item in p.free if p.offer(item).role in roles and not item.stored]
    return [i for i in found if not (i.file.folder or i.file.is_side) and _is_table(p, i)]


def _is_table(p: Proposal, item: Item) -> bool:
    """False for a text file or a sheet of notes, and for settings in JSON."""
    is_alone = len(p.all_items) == 1 and not p.scan.trees
    if is_alone or (_is_plain(item) and item.file.suffix not in (".txt", ".xlsx")):
        return True
    with suppress(InputError):
        if p.table(item).separator == ":":
            return p.columns(item)[0].holds_photos
        is_pair = len(p.all_items) == 2 and not any(each.stored for each in p.all_items)
        has_numbers = any(known.is_number(column.texts[0]) for column in p.columns(item))
        return is_pair or (len(p.table(item)) > 1 and (has_numbers or _has_classes(p, item)))
    return False


def _surest(items: list[Item]) -> list[Item]:
    """The plain tables among some, if there are any. A .txt file may be a note."""
    return [item for item in items if _is_plain(item) and item.file.suffix != ".txt"] or items


def _shards(p: Proposal, items: Sequence[Item], role: str) -> list[Item]:
    """The items, if they are the shards of one table. Otherwise there must be just one."""
    stems = {known.without_shard(item.file.stem) for item in items}
    are_shards = len(stems) == 1 and stems.isdisjoint(item.file.stem for item in items)
    return list(items) if are_shards or all(map(p.is_set, items)) else [p.sole(items, role)]


def _only_describes(p: Proposal, item: Item) -> bool:
    """Whether a table has just the classes and a column headed as their descriptions."""
    last = p.columns(item)[-1]
    return last.position == 1 and last.is_headed_as_description and last.word != "text"


def samples_by_content(p: Proposal) -> Found:
    """Where no name offers examples, the table whose classes repeat."""
    best, offered = _best_rows(p)
    if best and p.offer(offered[0]).rank[0] != BESIDE:
        return
    tables = _unnamed_tables(p)
    if p.class_levels:
        tables = [i for i in tables if _is_plain(i) or p.names_photos(i)]
    shares = {item: share for item in tables if (share := p.class_share(item)) is not None}
    repeating = [item for item, share in shares.items() if share < 1]
    # A class has one row for each of its descriptions.
    repeating = [i for i in repeating if not _only_describes(p, i)] or repeating
    found = _surest([item for item in repeating if shares[item] < _NEARLY_ALL] or repeating)
    if not (found or best or p.class_levels) and len(found := _surest(tables)) == 2:
        # With one example a class, only the names and lengths can tell two tables apart.
        def unlikeliness(item: Item) -> tuple[object, ...]:
            title = known.words(item.sheet or item.file.stem)
            hints = [hint in title for hint in _HINTS_OF_SIDE_INFORMATION]
            return (*hints, item in shares, -len(p.table(item)))

        found = [min(found, key=unlikeliness)]
    yield from ((item, "samples") for item in (_shards(p, found, "samples") if found else ()))


def named_examples(p: Proposal) -> Found:
    """The tables or the labels that make the best offer."""
    best, offered = (None, []) if _has_rows(p) else _best_rows(p)
    if best in ("train", "test"):
        for role, items in zip(("train", "test"), _split_tables(p), strict=True):
            titles = [i.sheet or known.without_shard(i.file.stem) for i in items if not p.is_set(i)]
            if len(set(map(known.subject_of, titles))) > 1:
                p.sole(items, role)
            yield from ((item, role) for item in items)
    elif best == "train-labels":
        for split in ("train", "test"):
            roles = (f"{split}-labels", f"{split}-features")
            labels, features = (sorted(p.offers(role), key=_split_words) for role in roles)
            if len(labels) != len(features):
                raise p.missing(roles[len(labels) > len(features)])
            for role, items in zip(roles, (labels, features), strict=True):
                yield from ((item, role) for item in items)
    elif best:
        items = _shards(p, offered, best) if best == "samples" else [p.sole(offered, best)]
        yield from ((item, best) for item in items)


def _split_words(item: Item) -> list[str]:
    """The words of a name that say which split it is, by which arrays are paired."""
    name = f"{item.file.folder} {item.own_name}"
    return sorted(set(known.words(name).split()) - set(known.subject_of(name).split()))


def photo_folders(p: Proposal) -> Found:
    """The levels of folders. Of several that could be the class, a table of classes may decide."""
    if _has_rows(p) or p.scan.photos is None:
        return
    named, candidates = dict(enumerate(p.levels)), p.class_levels
    if len(set(map(len, filter(None, p.folders)))) > 1:
        named[-1] = {each[-1] for each in p.folders if each}
    parts = {}
    for at, folders in named.items():
        address = LAST_FOLDER if at < 0 else (f"folder level {at + 1}",)
        shown, is_evident = names.listed(sorted(folders), 3), len(candidates) == 1
        parts[at] = Part(address, "folders", _LEVEL_ROLES, shown, is_evident=is_evident)
    given = {at: p.given.of(part.address, part.choices) for at, part in parts.items()}
    candidates = [] if "class" in given.values() else [at for at in candidates if not given[at]]
    if len(candidates) > 1:
        candidates += [at for at in parts if at < 0]
        candidates = [at for at in candidates if p.is_listed(named[at])][:1] or candidates
    yield Part(PHOTOS, "photos", (), f"{len(p.folders):,} files", is_evident=True), "photo"
    for at, part in parts.items():
        if at == p.split_level and "split" not in given.values():
            yield part, "split"
        elif at in candidates:
            yield part, "class" if len(candidates) == 1 else UNDECIDED
        else:
            yield part, IGNORED
    if len(candidates) > 1:
        which = "; ".join(f"{parts[at].name} ({parts[at].values})" for at in candidates)
        advice = f"{p.scan.label}: more than one level of folders could be the class: {which}"
        raise role_error(f"{advice}. Say which", parts[candidates[-1]].name, "class")


def required_examples(p: Proposal) -> Found:
    """Ask for examples if none were found, and what to do with rows that have not one class."""
    if not (p.parts.items(*_ROW_ROLES) or p.parts.photos_in_classes()):
        has_arrays = any(item.stored or p.offer(item).role == "features" for item in p.all_items)
        raise p.missing("labels" if has_arrays else "samples", hint="" if has_arrays else NO_LABELS)
    arrays = [array for array in p.parts.labels() if array.row_numbers is not None]
    cells = [(array, row, text) for array in arrays for row, text in enumerate(array.texts())]
    classes = known.classes_in({text for _, _, text in cells})
    several = {cell for cell, found in classes.items() if len(found) > 1}
    several = set() if several and p.is_listed(several) else several
    blank = {cell for cell, found in classes.items() if not found or p.codes.get(cell) == ""}
    for address, faulty in ((SEVERAL_CLASSES, several), (NO_CLASS, blank)):
        choices, fault = _ROW_QUESTIONS[address]
        rows, is_given = [c for c in cells if c[2] in faulty], p.given.of(address, choices)
        if rows or is_given:
            yield Part(address, "rows", choices, f"{len(rows):,} rows"), UNDECIDED
        if rows and not is_given:
            array, row, cell = rows[0]
            advice = f"{array.place(row)} {fault.format(names.clipped(cell), len(rows))}"
            p.questions.append(role_error(advice, address[0], IGNORED))


def features(p: Proposal) -> Found:
    """For labels with no values beside them: the named features, or the only matrix that fits."""
    for near in p.parts.items("labels", *known.TABLE_ROLES)[:1]:
        columns, n_rows = p.parts.columns(near), len(p.labels)
        if p.questions or (columns and columns.all("feature", "text", "photo")):
            return
        found = _nearest(p.offers("features"), near)
        if not found:
            found = [item for item in p.matrices(n_rows) if p.offer(item).role is None]
            if not (near.stored or columns):
                found += [item for item in _unnamed_tables(p) if len(p.table(item)) == n_rows]
            pictured = {"img", "image", "images", "visual"}
            found = [i for i in found if pictured & set(known.words(i.own_name).split())] or found
        if not found and columns:
            raise role_error(
                f"{columns.table.label} has no columns of values. Add some, or say which column "
                "holds the features or the texts",
                role="feature",
            )
        if not found:
            raise p.missing("features", f"features for {n_rows} labels")
        yield p.sole(found, "features"), "features"


def _nearest(items: list[Item], near: Item | None) -> list[Item]:
    """The items in the same file as `near`, or else all."""
    return [item for item in items if near and item.file == near.file] or items


def other_data_sets(p: Proposal) -> Found:
    """Files of arrays that have rows of their own, none of which are read."""
    files = {i.file for i in p.free if i.stored and p.offer(i).role in ("features", "labels")}
    files -= {
        i.file for i in p.all_items if p.is_set(i) or p.parts.role(i.address) not in (None, IGNORED)
    }
    yield from ((item, IGNORED) for item in p.free if item.file in files and not item.file.is_side)


def _fitting(p: Proposal, role: str, lengths: Sequence[int]) -> Found:
    """The best list with one of these lengths. One that the user set is taken whatever it has."""
    offers = [item for item in p.free if p.offer(item).role == role]
    for item in sorted(offers, key=lambda item: p.offer(item).rank):
        for length in lengths:
            with suppress(InputError):
                if p.is_set(item) or len(p.vector(item, length).vector()) == length:
                    p.lengths[item] = length
                    yield item, role
                    return


def ids(p: Proposal) -> Found:
    """A list of ids, for examples that are not in a table; and one of groups."""
    for item in p.parts.items("features")[:1] if p.wanted.n_features else ():
        sides = [side for side in item.shape if side != p.wanted.n_features] or item.shape[:1]
        yield from _fitting(p, "id", sides)
    if not p.wanted.n_features and (p.parts.items("labels") or PHOTOS in p.by_address):
        yield from _fitting(p, "id", [len(p.labels)])
    if p.wanted.what == "data set" and all(part.role != "group" for part in p.by_address.values()):
        yield from _fitting(p, "group", [len(p.labels)])


# The classes


def _has_examples(p: Proposal) -> bool:
    return any(part.role in ("text", "photo") for part in p.by_address.values())


def _names_codes(p: Proposal, item: Item) -> bool:
    """Whether an item is a list, or two columns, in which every label has a name of its own."""
    is_named = p.offer(item).role == "class-names" or known.names_codes(item.own_name)
    if item.stored or not (is_named or all(map(known.is_code, p.classes))):
        return False
    with suppress(InputError):
        if not p.scan.is_list(item) and item.file.suffix != ".json":
            last = p.columns(item)[-1]
            if last.position != 1 or last.is_headed_as_description or last.word == "role":
                return False
        codes = code_names(p.scan, item, p.classes)
        return 2 * len({codes[label] for label in p.classes if label in codes}) > len(p.classes)
    return False


def attributes(p: Proposal) -> Found:
    """The part that is named so, or else the only other matrix or table that could be."""
    chosen, has_side_file = p.wanted.side_information, any(f.is_side for f in p.scan.files)
    found = p.offers("attributes") or _unnamed_side_information(p)
    if has_side_file:
        found = [item for item in found if item.stored or item.file.given or item.file.is_side]
    found = [i for i in found if i.own_name == chosen and not p.offer(i).is_standard] or found
    if len(found) > 1 and has_side_file and not any(p.offer(i).is_standard for i in found):
        return
    if all(p.is_set(item) or (item.stored and p.offer(item).is_standard) for item in found):
        yield from ((item, "attributes") for item in found[:1])
    else:
        yield p.sole(found, "attributes"), "attributes"
    if not (found or has_side_file or _has_examples(p) or chosen == "names"):
        raise p.missing("attributes")


def _unnamed_side_information(p: Proposal) -> list[Item]:
    n_rows, classes = len(p.labels), p.classes
    counts = {len(classes), *(max(i.shape) for i in p.offers("class-names") if i.shape)}
    matrices = [item for item in p.matrices(*counts) if not item.file.is_side]
    if found := [item for item in matrices if n_rows not in item.shape or n_rows in counts]:
        return found

    def fits(item: Item) -> bool:
        lists = [p.table(item).header, *(column.texts for column in p.columns(item)[:2])]
        has_classes = any(2 * count_among(classes, texts) > len(classes) for texts in lists)
        is_matrix = len(classes) in (len(p.table(item)), len(p.columns(item)))
        has_classes |= p.class_share(item) == 1 and len(p.table(item)) >= len(classes)
        return has_classes or (is_matrix and not any(c.holds_words for c in p.columns(item)))

    tables = [i for i in _unnamed_tables(p) if _is_plain(i) or fits(i)]
    for item in (i for i in p.free if i.file.suffix == ".json" and p.offer(i).role is None):
        with suppress(InputError):  # An object may give each class its description.
            tables += [item] if item not in tables and fits(item) else []
    tables = [item for item in tables if not _names_codes(p, item)]
    if _has_examples(p):  # They need no side information, so it takes more to count as that.
        tables = [item for item in tables if not p.columns(item)[0].holds_photos]
        tables = [item for item in tables if item.file.suffix != ".txt" or fits(item)]
    tables = _surest(tables)
    found = [item for item in tables if (p.class_share(item) or 1) >= _NEARLY_ALL] or tables
    return found or [item for item in p.offers("class-names") if p.is_table_of_classes(item)]


def side_files(p: Proposal) -> Found:
    """The one table or matrix in each file that was given as side information, and its classes."""
    for file in p.scan.files:
        inside = [item for item in p.all_items if item.file == file and file.is_side]
        free = [item for item in inside if item.address not in p.by_address]
        if free and not any(p.parts.role(item.address) == "attributes" for item in inside):
            matrices = p.matrices(len(p.classes), among=free) or p.matrices(among=free)
            tables = [item for item in free if not item.stored]
            found = p.offers("attributes", free) or matrices or tables
            yield p.sole(found, "attributes"), "attributes"
            if matrices and (lists := p.offers("class-names", free)):
                yield p.sole(lists, "class-names"), "class-names"


def _main(p: Proposal) -> tuple[Item | None, list[str] | None]:
    """The first side information, and the classes that it names, if it does."""
    for item in p.parts.items("attributes", of_source=False)[:1]:
        columns = p.parts.columns(item)
        if columns is None or is_word_vectors(columns, len(p.classes)):
            return item, None
        if named := columns.classes():
            return item, [*named.texts(), *(named.ids or ())]
        return item, columns.table.header if heads_classes(columns.table, p.classes) else None
    return None, None


def class_codes(p: Proposal) -> Found:
    """A list of codes with their names, unless the attributes go by the codes."""
    main, named = _main(p)
    columns = p.parts.columns(main) if main else None
    has_numbers = main and (columns is None or columns.all("attribute", "category"))
    found = p.offers("class-codes")
    if not found and not (has_numbers and (named is None or count_among(p.classes, named))):
        found = [item for item in p.free if p.offer(item).role is None]
        # A numbered list of classes, such as AwA's, gives their order too, and is left for later.
        is_numbered = all(map(str.isdigit, p.classes))
        found += [i for i in p.offers("class-names") if not is_numbered or not _is_plain(i)]
        found = [item for item in found if _names_codes(p, item)]
    if found:
        yield p.sole(found, "class-codes"), "class-codes"


def class_names(p: Proposal) -> Found:
    """A list of the classes, where the side information does not name them as the labels do."""
    main, named = _main(p)
    found = _nearest(p.offers("class-names"), main)
    is_matched = named and count_among([*p.classes, *p.codes], named)
    is_needed = not (is_matched or p.parts.items("class-codes"))
    if found and (is_needed or p.is_set(found[0])):
        yield p.sole(found, "class-names"), "class-names"


def further_attributes(p: Proposal) -> Found:
    """What else the user called so, and the other matrices beside it with one row a class."""
    yield from ((item, "attributes") for item in p.offers("attributes") if p.is_set(item))
    main, _ = _main(p)
    count, n_rows = _n_classes(p), len(p.labels)
    by_column = main is not None and main.file.suffix == ".mat"
    for item in p.matrices() if main and main.file.is_source else ():
        fits = main and item.file == main.file and count in item.shape[: 1 + by_column]
        if fits and (n_rows == count or n_rows not in item.shape):
            yield item, "attributes"


def _n_classes(p: Proposal) -> int:
    """The number of classes, as far as it matters beside a bare matrix."""
    for item in p.parts.items("class-names"):
        return len(p.parts.vector(item).vector())
    main, _ = _main(p)
    if not (main and main.stored and main.stored.is_matrix and all(map(str.isdigit, p.classes))):
        return len(p.classes)
    needed = max(map(int, p.classes), default=0) + ("0" in p.classes)
    needed = needed if needed <= max(main.shape) else len(p.classes)
    return count_classes(main.shape, needed, ": ".join(main.address), main.file.suffix == ".mat")


def attribute_names(p: Proposal) -> Found:
    """A list with one name for each attribute of a bare matrix."""
    sides = []
    for item in p.parts.items("attributes") if p.offers("attribute-names") else ():
        columns, shape = p.parts.columns(item), list(item.shape)
        if columns and not (columns.table.has_header and columns.all("class")):
            shape = [len(columns.table), len(columns.all("attribute"))]
        sides += [side for side in reversed(shape) if side != _n_classes(p)] or shape
    yield from _fitting(p, "attribute-names", sides)


# The split


def _split_offer(p: Proposal, item: Item) -> str | None:
    """An item's offer, or that of an array that is named like a flag or says train and test."""
    role, stored = p.offer(item).role, item.stored
    if role or stored is None or stored.is_matrix:
        return role
    meaning = known.flag_meaning(item.own_name)
    if meaning in ("train", "test", "validation") and stored.holds == "numbers":
        return f"{meaning.removesuffix('idation')}-rows"
    if stored.holds == "text" and len(p.labels) in stored.shape:
        with suppress(InputError):  # It is not needed, so it need not be readable.
            said = {known.SPLIT_WORDS.get(names.loose(t)) for t in set(p.scan.array(item).texts())}
            return "split" if said == {"train", "test"} else None
    return None


def row_split(p: Proposal) -> Found:
    """Lists of rows, or one mark a row, unless the rows came with a split."""
    if not _has_rows(p):
        return
    roles = {item: _split_offer(p, item) for item in p.free}
    found = [item for item, role in roles.items() if role in (*SPLIT_ROLES, *ROW_LIST_ROLES)]
    found.sort(key=lambda i: (p.offer(i).rank[:2], roles[i] in ROW_LIST_ROLES, p.offer(i).rank))
    has_split = any(
        part.role in (*SPLIT_ROLES, "test", "test-labels") for part in p.by_address.values()
    )
    if not found or (has_split and not p.is_set(found[0])):
        return
    for item in found:
        is_list = roles[item] in ROW_LIST_ROLES
        best = next(other for other in found if not is_list or roles[other] == roles[item])
        is_like_first = is_list == (roles[found[0]] in ROW_LIST_ROLES)
        if is_like_first and p.offer(item).rank == p.offer(best).rank:
            yield item, str(roles[item])


def class_roles(p: Proposal) -> Found:
    """Lists of classes, or one mark a class, unless columns or lists of rows say the same."""
    found = [(item, role) for role in CLASS_PART_ROLES for item in p.offers(role)]
    tables = [*p.parts.items(*known.TABLE_ROLES, "class-names"), *filter(None, _main(p)[:1])]
    is_said = bool(p.parts.items("test-unseen-rows"))
    for columns in filter(None, map(p.parts.columns, tables if found else ())):
        for array, _ in columns.arrays("role", "is-seen", "is-unseen"):
            said = {known.ROLE_WORDS.get(names.loose(text), text) for text in set(array.texts())}
            is_said |= len(said) > 1 and not said <= {"seen", "validation", ""}
    if not is_said or any(p.is_set(item) for item, _ in found):
        yield from found


# New rows and scores


def texts_by_line(p: Proposal) -> Found:
    """A .txt file whose first line is neither a header nor numbers."""
    for item in p.free:
        is_likely = "text" in p.wanted.examples and item.file.suffix == ".txt"
        if is_likely and not (p.is_set(item) or p.given.has("text")):
            line = next(p.scan.lines(item), (0, ""))[1]
            cells = [cell.strip('" ').lower() for cell in re.split("[,;|]", line)]
            headers = [c for c in cells if " " not in c and known.PROSE_HEADERS.fullmatch(c)]
            is_header = headers or "\t" in line or set(cells) & set(known.TEXT_HEADERS)
            if not (is_header or all(map(known.is_number, re.split(r"[\s,;]+", line)))):
                yield item, "texts"
        elif p.offer(item).role == "texts":
            yield item, "texts"


def new_rows(p: Proposal) -> Found:
    """The table, or the only matrix that fits the model; and its labels if they are wanted."""
    if not p.parts.items("texts"):
        found = p.offers("features") or p.offers("samples") or p.matrices(p.wanted.n_features)
        yield (item := p.sole(found, "features")), "features"
    if p.wanted.is_labelled and (p.parts.items("texts") or item.stored):
        yield p.sole(p.offers("labels"), "labels"), "labels"
        yield from ((listed, "class-names") for listed in p.offers("class-names")[:1])


def class_list(p: Proposal) -> Found:
    """The file's one list or table, or the one that is named as class names."""
    yield p.sole(p.offers("class-names") or p.free, "class-names"), "class-names"


def scores(p: Proposal) -> Found:
    """The table of scores, or their matrix with its labels and the classes' names."""
    is_set = any(map(p.is_set, p.offers("samples") + p.offers("features")))
    if not any(item.stored for item in p.free):
        titled = [item for item in p.free if names.loose(item.address[-1]) == "scores"]
        yield p.sole(titled if titled and not is_set else p.offers("samples"), "samples"), "samples"
        return
    named = [item for key in _SCORE_KEYS for item in p.free if item.own_name == key]
    if not (found := (p.offers("features") if is_set else named[:1]) or p.matrices()):
        raise p.missing("features", "scores")
    yield p.sole(found, "features"), "features"
    yield p.sole(p.offers("labels"), "labels"), "labels"
    if found := p.offers("class-names"):
        yield p.sole(found, "class-names"), "class-names"


# What is left


def unused(p: Proposal) -> Found:
    """The rest. But what the user named, or gave a role, is used or refused."""
    left = [item for item in p.all_items if item.address not in p.by_address]
    yield from ((item, IGNORED) for item in left if not p.is_set(item))
    for item in filter(p.is_set, left):
        advice = f"{item.name} has the role {p.offer(item).role}, but other parts of the data"
        raise role_error(f"{advice} already say that. Ignore it or them", item.name, IGNORED)
    used = {i.file.given for i in p.all_items if p.is_set(i) or p.parts.role(i.address) != IGNORED}
    used |= {file.given for file in p.scan.files if _given(p, file) or file.is_side}
    used |= {p.scan.photos.origin} if p.scan.photos and PHOTOS in p.by_address else set()
    for file in p.scan.files:
        if file.given == file.path and file.given not in used:
            is_model = "format_version" in p.scan.own_arrays.get(file, ())
            cause = "is a saved model, not data" if is_model else "holds nothing that is needed"
            advice = f"{file.name} was named, but {cause}. Leave it out, or give it a role"
            raise role_error(advice, file.name, IGNORED)
    for tree in p.scan.trees[1:]:
        if tree.origin not in used:
            raise InputError(
                f"{tree.origin} was named, but holds nothing that is needed. Leave it out, or name "
                "the one folder that holds all of the data."
            )
