"""The words from which roles are proposed. Everything that bzsl infers from a name is here."""

import re

from ..data.names import loose

#: Headers of the class column, best first.
CLASS_HEADERS = ("class", "class name", "classname", "label", "labels", "classes", "species")
#: The same, but only in a table that has none of those: these may be measurements too.
OTHER_CLASS_HEADERS = ("category", "intent", "target", "class id", "label id", "class idx", "y")
#: Words in the header of a column that may give the classes again, as numbers.
CLASS_WORDS = frozenset(("class", "label", "species", "category", "target", "y"))
NOTE_HEADERS = ("notes", "remark", "remarks", "comment", "comments")
TEXT_HEADERS = ("text", "sentence", "utterance")
DESCRIPTION_HEADERS = ("description", "descriptions", "definition")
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
_FILLERS = frozenset(
    [
        "is",
        "in",
        "for",
        "use",
        "used",
        "as",
        "set",
        "split",
        "flag",
        "mask",
        "image",
        "img",
        "row",
        "sample",
        "example",
        "data",
        "class",
    ]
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
STANDARD_NAMES = frozenset(
    [
        "samples",
        "attributes",
        "features",
        "labels",
        "class_names",
        "unseen",
        "is_test",
        "att",
        "original_att",
        "image_files",
        "allclasses_names",
        "trainval_loc",
        "train_loc",
        "val_loc",
        "test_seen_loc",
        "test_unseen_loc",
        "predicates",
    ]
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


def flag_meaning(name: str) -> str | None:
    """What "yes" means under this name: train, test, validation, seen, unseen, or unclear."""
    spelled = re.sub(r"^is(?=train|test|val|seen|unseen)", "", words(name))
    parts = re.sub(r"(train|training|test)set", r"\1", spelled).split()
    telling = " ".join(word for word in parts if word not in _FILLERS)
    if spelled == "set" or (not telling and "split" in parts):
        return "unclear"
    return _FLAGS.get(telling)


def is_number(cell: str) -> bool:
    """Whether a cell is a number in some convention."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def is_class_header(header: str) -> bool:
    """Whether a header names the class column, with or without NumPy's comment mark."""
    return len(header) < 40 and loose(header.removeprefix("# ")) in CLASS_HEADERS


def is_unnamed(header: str) -> bool:
    """Whether a header is blank, or what pandas or R put for a blank."""
    return bool(_UNNAMED.fullmatch(loose(header)))


def is_identifier(header: str) -> bool:
    """Whether a header names an id, an index or a file."""
    spelled = loose(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", header))
    return is_unnamed(header) or bool(_IDENTIFIER.fullmatch(spelled))
