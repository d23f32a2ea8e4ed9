"""The words from which roles are proposed. Everything that bzsl infers from a name is here."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

from ..data.names import loose

#: Headers of the class column, best first.
CLASS_HEADERS = ("class", "class name", "classname", "label", "labels", "classes", "species")
#: The same, but only in a table that has none of those: these may be measurements too.
OTHER_CLASS_HEADERS = ("category", "intent", "target", "class id", "label id", "class idx", "y")
#: Words in the header of a column that may give the classes again, as numbers.
CLASS_WORDS = frozenset(("class", "label", "species", "category", "target", "y"))
#: The header of a column that may give the classes at some level.
LEVEL_HEADERS = re.compile(
    ".*(class|label|categor|intent|topic|species|taxon).*"
    "|kingdom|phylum|order|(sub|super)?family|tribe|(sub)?genus"
)
NOTE_HEADERS = ("notes", "remark", "remarks", "comment", "comments")
TEXT_HEADERS = ("text", "sentence", "utterance")
#: Headers of sentences that are read together with the text.
PROSE_HEADERS = re.compile(
    r"(.* )?(title|subject|headline|heading|summary|abstract|body|content|message|question|text)"
    "|description"
)
DESCRIPTION_HEADERS = re.compile(r"(class )?(description|desc|definition|prompt|text)s?[ .#-]*\d*")
#: In a list of classes, these head the names too.
NAME_HEADERS = ("name", "names", "category", "categories", "intent", "intents", "topic", "topics")
#: The headers of a column whose repeating values are groups, and of one whose values may be.
GROUP_HEADERS = re.compile(
    r"(subject|subj|patient|speaker|participant|recording|(cv |k ?)?fold) ?(id|no|number)?|group id"
)
POSSIBLE_GROUP_HEADERS = re.compile(
    "group|session|site|batch|trial|user|person|individual|animal|device|author|writer|[a-z].* id"
)
SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "average", "mean")

YES, NO = ("yes", "y", "true", "t"), ("no", "n", "false", "f", "✗", "✘")
TICKS, DASHES = ("+", "✓", "✔"), ("-", "–", "—")
GAPS = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", "?", *DASHES)
#: The pattern of a cell such as `[1.5, 2]`.
NUMBER_LIST = r"^\[\s*[-+.\d][^\]]*\]$"

_TRAIN, _TEST = ("train", "training", "trainval"), ("test", "testing")
_VAL = ("val", "valid", "validation", "dev")

#: What a row's split may be called. Validation rows train too: bzsl validates on classes.
SPLIT_WORDS = {
    **dict.fromkeys((*_TRAIN, *_VAL, "train val", "train seen", "val seen", "val unseen"), "train"),
    **dict.fromkeys((*_TEST, "test seen", "test unseen"), "test"),
}
#: What a class's role may be called.
ROLE_WORDS = {
    **dict.fromkeys(("seen", "known", "base", *_TRAIN), "seen"),
    **dict.fromkeys(_VAL, "validation"),
    **dict.fromkeys(("unseen", "novel", "zero shot", "zero-shot", *_TEST), "unseen"),
}

_NUMBER = re.compile(r"[+\-−]?(\d[\d.,'’ \u00a0\u202f]*|[.,]\d+)(e[+-]?\d+)?|[+-]?inf", re.I)
_UNNAMED = re.compile(r"|unnamed: \d+(\.\d+)?|\.\.\.\d+")
_IDENTIFIER = re.compile(
    r"(.*[ .-])?(id|uuid)|id .*|index|idx|level \d+|row|row ?(number|num|no|name)s?|#|nr\.?|no\."
    r"|(sample|specimen|class|label) ?(id|idx|index|name|number|no\.?)"
    r"|(image )?(file|path)( ?name)?"
)
# Words that add nothing to the name of a flag, as in "is_training_image".
_FILLERS = re.compile(
    "is|in|for|used?|as|set|split|flag|mask|image|img|row|sample|example|data|class"
)
_SHARD = re.compile(r"[-_. ](\d+[-_]of[-_]\d+(-[0-9a-f]+)?|(part|shard|chunk)[-_ ]?\d+)$", re.I)
_CODES_FILE = re.compile(
    r".*(label|class|cat|synset)\w* ?(map|index|codes|to (name|id)).*|id ?2 ?label|label ?2 ?id"
)
_FLAGS = {
    **dict.fromkeys(_TRAIN, "train"),
    **dict.fromkeys((*_TEST, "holdout", "hold out", "heldout", "held out"), "test"),
    **dict.fromkeys(_VAL, "validation"),
    **dict.fromkeys(("unseen", "zero shot", "zeroshot", "zsl", "novel"), "unseen"),
    **dict.fromkeys(("seen", "seen training", "seen during training"), "seen"),
    **dict.fromkeys(("seen unseen", "seen or unseen", "train or test"), "unclear"),
    **dict.fromkeys(("train test", "test train", "fold", "partition", "subset"), "unclear"),
}

_TRAIN_OR_VAL = "(train|training|trainval|val|valid|validation|dev)( seen| unseen)?"
_TESTING = "(test|testing)( seen| unseen)?"
_FEATURES = "(x|xs|features?|feats?|fea|embeddings?)"
_LABELS = "(y|ys|labels?|targets?)"
_ROWS = "(loc|idx|inds?|index|indices|rows)"

#: Patterns for the name of a file, sheet or array, as `words` spells it. The first match counts.
_NAMED_ROLES = {
    "ignored": r"(readme|licen[cs]e)\b.*|image attribute labels|certainties|bounding boxes",
    "samples": "samples",
    "attribute-names": "predicates|(attributes?|att|attr|predicate) names",
    "attributes": (
        r"attributes?|(original )?att|attrs?|predicate matrix\b.*|class attribute labels\b.*"
        "|side info(rmation)?|class (attributes|embeddings?|vectors)|w2v|word ?(vectors|2 ?vec)"
        r"|glove\b.*|semantics?|signatures?"
    ),
    "class-names": "classes|all ?classes( names)?|class ?names|label names|target names",
    "class-codes": "class codes",
    "seen-classes": "(trainval|train|training|seen) ?(classes|class (names|ids))|seen",
    "validation-classes": "(val|valid|validation) ?classes( ?1)?",
    "unseen-classes": "(test|unseen|novel) ?(classes|class (names|ids))|unseen",
    "role": "(class )?roles?",
    "trainval-rows": f"train ?val {_ROWS}",
    "train-rows": f"(train|training|val seen) {_ROWS}",
    "val-rows": f"(val|valid|validation)( unseen)? {_ROWS}",
    "test-seen-rows": f"test seen {_ROWS}",
    "test-unseen-rows": f"test unseen {_ROWS}",
    "test-rows": f"(test|testing) {_ROWS}",
    "train-features": f"{_TRAIN_OR_VAL} ?{_FEATURES}|{_FEATURES} ?{_TRAIN_OR_VAL}",
    "train-labels": f"{_TRAIN_OR_VAL} ?{_LABELS}|{_LABELS} ?{_TRAIN_OR_VAL}",
    "test-features": f"{_TESTING} ?{_FEATURES}|{_FEATURES} ?{_TESTING}",
    "test-labels": f"{_TESTING} ?{_LABELS}|{_LABELS} ?{_TESTING}",
    "features": f"{_FEATURES}|.* features",
    "labels": f"{_LABELS}|.* labels",
    "id": "ids?|(row|sample|image) ids|images|image files|(.* )?file ?names",
    "group": "(group|subject|patient|speaker|participant|recording)s?( ids?)?|folds",
    "is-train": "train test split|is train(ing)?( image)?|train mask",  # The first is CUB's.
    "is-test": "is test(ing)?|test mask",
    "is-seen": "is seen|seen mask",
    "is-unseen": "is unseen|unseen mask",
    "split": "splits?|subset|partition|fold",
    "train": f"(.* )?{_TRAIN_OR_VAL}( set| data| samples)?",
    "test": f"(.* )?{_TESTING}( set| data| samples)?",
}
#: The roles of a file or sheet that holds a table. An array may take all but the first three.
TABLE_ROLES = ("samples", "train", "test")
ARRAY_ROLES = (*sorted(set(_NAMED_ROLES) - {*TABLE_ROLES, "ignored"}), "ignored")

#: The names that the manual gives. They outrank others for the same role, and need no notice.
STANDARD_NAMES = re.compile(
    "samples|attributes|features|labels|class_names|unseen|is_test|(original_)?att|image_files"
    "|allclasses_names|(trainval|train|val|test_seen|test_unseen)_loc|predicates|groups"
)


def words(name: str) -> str:
    """A name as lower-case words: `isTraining_image` → `is training image`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def role_by_name(name: str) -> str | None:
    """The role that the name of a file (without its ending), sheet or array suggests."""
    spelled = words(name)
    return next((role for role, each in _NAMED_ROLES.items() if re.fullmatch(each, spelled)), None)


