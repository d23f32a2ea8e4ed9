"""Turn a draft's photos or texts into features, and its classes' words into side information."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data import names
from ..data.examples import EncoderRecord
from ..encoders import SENTENCE_MODEL, Encoder, TextOptions, class_vectors, default_encoder
from ..support.errors import InputError
from ..support.types import Progress
from . import limits
from .draft import Draft
from .examples import Photos, Texts
from .photo_files import leaves_folder
from .vocabulary import is_code

NAMES, DESCRIPTIONS = "names", "descriptions"  # the tables of side information made from words

_MOST_NAMED = 20


def encode_draft(
    draft: Draft,
    chosen: str | None,
    others: Sequence[str],
    *,
    encoder: str | None,
    options: TextOptions,
    new_classes: Sequence[tuple[str, str]],
    progress: Progress,
    may_download: bool,
    confined: bool,
) -> str | None:
    """Encode whatever a draft holds as photos or words, and return the side information to use.

    `chosen` and `others` name the side information that was asked for. The other arguments are
    those of `load_dataset` and `Request.load`.
    """
    pending = draft.examples if draft.features.shape[1] == 0 else None
    if confined and isinstance(pending, Photos):
        _refuse_outside_paths(pending)
    _take_given_descriptions(draft, chosen)
    if new_classes:
        _add_classes(draft, new_classes)
    words = _words_to_use(draft, chosen, bool(new_classes))
    others_words = [_words_to_use(draft, name, bool(new_classes)) for name in others]
    needs_words = words is not None or any(others_words)
    classes, record = draft.classes, draft.details.get("encoder")
    describer = None
    if isinstance(pending, Photos | Texts):
        name = encoder or default_encoder(pending.kind, words is not None)
        model = Encoder.named(name, may_download, options)
        record = _encode_rows(draft, pending, model, progress)
        describer = model if model.reads("text") else None
    elif not needs_words:
        if encoder:
            draft.notices.append("The encoder was not used, as the data set holds only numbers.")
        return chosen
    if needs_words and describer is None:
        if record is not None and record.text_model:
            describer = Encoder.for_classes(record, may_download, confined)
        else:
            name = SENTENCE_MODEL if pending or not encoder else encoder
            describer = Encoder.named(name, may_download, options)

    draft.attributes = {name: draft.attributes[name] for name in _numeric(draft)}
    if describer is not None:
        record = _describe_classes(draft, classes, describer, record)
    draft.details["encoder"] = record
    if words is not None:
        draft.notices.append(f"The side information is the classes' {words}, encoded as text.")
    codes = [str(name) for name in classes if is_code(str(name))]
    if words == NAMES and 2 * len(codes) > len(classes):
        draft.notices.append(
            f"The classes are bare codes ({names.listed(codes, 3)}), which tell the encoder little "
            "or nothing. Add a list of each code with its name, or a table with descriptions."
        )
    return words or chosen


def _refuse_outside_paths(photos: Photos) -> None:
    """Refuse paths that leave the table's folder, before anything is looked up at them."""
    # Inside a zip, a path can only ever name another member.
    if photos.root.is_dir() and (outside := next(filter(leaves_folder, photos.names), None)):
        raise InputError(
            f"The photo path {outside!r} leads outside the upload. Zip the table together with "
            "its photos, and give their paths from the table's folder."
        )


def _take_given_descriptions(draft: Draft, chosen: str | None) -> None:
    """The chosen file's descriptions replace the data set's. Other files of words stay apart."""
    given = draft.given_descriptions
    name = chosen if chosen in given or draft.descriptions else next(iter(given), None)
    if name in given:
        draft.descriptions = given.pop(name)
        if DESCRIPTIONS not in draft.tables_with_units and DESCRIPTIONS in _numeric(draft):
            draft.attributes[DESCRIPTIONS] = pd.DataFrame(index=draft.classes)


def _add_classes(draft: Draft, new_classes: Sequence[tuple[str, str]]) -> None:
    """Append unseen classes, or describe existing ones. Only words can then describe them all."""
    known = [str(name) for name in draft.classes]
    descriptions, before = list(draft.descriptions or [""] * len(known)), len(known)
    for name, description in new_classes:
        if not name.strip():
            raise InputError("A new class has no name. Give it one.")
        if (position := names.positions([name.strip()], known)[0]) >= 0:
            descriptions[position] = description or descriptions[position]
        else:
            known.append(name.strip())
            descriptions.append(description)
    limits.require_at_most(len(known), limits.MAX_CLASSES, "classes", "The data set")
    added = len(known) - before
    if numeric := [name for name in _numeric(draft) if name not in (NAMES, DESCRIPTIONS)]:
        draft.notices.append(
            f"Left out {names.listed(numeric)}, which cannot describe a class given in words."
        )
    draft.attributes = {NAMES: pd.DataFrame(index=pd.Index(known))}
    draft.descriptions, draft.given_descriptions = descriptions, {}
    draft.choices.append(f"classes added: {names.listed([name for name, _ in new_classes], 6)}")
    if draft.unseen is not None:
        draft.unseen = np.pad(draft.unseen, (0, added), constant_values=True)
    if draft.validation is not None:
        draft.validation = np.pad(draft.validation, (0, added))


