"""The rules for columns that take more than a line. `propose.COLUMN_RULES` gives their order."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NoReturn

from ...data import names
from .. import vocabulary as known
from ..errors import OptionError, role_error
from ..formats.cell_table import CellTable
from ..parts import count_among, heads_classes, named_features
from ..photo_files import is_photo
from ..roles import FIRST_ROW, IGNORED, MARK_ROLES, NO_LABELS, SPLIT_ROLES
from ..scan import Item
from .column import Column, class_columns, headed, one_hot_columns
from .proposal import Proposal

SAMPLE_ROLES = (
    *("feature", "class", "class-name", "one-hot", "id", "group"),
    *(*SPLIT_ROLES, *MARK_ROLES, "text", "photo", IGNORED),
)
SIDE_ROLES = (
    *("attribute", "category", "class", "class-name", "id"),
    *(*MARK_ROLES, "description", IGNORED),
)
ONE_COLUMN_ROLES = ("class", "class-name", "id", "group", "photo")

_FEW_FEATURES = 8  # Beside a text, so few numbers are notes about it, not its features.
_DISTINCT_NAMES = 0.6  # for each code
_SAMPLE_FLAGS = {"validation": IGNORED, "unclear": "split"}
_SIDE_FLAGS = {"train": "is-seen", "test": "is-unseen", "unclear": "role"}

Found = Iterator[tuple[Column, str]]


@dataclass
class Table:
    """A table whose columns are being given their roles."""

    proposal: Proposal
    item: Item
    kind: str  # "samples", "features", "classes", "new rows" or "scores"
    columns: list[Column]
    roles: dict[Column, str] = field(default_factory=dict)
    by_user: set[Column] = field(default_factory=set)  # those whose role the user set

    @property
    def cells(self) -> CellTable:
        """The table itself."""
        return self.columns[0].table

    @property
    def free(self) -> list[Column]:
        """The columns that have no role yet."""
        return [column for column in self.columns if column not in self.roles]

    def having(self, *roles: str) -> list[Column]:
        """The columns that have one of these roles."""
        return [column for column in self.columns if self.roles.get(column) in roles]

    @property
    def numbers(self) -> list[Column]:
        """The columns that are features or attributes, or will be if no rule says otherwise."""
        free = [c for c in self.free if not (c.holds_words or c.is_headed_as_id or c.counts_rows)]
        notes = (*known.CLASS_HEADERS, *known.NOTE_HEADERS)
        return self.having("feature", "attribute") + [c for c in free if c.word not in notes]

    @property
    def needs_class(self) -> bool:
        """Whether its rows must have classes, and no column gives them yet."""
        is_needed = self.kind in ("samples", "scores") or self.proposal.wanted.is_labelled
        return is_needed and not self.having("class", "one-hot")

    @property
    def lists_classes(self) -> bool:
        """Whether only the classes' names and descriptions are wanted of it."""
        return self.proposal.wanted.what == "class list"

    def seeks(self, kind: str) -> bool:
        """Whether its examples may be of this kind, "text" or "photo", and are not yet found."""
        if self.having("text", "photo"):
            return False
        if self.kind == "new rows":
            return kind in self.proposal.wanted.examples
        has_features = len(self.numbers) > _FEW_FEATURES or any(c.holds_lists for c in self.numbers)
        return not (has_features or self.proposal.offers("features"))

    def ask_which(self, what: str, role: str, candidates: list[Column], more: str = "") -> NoReturn:
        """Ask which of some columns has a role. For the class, suggest one that merges none."""
        which = names.listed([f"{c.name!r} ({len(c.distinct):,} values)" for c in candidates], 8)
        advice = f"{self.cells.label}: more than one column could be {what}: {which}. Say which"
        finest = max(candidates[::-1], key=lambda column: len(column.distinct))
        suggested = finest if role == "class" else candidates[-1]
        raise self.question(advice + more, suggested.name, role)

    def question(self, advice: str, column: str, role: str) -> OptionError:
        """A question about a column. `bzsl start` reads several files, so there it says which."""
        is_one_of_several = self.lists_classes or self.kind == "new rows"
        name = f"{self.item.name}:{column}" if is_one_of_several else column
        return role_error(advice, name, role)


def each(role: str, test: Callable[[Column], object]) -> Callable[[Table], Found]:
    """The function of a rule that gives a role to every free column that passes a test."""
    return lambda table: ((column, role) for column in table.free if test(column))