def subject_of(name: str) -> str:
    """A name without the words for a split: `birds_train` and `birds_test` have one subject."""
    dropped = {*_TRAIN, *_TEST, *_VAL, "seen", "unseen"}
    return " ".join(word for word in words(name).split() if word not in dropped)


def without_shard(stem: str) -> str:
    """A file's stem without its shard: `train-00000-of-00002` and `train_1` are `train`."""
    plain = re.sub(r"[-_. ]\d+$", "", _SHARD.sub("", stem))
    return plain if role_by_name(plain) in TABLE_ROLES else _SHARD.sub("", stem) or stem


def split_named(folder: str) -> str | None:
    """The split that a name such as `Testing`, `seg_train` or `val2017` mentions, if just one."""
    spelled = re.sub(r"(?<=\D)\d+|(?<=[a-z]{3})(set|data)\b", "", words(folder)).split()
    meanings = SPLIT_WORDS | dict.fromkeys(("eval", "evaluation", "holdout", "heldout"), "test")
    found = {meanings[word] for word in spelled if word in meanings}
    return found.pop() if len(found) == 1 else None


def are_splits(folders: Collection[str]) -> bool:
    """Whether folders are splits. One "train" among others is a class, as is "test tube"."""
    exact = [name for name in folders if loose(name) in SPLIT_WORDS]
    named = [name for name in folders if split_named(name)]
    return len(exact) > 1 or (len(named) > 1 and 2 * len(named) >= len(folders))


