"""The role that bzsl proposes for each column of a table."""

from collections.abc import Collection, Sequence

from ...data import names
from .. import vocabulary as known
from ..errors import role_error
from ..formats.cell_table import CellTable
from ..formats.numbers import holds_lists
from ..photo_files import is_photo
from ..roles import IGNORED, Reading
from . import column_contents as contents
from .class_column import class_candidates, headed, side_class_candidates
from .columns import SAMPLE_ROLES, SIDE_ROLES, Columns, assign, given_roles

_SAMPLE_FLAGS = {
    "train": "is-train",
    "test": "is-test",
    "validation": IGNORED,
    "seen": "is-seen",
    "unseen": "is-unseen",
    "unclear": "split",
}
_SIDE_FLAGS = {
    **dict.fromkeys(("train", "seen"), "is-seen"),
    **dict.fromkeys(("test", "unseen"), "is-unseen"),
    "validation": "is-validation",
    "unclear": "role",
}
_FEW_FEATURES = 8  # Beside a text, so few numbers are notes about it, not its features.


def sample_columns(
    table: CellTable,
    reading: Reading,
    needs_class: bool = True,
    needs_features: bool = True,
    keep: Collection[int] = (),
    features: Collection[int] | None = None,
    may_skip_words: bool = False,
) -> Columns:
    """The roles in a table with one row an example.

    The columns in `keep` are features whatever they look like. If `features` is given, those
    columns are, and no others. With `may_skip_words`, a column of words is never one.
    """
    kept = {*keep, *(features or ())}

    def propose(roles: list[str | None]) -> None:
        """Fill in the roles that are None."""
        for column, role in enumerate(roles):
            if role is None and column in kept:
                roles[column] = "feature"
        if "class" not in roles:
            for column in class_candidates(table, _free(roles), by_values=needs_class):
                roles[column] = "class"
        has_examples = "text" in roles or "photo" in roles
        for column in _free(roles):
            follows_values = features is None and "feature" in roles[:column]
            roles[column] = _sample_role(table, column, follows_values)
            if roles[column] == "feature":
                is_skipped = may_skip_words and contents.holds_words(table, column)
                is_skipped = is_skipped or _encodes_classes(table, column, roles)
                if has_examples or features is not None or is_skipped:
                    roles[column] = IGNORED
        if needs_class and needs_features and not has_examples:
            _propose_examples(table, roles, reading)

    return assign(table, SAMPLE_ROLES, propose, reading)


def side_columns(table: CellTable, reading: Reading, classes: Sequence[str]) -> Columns:
    """The roles in a table with one row a class. `classes` are the names that it should hold."""

    def propose(roles: list[str | None]) -> None:
        """Fill in the roles that are None."""
        if "class" not in roles:
            for column in side_class_candidates(table, _free(roles), classes):
                roles[column] = "class"
        for column in _free(roles):
            roles[column] = _side_role(table, column, roles)

    return assign(table, SIDE_ROLES, propose, reading)


def _free(roles: list[str | None]) -> list[int]:
    """The columns that have no role yet."""
    return [column for column, role in enumerate(roles) if role is None]


def _sample_role(table: CellTable, column: int, follows_values: bool) -> str:
    """The proposal for a column of a table of examples, other than its class column."""
    header = table.header[column]
    if role := contents.keyword_role(table, column):
        return role
    if names.loose(header) == "split":
        return "split"
    meaning = known.flag_meaning(header)
    is_fold = "fold" in known.words(header).split() and contents.is_whole(table, column)
    if meaning and (is_fold or contents.holds_flags(table, column)):
        return _SAMPLE_FLAGS[meaning]
    if known.is_identifier(header) and known.words(header).startswith(("class", "label")):
        return IGNORED  # It numbers the classes, not the rows.
    if role := _label_role(table, column, follows_values):
        return role
    is_name = contents.holds_words(table, column) and not contents.repeats(table, column)
    is_name = is_name and (len(table) > 1 or column == 0)
    return "id" if is_name or contents.counts_rows(table, column) else "feature"


def _encodes_classes(table: CellTable, column: int, roles: list[str | None]) -> bool:
    """Whether a column such as `target` only repeats the classes, which would give them away."""
    named_so = set(known.words(table.header[column]).split()) & known.CLASS_WORDS
    if not named_so or "class" not in roles or not contents.is_whole(table, column):
        return False
    return contents.repeats(table, column) and contents.restates(
        table, column, roles.index("class")
    )


def _side_role(table: CellTable, column: int, roles: list[str | None]) -> str:
    """The proposal for a column of side information, other than its class column."""
    header = names.loose(table.header[column])
    if header == "role" or contents.keyword_role(table, column):
        return "role"
    meaning = known.flag_meaning(table.header[column])
    is_about_seeing = "unseen" in known.words(header).split()
    if meaning and (is_about_seeing or contents.holds_flags(table, column)):
        return _SIDE_FLAGS[meaning]
    follows_values = "attribute" in roles[:column]
    if role := _label_role(table, column, follows_values):
        return role
    if not contents.holds_words(table, column):
        # Further right, a run of 0, 1, 2… is likelier to be a rank or a count than an index.
        return "id" if not follows_values and contents.counts_rows(table, column) else "attribute"
    if header in (*known.DESCRIPTION_HEADERS, "text"):
        return "description"
    counts = contents.word_counts(table, column)
    return "category" if max(counts.values()) > 1 else IGNORED


def _label_role(table: CellTable, column: int, follows_values: bool) -> str | None:
    """The proposal for a column that its header marks as an id or a note, or that is empty."""
    header = table.header[column]
    if known.is_unnamed(header) and not any(table.texts(column, contents.ROWS_TO_INSPECT)):
        return IGNORED
    if not table.has_header:
        return None
    if not header and follows_values and table.separator:
        raise role_error(
            f"{table.label}: column {column + 1} has no header. Name it, or give it a role",
            table.name(column),
        )
    if names.loose(header) in (*known.CLASS_HEADERS, *known.NOTE_HEADERS):
        return IGNORED
    return "id" if known.is_identifier(header) else None


def _propose_examples(table: CellTable, roles: list[str | None], reading: Reading) -> None:
    """Make a column of texts or of photo paths the examples, where numbers do not say more."""
    given = given_roles(table, SAMPLE_ROLES, reading)
    is_open = [role in ("feature", "id") and not given[column] for column, role in enumerate(roles)]
    features = [column for column, role in enumerate(roles) if role == "feature"]
    candidates = [column for column in range(len(roles)) if is_open[column]]
    worded = [column for column in candidates if contents.holds_words(table, column)]
    numeric = [column for column in features if column not in worded]
    texts = headed(table, worded, known.TEXT_HEADERS)
    if len(numeric) > _FEW_FEATURES or any(holds_lists(table, column) for column in numeric):
        for column in texts:
            roles[column] = IGNORED
        return
    photos = [] if numeric else [c for c in worded if contents.most(table, c, is_photo)]
    if not (texts or photos or numeric):
        sentences = [
            column for column in worded if contents.most(table, column, lambda cell: " " in cell)
        ]
        texts = sentences if len(sentences) == 1 else []
    if texts or photos:
        for column in features:
            roles[column] = IGNORED if is_open[column] else roles[column]
        roles[(texts or photos)[0]] = "text" if texts else "photo"