def model_features(table: Table) -> Found:
    """The columns with the model's feature names."""
    wanted = table.proposal.wanted
    could_be_examples = wanted.examples and len(table.columns) < wanted.n_features
    if wanted.feature_names and table.cells.has_header and not could_be_examples:
        for position in named_features(table.cells, list(wanted.feature_names)):
            yield table.columns[position], "feature"


def one_hot(table: Table) -> Found:
    """Columns of 0 and 1, where no header names a class column."""
    if not table.needs_class or any(c.is_headed_as_class for c in table.free):
        return
    group, rivals = one_hot_columns(table.free), class_columns(table.free)
    rivals = [column for column in rivals if column not in group]
    has_examples = any(c.holds_photos or c.word in known.TEXT_HEADERS for c in table.columns)
    if group and rivals and not known.class_prefix([column.header for column in group]):
        if has_examples:
            more = f", or give {group[0].name!r} and the other flags the role one-hot"
            table.ask_which("the class", "class", [group[0], *rivals], more)
    else:
        yield from ((column, "one-hot") for column in group)


def sample_class(table: Table) -> Found:
    """The class column. A finer level of it is a rival, unless a table of classes decides."""
    if table.having("class", "one-hot"):
        return
    if not table.needs_class:
        yield from ((column, "class") for column in headed(table.free, known.CLASS_HEADERS))
        return
    found = class_columns(table.free)
    if len(found) == 1:
        levels = [c for c in table.free if c.is_headed_as_level and (c.holds_words or c.is_whole)]
        finer = [c for c in levels if len(found[0].distinct) < len(c.distinct) <= len(c.table) / 2]
        found += [column for column in finer if column.determines(found[0])]
    if len(found) > 1 and len({column.word for column in found}) > 1:
        listed = [column for column in found if table.proposal.is_listed(column.distinct)]
        are_alike = all(column.restates(found[0]) for column in found)
        found = listed[:1] or (found[:1] if are_alike else found)
    if len(found) > 1:
        table.ask_which("the class", "class", found)
    yield from ((column, "class") for column in found)


def side_class(table: Table) -> Found:
    """The column that names the classes: by header, or else by holding the expected names."""
    classes, free = table.proposal.classes, table.free
    if table.lists_classes or table.having("class"):
        return
    if (found := headed(free, known.CLASS_HEADERS)) or heads_classes(table.cells, classes):
        yield from ((column, "class") for column in found)
        return
    worded = [column for column in free if column.holds_words and not column.keyword_role]
    unnamed = [c for c in free if table.cells.has_header and known.is_unnamed(c.header)]
    for column in dict.fromkeys([*unnamed, *worded, *free[:1]]):
        texts = column.texts
        could_name = column in (*unnamed, *worded) or not column.repeats
        # Row numbers name the classes only if every label is among them.
        needed = len(classes) if texts[0] in ("0", "1") else len(classes) // 2 + 1
        if could_name and count_among(classes, texts) >= needed:
            yield column, "class"
            return
    yield from ((column, "class") for column in [c for c in worded if not c.repeats][:1])


def listed_class(table: Table) -> Found:
    """In a list of classes: the column headed as their names, or else the one that could be."""
    if not table.lists_classes or table.having("class"):
        return
    found = headed(table.free, (*known.CLASS_HEADERS, *known.NAME_HEADERS))
    if not found:
        free = [c for c in table.free if not (c.is_headed_as_description or c.keyword_role)]
        free = [column for column in free if not column.is_prose] or free
        found = [column for column in free if column.holds_words and not column.holds_codes]
        found = found if found and table.cells.has_header else (found or free)[:1]
    if len(found) > 1:
        table.ask_which("the class", "class", found[::-1])
    yield from ((column, "class") for column in found)


def score_columns(table: Table) -> Found:
    """A class may well be called "index" or "test"; if a row has that label, it is a class."""
    for column in table.having("class")[:1]:
        used = set(names.positions(list(column.distinct), table.cells.header).tolist())
        yield from ((other, "feature") for other in table.free if other.position in used)


def model_answers(table: Table) -> Found:
    """A column such as `predicted` or `confidence`, or whole numbers beside fractional scores."""
    are_fractions = not all(column.is_whole for column in table.having("feature"))
    for column in table.free:
        is_code = are_fractions and column.is_whole and len(column.distinct) > 1
        if is_code or re.fullmatch(r"(y )?pred(icted|ictions?)?( \w+)?|confidence", column.word):
            yield column, IGNORED