def is_numbered_split(name: str) -> bool:
    """Whether a file's stem or a folder's name is such as `split_2` or `att_splits2`."""
    return bool(re.fullmatch(r"(.* )?(split|fold)s? ?\d+", words(name)))


def entries_in(cell: str, default: list[str]) -> list[str]:
    """The entries of a cell such as `["a", "b"]`, or `default` if it is no such list."""
    if re.fullmatch(r"\[([\d'\"].{0,99999})?\]", cell):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return [str(entry).strip() for entry in ast.literal_eval(cell)]
    return default


def classes_in(cells: Collection[str]) -> dict[str, list[str]]:
    """The classes in each distinct cell: one, or several as in `a;b` and `["a", "b"]`, or none."""
    pieces = {cell: [p.strip() for p in re.split("[;|,]", cell) if p.strip()] for cell in cells}
    uses = Counter(loose(piece) for each in pieces.values() for piece in set(each))
    found = {}
    for cell, each in pieces.items():
        # "tench, Tinca tinca" is one class, since its pieces stand in no other cell.
        recur = [uses[loose(piece)] > 1 for piece in each]
        alone = [piece in pieces for piece in each]
        is_several = len(each) > 1 and (any(recur) if re.search("[;|]", cell) else all(alone))
        found[cell] = entries_in(cell, each if is_several or not cell else [cell])
    return found


def names_codes(stem: str) -> bool:
    """Whether a file's stem, such as `label_map`, says that it gives the names of codes."""
    return bool(_CODES_FILE.fullmatch(words(stem)))


def is_code(name: str) -> bool:
    """Whether a class's name is a bare code, such as `3`, `c07` or `n01440764`."""
    return bool(re.fullmatch(r"([a-z]{0,3}|class|label)[ _-]?\d+(\.0)?", name, re.I))


def flag_meaning(name: str) -> str | None:
    """What "yes" means under this name: train, test, validation, seen, unseen, or unclear."""
    spelled = re.sub(r"^is(?=train|test|val|seen|unseen)", "", words(name))
    parts = re.sub(r"(train|training|test)set", r"\1", spelled).split()
    telling = " ".join(word for word in parts if not _FILLERS.fullmatch(word))
    if spelled == "set" or (not telling and "split" in parts):
        return "unclear"
    return _FLAGS.get(telling)


def is_number(cell: str) -> bool:
    """Whether a cell is a number in some convention."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a list of numbers, a truth value or a gap."""
    word = cell.strip().lower()
    is_worded = word in ("true", "false", "yes", "no", "+", *GAPS)
    return is_worded or is_number(word) or bool(re.match(NUMBER_LIST, word))


def is_class_header(header: str) -> bool:
    """Whether a header names the class column, with or without NumPy's comment mark."""
    return len(header) < 40 and loose(header.removeprefix("# ")) in CLASS_HEADERS


def heads_texts(header: str) -> bool:
    """Whether a header, which may still be quoted, names the column of texts."""
    return header.strip('" \n').lower() in TEXT_HEADERS


def is_lone_header(line: str) -> bool:
    """Whether a line is the whole header of a table of one column: of texts, or of classes."""
    return heads_texts(line) or line.strip('" \n').lower() == "class"


def heads_class_list(header: str) -> bool:
    """Whether a header is one that a table of classes and their words may have."""
    is_known = loose(header) in (*CLASS_HEADERS, *NAME_HEADERS) or is_identifier(header)
    return is_known or bool(DESCRIPTION_HEADERS.fullmatch(loose(header)))


def class_prefix(headers: Sequence[str]) -> str:
    """What the headers of one-hot columns all start with, such as `label_`, or ""."""
    match = re.match(r"(class|label|species|category|target)[_ =:.]+", headers[0], re.I)
    return match[0] if match and all(each.startswith(match[0]) for each in headers) else ""


def is_unnamed(header: str) -> bool:
    """Whether a header is blank, or what pandas or R put for a blank."""
    return bool(_UNNAMED.fullmatch(loose(header)))


def is_identifier(header: str) -> bool:
    """Whether a header names an id, an index or a file."""
    spelled = loose(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", header))
    return is_unnamed(header) or bool(_IDENTIFIER.fullmatch(spelled))
