"""Step 2, Propose: every part gets its role from the first rule in these lists that applies to it.

A role that the user set comes before any rule. When a table gets its role, the rules for columns
follow at once, so that later rules can read its classes. docs/formats.md lists the reasons.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from ...data import names
from ...support.errors import InputError
from .. import vocabulary as known
from ..formats.text import Decoding
from ..parts import Parts
from ..roles import FIRST_ROW, IGNORED, SPLIT_ROLES, UNDECIDED, GivenRoles, Part, RoleMap
from ..scan import Item, Scan, scanned
from . import column_rules as columns
from . import file_rules as files
from .column_rules import Table, each
from .proposal import FILE_ROLES, Proposal, Rule
from .proposal import Wanted as Wanted

_ROWS = ("data set", "labelled rows")
_DATA, _NEW = ("data set",), ("new rows",)

FILE_RULES = (
    Rule("only one numbered split is read", files.numbered_splits, _ROWS),
    Rule("a pair of files with the standard names is all that is needed", files.beside_pair),
    Rule("its ending or name says so, or it is a saved model", files.containers),
    Rule("it is the table whose classes repeat", files.samples_by_content, _ROWS),
    Rule("its name, or its folder's, says that it holds examples", files.named_examples, _ROWS),
    Rule("one level of folders is the split, and one other the class", files.photo_folders, _ROWS),
    Rule("a row needs exactly one class", files.required_examples, _ROWS),
    Rule("it holds one text a line", files.texts_by_line, _NEW),
    Rule("it is the table, or the matrix that fits the model", files.new_rows, _NEW),
    Rule("it holds the scores or their classes", files.scores, ("scores",)),
    Rule("it was given as a list of classes", files.class_list, ("class list",)),
    Rule(
        "it is named as features, or is the only matrix that fits the labels", files.features, _ROWS
    ),
    Rule("its file is another data set", files.other_data_sets, _ROWS),
    Rule(
        "it is named as ids or groups, and has one for each example",
        files.ids,
        (*_ROWS, "new rows", "scores"),
    ),
    Rule("it is named as attributes, or is the only other part that fits", files.attributes, _DATA),
    Rule("it was given as side information", files.side_files, ("data set", "side files")),
    Rule("it gives a name to every label's code", files.class_codes, _ROWS),
    Rule("it lists the classes, which the attributes do not name", files.class_names, _ROWS),
    Rule("it lies beside the attributes, with one row a class", files.further_attributes, _DATA),
    Rule("it has one name for each attribute", files.attribute_names, _DATA),
    Rule("it gives the split, which the rows do not", files.row_split, (*_ROWS, "new rows")),
    Rule("it says which classes are unseen", files.class_roles, ("data set", "scores")),
    Rule("nothing needs it", files.unused),
)

_EXAMPLES = ("samples", "features", "new rows", "scores")
_ENCODED = ("samples", "new rows")
_SIDE = ("classes",)

COLUMN_RULES = (
    Rule("the model has a feature of that name", columns.model_features, _NEW),
    Rule("most rows have a single 1 among these columns", columns.one_hot, _ENCODED),
    Rule("its header names the class, or its words alone repeat", columns.sample_class, _EXAMPLES),
    Rule("it names the classes of the examples", columns.side_class, _SIDE),
    Rule("it names the classes of a list", columns.listed_class, _SIDE),
    Rule("a row has it as its class", columns.score_columns, ("scores",)),
    Rule("it gives the class's code a name", columns.class_name, (*_ENCODED, "classes")),
    Rule("it holds the classes' codes", columns.side_code, _SIDE),
    Rule("the model needs so many features", columns.needed_flags, _NEW),
    Rule("it tells which rows belong together", columns.groups, ("samples", "features")),
    Rule("it says train and test, or seen and unseen", columns.flags),
    Rule("it gives the classes again, or at another level", columns.restated_class),
    Rule("it is empty", each(IGNORED, lambda c: known.is_unnamed(c.header) and not c.first)),
    Rule("it holds photos or their paths", columns.photos, _ENCODED),
    Rule("it holds the text, or its title or subject", columns.texts, _ENCODED),
    Rule("its header marks it as notes", each(IGNORED, lambda c: c.word in known.NOTE_HEADERS)),
    Rule("a column of values needs a header", columns.missing_header),
    Rule("it describes the classes in words", columns.descriptions, _SIDE),
    Rule("it is neither the name nor a description", columns.beside_words, _SIDE),
    Rule("it names or counts the rows, and one such column is the id", columns.ids),
    Rule("it is not what the model is given", columns.beside_examples, _ENCODED),
    Rule("it holds the model's answers", columns.model_answers, ("scores",)),
    Rule("it is left, so it is a feature", columns.features, _EXAMPLES),
    Rule("it holds numbers, or yes and no", each("attribute", lambda c: not c.holds_words), _SIDE),
    Rule("its words repeat", each("category", lambda c: max(c.word_counts.values()) > 1), _SIDE),
    Rule("its words never repeat", each(IGNORED, lambda c: True), _SIDE),
    Rule("a table needs its class column, and only one", columns.required_columns),
)


@contextmanager
def proposed(
    paths: Sequence[Path],
    wanted: Wanted,
    given: GivenRoles | None = None,
    encoding: str | None = None,
    side_files: Sequence[Path] = (),
    stream: bool = False,
) -> Iterator[Parts]:
    """Scan and propose, for Build to go on with inside the block. An open question is raised."""
    with scanned(paths, Decoding(encoding), side_files, wanted.what != "data set", stream) as scan:
        roles = _propose(scan, given or GivenRoles(), wanted)
        if roles.problem:
            raise roles.problem
        scan.decoding.notices[:0] = roles.notices()
        yield Parts(scan, roles.by_address)


def preview(
    paths: Sequence[Path],
    wanted: Wanted,
    given: GivenRoles,
    encoding: str | None,
    side_files: Sequence[Path] = (),
) -> RoleMap:
    """Scan and propose, and go no further. A fault is among the result's questions."""
    try:
        with scanned(paths, Decoding(encoding), side_files, wanted.what != "data set") as scan:
            return _propose(scan, given, wanted)
    except InputError as problem:
        return RoleMap(questions=(problem,))