def class_name(table: Table) -> Found:
    """A column of words that gives each code in the class column one name.

    Beside bare codes in samples, any header will do. Otherwise it must be such as `label_name`.
    """
    for code in table.having("class")[:1]:
        is_coded, is_side = code.holds_codes, table.kind == "classes"
        for column in (c for c in table.free if c.holds_words and not c.keyword_role):
            is_named, is_level = column.word.endswith(("name", "text")), column.is_headed_as_level
            is_twin = column.word in (f"{code.word} name", f"{code.word} text")
            if is_coded:
                is_likely = is_named or is_level or (code.repeats and not is_side)
            else:
                is_likely = is_named and is_level and not is_side
            # A few codes may share a name. If many do, the column gives a coarser level.
            is_fine = is_twin or len(column.distinct) > _DISTINCT_NAMES * len(code.distinct)
            fits = column.restates(code) or (is_coded and is_fine and code.determines(column))
            if is_likely and fits and not column.is_headed_as_description:
                yield column, "class-name"
                return
            if is_twin and not (is_side or code in table.by_user):
                table.ask_which("the class", "class", [code, column], ", or make the two agree")


def side_code(table: Table) -> Found:
    """The column that holds the labels, or in a list, the codes of classes that share a name."""
    classes = table.proposal.classes
    for named in table.having("class")[:1]:
        if not table.lists_classes and not count_among(classes, named.texts):
            found = [c for c in table.free[:3] if c.distinct >= set(classes)]
            yield from ((column, "id") for column in found[:1] if column.holds_words)
        elif table.lists_classes and named.repeats:
            codes = [c for c in table.free if c.holds_codes and not named.determines(c)]
            for column in [c for c in codes if c.header or not table.cells.has_header][:1]:
                if len(table.columns) > 2:
                    advice = (
                        f"{table.cells.label}: some rows share a name, and differ in "
                        f"{column.name!r}. If they describe one class, ignore that column. If they "
                        "are different classes, make it the id"
                    )
                    raise table.question(advice, column.name, "id")
                yield column, "id"


def needed_flags(table: Table) -> Found:
    """A feature of 0 and 1 may be called "novel" or "test". The model's width shows if it is."""
    numbers = [] if table.having("feature") else table.numbers
    if len(numbers) == table.proposal.wanted.n_features:
        yield from ((c, "feature") for c in numbers if c.flag and c.flag != "unclear")


def groups(table: Table) -> Found:
    """A column such as `subject` whose values repeat. One such as `site` is a question."""
    found = [
        column
        for column in table.free
        if _may_be_groups(column)
        and not any(classes.determines(column) for classes in table.having("class"))
    ]
    # Beside a text, a subject in words is its title, or else may be its topic.
    worded = [c for c in found if c.word == "subject" and c.holds_words and not table.numbers]
    found = [column for column in found if not (column in worded and column.holds_sentences)]
    sure = [column for column in found if column.is_headed_as_group and column not in worded]
    if table.having("group") or len(sure) == 1:
        yield from ((c, "group" if [c] == sure else IGNORED) for c in found)
    elif len(found) > 1:
        table.ask_which("the group", "group", (sure or found)[::-1], ", or give them other roles")
    elif found:
        advice = (
            f"{table.cells.label}: {found[0].name!r} has {len(found[0].distinct):,} values that "
            "repeat. If rows that share one belong together, as a subject's do, it is a group, and "
            "no split will divide one. Give it the role group, feature or ignored"
        )
        raise table.question(advice, found[0].name, "group")


def _may_be_groups(column: Column) -> bool:
    """Whether codes repeat under a group's header. Two may well be a split, or a condition."""
    is_sure = column.is_headed_as_group
    is_headed = is_sure or known.POSSIBLE_GROUP_HEADERS.fullmatch(known.words(column.header))
    fewest = 2 if is_sure and not column.flag else 3
    if not (is_headed and fewest <= len(column.distinct) <= len(column.table) / 2):
        return False
    is_coded = column.is_whole or column.holds_words or column.is_headed_as_id
    return is_coded and not (column.keyword_role or column.holds_photos or column.holds_long_texts)