def _numeric(draft: Draft) -> list[str]:
    """The names of the tables that hold numbers. The others only list the classes."""
    return [name for name, table in draft.attributes.items() if table.shape[1]]


def _words_to_use(draft: Draft, chosen: str | None, has_new_classes: bool) -> str | None:
    """NAMES or DESCRIPTIONS if the side information must be made from words, and else None."""
    numeric = _numeric(draft)
    best = DESCRIPTIONS if any(draft.descriptions or ()) else NAMES
    if chosen in numeric or (chosen is None and numeric):
        return None
    if chosen == NAMES:
        return NAMES
    if chosen in (None, best, *draft.attributes) or has_new_classes:
        return best
    raise InputError(
        f"{chosen!r} is neither a file nor side information in this data set, which has: "
        f"{', '.join(dict.fromkeys([*numeric, best, NAMES]))}."
    )


def _encode_rows(
    draft: Draft, examples: Photos | Texts, model: Encoder, progress: Progress
) -> EncoderRecord:
    """Fill in the features, drop the rows that have none, and return how they were made."""
    if isinstance(examples, Photos):
        encoded = model.encode_photos(len(examples), examples.content, progress)
        if draft.ids is None:
            draft.ids = np.array(examples.names, dtype=object)
        skipped = [f"{examples.names[row]} ({why})" for row, why in encoded.problems.items()]
        what = "photos that cannot be read"
        if encoded.bit_depth:
            draft.examples = replace(examples, bit_depth=encoded.bit_depth)
            draft.notices.append(f"All 16-bit photos were read as using {encoded.bit_depth} bits.")
    else:
        limits.require_at_most(len(examples), limits.MAX_TEXTS, "texts", "The data set")
        encoded = model.encode_texts(examples.texts, progress)
        ids = np.arange(1, len(examples) + 1) if draft.ids is None else draft.ids
        skipped = [f"row {ids[row]}" for row in encoded.problems]
        what = "empty texts"
    if not encoded.kept.any():
        raise InputError(
            f"There are only {what}: {names.listed(skipped, 3)}. Check the files and the columns."
        )
    if skipped:
        count = f"{len(skipped):,} of {len(examples):,}"
        sentence = f"Skipped {what} ({count}): {names.listed(skipped, _MOST_NAMED)}."
        draft.leave_out(len(skipped), sentence)
    if encoded.n_cut:
        draft.notices.append(
            f"Texts that are too long for the encoder ({encoded.n_cut:,}) were read only in part. "
            "For the mean over their pieces, set --long-texts mean, or Long texts on the Data page."
        )
    draft.keep_rows(encoded.kept)
    draft.features = encoded.features
    # An encoder's features already have one unit, and its geometry is what carries the meaning.
    draft.details |= {"standardize": False, "feature_names": None}
    return replace(model.record(examples.kind), bit_depth=encoded.bit_depth)


def _describe_classes(
    draft: Draft, classes: pd.Index, describer: Encoder, record: EncoderRecord | None
) -> EncoderRecord:
    """Add the tables of encoded descriptions and names, and return the record with their model."""
    wanted: dict[str, list[str] | None] = {NAMES: None}
    if any(draft.descriptions or ()):
        wanted = {DESCRIPTIONS: draft.descriptions, **wanted}
    wanted |= draft.given_descriptions
    made = [name for name in wanted if name not in draft.attributes]
    for name in made:
        vectors = class_vectors(describer, [str(each) for each in classes], wanted[name])
        columns = [f"dimension {d + 1}" for d in range(vectors.shape[1])]
        draft.attributes[name] = pd.DataFrame(vectors, classes, columns)
    model, record = describer.checkpoint, record or describer.record("numbers")
    if record.kind != "numbers" and record.revision == model.revision:
        shared = draft.details.get("shared_space_tables", frozenset())
        draft.details["shared_space_tables"] = shared | frozenset(made)
    return replace(record, text_model=model.name, text_revision=model.revision)