def _propose(scan: Scan, given: GivenRoles, wanted: Wanted) -> RoleMap:
    """The roles of a scan's parts. A question about a file ends the search; it is in the result."""
    p = Proposal(scan, given, wanted)
    try:
        for rule in FILE_RULES:
            for part, role in rule.found(p, wanted.what):
                if isinstance(part, Part):
                    p.settle(part, role, rule.reason)
                else:
                    _settle_item(p, part, role, rule.reason)
    except InputError as question:
        p.questions.append(question)
    for item in scan.item_at.values():
        p.settle(_item_part(item), UNDECIDED, "a question is open")
    for file in scan.files:
        if file.suffix != ".xlsx":
            p.settle(files.file_part(file), UNDECIDED, "a question is open")
    questions = (*given.misfits(), *p.questions, *given.strays(list(p.by_address)))
    return RoleMap(MappingProxyType(p.by_address), questions)


def _item_part(item: Item) -> Part:
    kind = "file" if len(item.address) == 1 else "sheet" if item.sheet else "array"
    choices = known.ARRAY_ROLES if item.stored else FILE_ROLES
    return Part(item.address, kind, choices, item.stored.summary if item.stored else "")


def _settle_item(p: Proposal, item: Item, role: str, reason: str) -> None:
    """Give an item its role, and then its first row and its columns theirs."""
    offer, kind = p.offer(item), _kind_of_table(p, item, role)
    if role == IGNORED:
        # An unused array may be a split under a name that bzsl does not know.
        is_evident = offer.role == IGNORED or (offer.role is None and not item.stored)
    else:
        is_alone = not item.file.is_source or p.wanted.what in ("new rows", "scores", "class list")
        is_evident = offer.is_standard or item.own_name.startswith("att_") or is_alone
    part = replace(_item_part(item), is_evident=is_evident)
    if kind:
        table = p.table(item)
        part = replace(part, values=f"{len(table):,} rows, {len(table.header):,} columns")
    p.settle(part, role, reason)
    if role not in (IGNORED, "texts", "class-codes"):
        p.take(p.first_row(item, not kind, p.lengths.get(item)))
    if role == "class-names" and not kind:
        p.take(p.numbers_in_front(item))
    if kind:
        _settle_columns(Table(p, item, kind, p.columns(item)))


def _kind_of_table(p: Proposal, item: Item, role: str) -> str | None:
    """Which rules apply to an item's columns, or None if it is an array or a list."""
    if item.stored:
        return None
    if role == "attributes" or (role == "class-names" and p.is_table_of_classes(item)):
        return "classes"
    if role not in known.TABLE_ROLES and not role.endswith("features"):
        return None
    if p.wanted.what in ("new rows", "scores"):
        return p.wanted.what
    return "samples" if role in known.TABLE_ROLES else "features"


def _settle_columns(table: Table) -> None:
    """Give each column the user's role, or else that of the first rule that applies to it."""
    p, cells = table.proposal, table.cells
    choices = columns.SIDE_ROLES if table.kind == "classes" else columns.SAMPLE_ROLES
    reasons = {}
    for column in table.columns:
        given = (p.given.of((*cells.address, n), choices) for n in (column.number, column.name))
        if role := next(filter(None, given), None):
            table.roles[column], reasons[column] = role, "you set it"
    table.by_user, given_roles = set(table.roles), set(table.roles.values())
    taken = given_roles & set(columns.ONE_COLUMN_ROLES)
    taken |= set(SPLIT_ROLES) if given_roles & set(SPLIT_ROLES) else set()
    for rule in COLUMN_RULES:
        try:
            for column, role in rule.found(table, table.kind):
                if column not in table.roles:
                    table.roles[column] = IGNORED if role in taken else role
                    reasons[column] = "you gave another its role" if role in taken else rule.reason
        except InputError as question:
            p.questions.append(question)
    uses = Counter([*cells.header, FIRST_ROW, *(column.number for column in table.columns)])
    for column in table.columns:
        address = (*cells.address, column.name if uses[column.header] == 1 else column.number)
        role, first = table.roles[column], cells.texts(column.position, 3)
        values = ", ".join(names.clipped(cell, 24) for cell in first)
        is_blank = not (column.header or any(first))
        is_evident = is_blank or role in (choices[0], column.word, "one-hot")
        is_set, reason = column in table.by_user, reasons[column]
        p.by_address[address] = Part(
            address, "column", choices, values, role, reason, is_set, is_evident
        )