def flags(table: Table) -> Found:
    """Columns of train and test, or seen and unseen: as words, or as flags under such a header."""
    is_side = table.kind == "classes"
    for column in table.free:
        words = known.words(column.header).split()
        if column.keyword_role or column.word == ("role" if is_side else "split"):
            yield column, "role" if is_side else column.keyword_role or "split"
        elif column.flag:
            is_marked = "unseen" in words if is_side else "fold" in words and column.is_whole
            if is_marked or column.holds_flags:
                special = _SIDE_FLAGS if is_side else _SAMPLE_FLAGS
                yield column, special.get(column.flag, f"is-{column.flag}")


def restated_class(table: Table) -> Found:
    """Columns that give the classes again, or at another level."""
    is_side = table.kind == "classes"
    classes = None if is_side else next(iter(table.having("class")), None)
    for column in table.free:
        words = known.words(column.header)
        numbers_classes = column.is_headed_as_id and words.startswith(("class", "label"))
        is_other = column.word in known.CLASS_HEADERS or (numbers_classes and not is_side)
        if classes and column.holds_words and column.is_headed_as_level:
            is_other |= column.repeats and (
                column.determines(classes) or classes.determines(column)
            )
        elif classes and known.CLASS_WORDS.intersection(words.split()):
            is_other |= column.is_whole and column.repeats and column.restates(classes)
        elif classes and column.is_headed_as_group:
            is_other |= column.repeats and classes.determines(column)
        if is_other:
            yield column, IGNORED


def photos(table: Table) -> Found:
    """Photos' bytes or paths. Beside a text or numbers, paths need the photos to be at hand."""
    if not table.seeks("photo"):
        return
    p, is_new = table.proposal, table.kind == "new rows"
    has_text = not is_new and bool(headed(table.free, known.TEXT_HEADERS))
    has_numbers = not is_new and bool(table.numbers)
    found = [column for column in table.free if column.position in table.cells.photos]
    if not (has_text or has_numbers):
        found += [c for c in table.free if c.holds_photos and not is_photo(c.header)]
    is_rivalled = has_text or (has_numbers and p.class_tables)
    tree = p.scan.tree_of(table.item.file.path)
    if tree and not found and (table.item.file.stem.lower() == "metadata" or not is_rivalled):
        candidates = [c for c in table.free if c.holds_words or c.is_headed_as_id]
        found = [column for column in candidates if column.most(tree.has_photo)]
    yield from ((column, "photo") for column in found[:1])


def texts(table: Table) -> Found:
    """The text, with its title or subject; or else, beside no numbers, the only sentences."""
    if not table.seeks("text"):
        return
    found = headed([column for column in table.free if column.holds_words], known.TEXT_HEADERS)[:1]
    if not found and table.kind != "new rows" and table.numbers and table.proposal.class_tables:
        return
    sentences = [column for column in table.free if column.holds_sentences and column not in found]
    # What is the same throughout a class describes the class, and would give it away.
    for classes in table.having("class"):
        sentences = [c for c in sentences if not (classes.repeats and classes.determines(c))]
    found += [c for c in sentences if known.PROSE_HEADERS.fullmatch(c.word) and len(c.word) < 20]
    others = [c for c in sentences if c not in found and c.word not in known.NOTE_HEADERS]
    if table.kind == "new rows":  # A header with spaces may be the first of the texts.
        others = [] if found else [column for column in others if " " not in column.header]
    rivals = [column for column in others if column.is_prose]
    if not found:
        rivals = rivals or others or [c for c in sentences if c.word in known.NOTE_HEADERS]
        found, rivals = rivals[:1], rivals[1:]
    if rivals:
        more = ", or give several the role text to read them together"
        table.ask_which("the text", "text", [*found, *rivals], more)
    yield from ((column, "text") for column in found)


def missing_header(table: Table) -> None:
    """A column with no header, after columns of values, is a question."""
    cells, is_named = table.cells, table.kind == "new rows" and table.proposal.wanted.feature_names
    if cells.separator and cells.has_header and not is_named:
        start = min((column.position for column in table.numbers), default=len(table.columns))
        for column in table.free:
            if not column.header and column.position > start:
                advice = f"{cells.label}: {column.name} has no header. Name it, or give it a role"
                raise table.question(advice, column.name, IGNORED)


def descriptions(table: Table) -> Found:
    """Columns headed as descriptions, and others of sentences. Beside no numbers, phrases do."""
    for column in table.free:
        is_phrased = column.holds_sentences or (column.holds_words and not table.cells.has_header)
        is_varied = 2 * len(set(column.first)) > len(column.first) and not column.is_headed_as_id
        is_alone = table.lists_classes or not table.numbers
        is_evident = column.is_headed_as_description or column.is_prose
        if is_evident or (is_phrased and is_varied and is_alone):
            yield column, "description"


def beside_words(table: Table) -> Found:
    """What is left in a list of classes."""
    yield from ((column, IGNORED) for column in table.free if table.lists_classes)


def ids(table: Table) -> Found:
    """Of the columns that could name the rows, the likeliest. The others are left out."""
    found = [column for column in table.free if column.is_headed_as_id]
    if table.kind == "classes":
        # Further right, a running number is likelier to be a rank or a count than an index.
        numbers = set(table.numbers)
        leading = takewhile(lambda column: column not in numbers, table.columns)
        found += [c for c in leading if c not in table.roles and c.counts_rows]
    elif table.kind != "new rows" or not table.having("text", "photo"):
        unique = [c for c in table.free if c.holds_words and not c.repeats]
        found += [column for column in unique if len(table.cells) > 1 or column.position == 0]
        found += [column for column in table.free if column.counts_rows]
    found.sort(key=lambda c: (c.word != "id", not c.is_headed_as_id, c.repeats, c.position))
    yield from ((column, IGNORED if rank else "id") for rank, column in enumerate(found))


def beside_examples(table: Table) -> Found:
    """What is left beside texts, photos or the model's features, and words beside a matrix."""
    is_named = table.kind == "new rows" and table.proposal.wanted.feature_names
    is_all = table.having("text", "photo") or (is_named and table.cells.has_header)
    has_matrix = table.kind == "new rows" or (
        table.kind == "samples" and table.proposal.offers("features")
    )
    for column in table.free:
        is_note = column.word in known.TEXT_HEADERS or column.holds_photos or has_matrix
        if is_all or (is_note and column.holds_words):
            yield column, IGNORED


def features(table: Table) -> Found:
    """All that is left. Words among it are a question."""
    free = table.free
    yield from ((column, "feature") for column in free)
    for column in free if len(table.cells) > 1 and not table.needs_class else ():
        if column.holds_words and not any(map(known.is_value, column.first)):
            advice = (
                f"{table.cells.place(0, column.position)} holds "
                f"{names.clipped(column.texts[0])!r}, and no cell of that column is a number. "
                "Write plain numbers, or give the column another role"
            )
            raise table.question(advice, column.name, IGNORED)


def required_columns(table: Table) -> None:
    """Ask for a column that the table must have, or has twice."""
    label, wanted = table.cells.label, table.proposal.wanted
    shown = names.listed([repr(names.clipped(column.name)) for column in table.columns], 6)
    for role in ONE_COLUMN_ROLES:
        if len(found := table.having(role)) > 1:
            which = names.listed([repr(column.name) for column in found], 6)
            advice = f"{label} has several {role} columns: {which}. Rename or ignore all but one"
            raise table.question(advice, found[-1].number, IGNORED)
    is_bare = table.having("attribute", "category") and not table.having(*MARK_ROLES)
    if table.needs_class or (table.kind == "classes" and not (is_bare or table.having("class"))):
        hint = f"{NO_LABELS} Otherwise name" if table.having("text", "photo") else "Name"
        advice = f"{label} has no class column; its columns are {shown}. {hint} the column of"
        raise table.question(f"{advice} classes 'class', or give it that role", "NAME", "class")
    if table.kind == "new rows" and wanted.examples and not table.having("text", "photo"):
        has_room = len(table.columns) >= wanted.n_features > 0
        if not (has_room or any(column.holds_lists for column in table.columns)):
            kind = wanted.examples[0]
            advice = f"{label} has no column of {kind}s; its first row is {shown}."
            likeliest = max(table.columns, key=lambda column: sum(map(len, column.first)))
            if " " in likeliest.header or is_photo(likeliest.header):
                advice += f" Add a header row that names that column {kind!r}, or say it has none"
                raise table.question(advice, FIRST_ROW, "values")
            advice += f" Head one column {kind!r}, or give it that role"
            raise table.question(advice, likeliest.name, kind)
