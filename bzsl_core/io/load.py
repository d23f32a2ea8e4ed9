"""`load_dataset`: one way in for built-in sets, benchmarks and users' files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..data import names
from ..data.dataset import Dataset
from ..data.published import benchmark_of
from ..data.splits import stratified_sample
from ..support.errors import InputError
from ..support.types import Progress, no_progress
from .draft import Draft
from .encoding import encode_draft, with_twins_reported
from .errors import OptionError
from .options import DATA_OPTIONS, Pairs
from .roles import Preview, Reading
from .sources import Source, read_source


def load_dataset(
    source: Source | Sequence[Source],
    *,
    attributes: Source | Sequence[Source] | None = None,
    normalize: str | None = None,
    unseen: Sequence[str] | None = None,
    standardize: bool | None = None,
    fill_gaps: bool = False,
    seed: int = 0,
    sample: float = 1.0,
    roles: Mapping[str, str] | None = None,
    encoding: str | None = None,
    encoder: Source | None = None,
    text_column: str | None = None,
    new_classes: Mapping[str, str] | None = None,
    progress: Progress = no_progress,
) -> Dataset:
    """Load a built-in or fetched set by name, or a folder, a zip, a file or several files.

    attributes   Other side information: a file, or a key in the data set. Of several files, the
                 first is used.
    normalize    "l2" or "zscore", for the attributes.
    unseen       The names of the unseen classes, in place of the file's.
    standardize  Whether models scale features on the training rows. By default, for tables only.
    fill_gaps    Fill missing values with means instead of refusing them.
    seed         For whatever part of the split the file leaves open.
    sample       The share of each class's rows to keep, for a set that is too large.
    roles        What files, sheets, arrays and columns are for, such as {"fold": "split"}.
    encoding     Of text files that are not UTF-8, UTF-16 or Windows-1252.
    encoder      The pretrained model for photos or texts: a hub name or a local folder.
    text_column  The column of texts to encode, if it is not called "text".
    new_classes  Unseen classes to add to photos or texts, as {name: description}.
    progress     Told the share of the encoding that is done.

    The result's `notices` say what was assumed or repaired.
    """
    arguments = locals()
    return Request.of(source, **{name: arguments[name] for name in DATA_OPTIONS}).load(progress)


@dataclass(frozen=True)
class Request:
    """The arguments of `load_dataset`, as a hashable value. `DATA_OPTIONS` describes them.

    Files of side information are in `tables`, and `attributes` is only ever a name, so that a link
    can set it without reaching the disk.
    """

    paths: tuple[Source, ...]
    tables: tuple[Source, ...] = ()
    attributes: str | None = None  # by default, the first of `tables`, or else the file's own
    normalize: str | None = None
    unseen: tuple[str, ...] | None = None
    standardize: bool | None = None
    fill_gaps: bool = False
    seed: int = 0
    sample: float = 1.0
    roles: Pairs = ()
    encoding: str | None = None
    encoder: str | None = None
    text_column: str | None = None
    new_classes: Pairs = ()

    @classmethod
    def of(cls, source: Source | Sequence[Source], **options: Any) -> Self:
        """The request for these arguments of `load_dataset`, or values of the flags."""
        given = _several(options.pop("attributes", None) or ())
        tables = tuple(filter(os.path.isfile, given))
        key = next((str(name) for name in given if name not in tables), None)
        values = {name: DATA_OPTIONS[name].normalized(value) for name, value in options.items()}
        return cls(_several(source), tables, key, **values)

    def with_link(self, link: Mapping[str, str]) -> Self:
        """This request with the options that a link sets. It ignores those that a link may not."""
        allowed = [option for option in DATA_OPTIONS.values() if option.in_link]
        return replace(self, **{o.name: o.parse(link[o.name]) for o in allowed if o.name in link})

    def keywords(self) -> dict[str, Any]:
        """The keyword arguments of `load_dataset` that give this data set, without defaults."""
        values = {name: getattr(self, name) for name in DATA_OPTIONS}
        files = self.named_tables()
        if chosen := self.attributes or next(iter(files), None):
            values["attributes"] = str(files.get(chosen, chosen))
        return {
            name: option.as_python(values[name])
            for name, option in DATA_OPTIONS.items()
            if values[name] != option.default
        }

    def words(self) -> list[str]:
        """The paths and flags that give this data set, not yet quoted for a shell."""
        words = [f"./{path}" if str(path).startswith("-") else str(path) for path in self.paths]
        for name, value in self.keywords().items():
            option = DATA_OPTIONS[name]
            words += option.as_words(option.normalized(value))
        return words

    def named_tables(self) -> dict[str, Source]:
        """The files of side information, each under its stem, numbered if stems repeat."""
        named: dict[str, Source] = {}
        for table in dict.fromkeys(self.tables):
            named[names.unused(Path(table).stem, named)] = table
        return named

    def load(
        self, progress: Progress = no_progress, may_download: bool = True, confined: bool = False
    ) -> Dataset:
        """Read the data set.

        Without `may_download`, an encoder must already be on this machine. If `confined`, a table
        of photo paths may not reach outside its own folder.
        """
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise InputError(f"The seed is {self.seed!r}. Use a whole number of at least 0.")
        if not 0 < self.sample <= 1:
            raise InputError(f"The sample is {self.sample!r}. Use a share above 0, up to 1.")
        reading = self._reading()
        draft = self._draft(reading)
        chosen = encode_draft(
            draft,
            self.attributes or next(iter(self.named_tables()), None),
            encoder=self.encoder,
            new_classes=self.new_classes,
            progress=progress,
            may_download=may_download,
            confined=confined,
        )
        chosen = chosen or next(iter(draft.attributes))
        if chosen not in draft.attributes:
            raise InputError(
                f"{chosen!r} is neither a file nor side information in this data set, which has: "
                f"{', '.join(draft.attributes)}."
            )
        draft.choices += self._choices(chosen)
        if self.unseen is not None:
            draft.choose_unseen(list(map(str, self.unseen)), self.seed)
        if self.standardize is not None:
            draft.details["standardize"] = self.standardize
        data = draft.finish(chosen, self.normalize, self.fill_gaps, self.seed)
        if benchmark := benchmark_of(data):
            data = replace(data, credit=benchmark.credit)
        data = with_twins_reported(data)
        return data if self.sample == 1 else stratified_sample(data, self.sample)

    def _choices(self, side_information: str) -> list[str]:
        """A phrase for each option that is not at its default, but for those that add their own."""
        roles = names.listed([f"{name}={role}" for name, role in self.roles], 4)
        phrases = {
            f"side information: {side_information}": self.attributes or self.tables,
            "features standardised": self.standardize,
            "features not standardised": self.standardize is False,
            "gaps filled with means": self.fill_gaps,
            f"roles set: {roles}": self.roles,
            f"texts from column {self.text_column}": self.text_column,
            f"read as {self.encoding}": self.encoding,
        }
        return [phrase for phrase, applies in phrases.items() if applies]

    def preview(self) -> Preview:
        """The role of each file, sheet, array and column, even if the data would be refused.

        It reads the files, but encodes nothing.
        """
        reading = Reading()
        try:
            reading = self._reading()
            draft = self._draft(reading)
        except InputError as problem:
            return Preview(reading.roles.parts, problem)
        pending = None if draft.features.shape[1] else draft.examples
        return Preview(reading.roles.parts, None, None if pending is None else pending.kind)

    def _reading(self) -> Reading:
        """A fresh reading with this request's options."""
        roles = self.roles + (((self.text_column, "text"),) if self.text_column else ())
        return Reading.of(roles, self.encoding, self.fill_gaps)

    def _draft(self, reading: Reading) -> Draft:
        """What the files hold, with all the notices so far."""
        side_files = {name: Path(table) for name, table in self.named_tables().items()}
        try:
            draft = read_source(self.paths, side_files, self.attributes, reading)
        except OptionError:
            reading.roles.require_fitting()  # A mistyped role is the likelier cause.
            raise
        draft.notices = reading.report()
        return draft


def stamp(files: Iterable[Path]) -> int:
    """A number that changes when one of these files does, or a file appears beside one.

    It reads sizes and times, never contents. Give it `Dataset.files`.
    """
    states: list[tuple[int, int] | None] = []
    for path in dict.fromkeys(each for file in files for each in (file, file.parent)):
        try:
            status = path.stat()
            states.append((status.st_size, status.st_mtime_ns))
        except OSError:
            states.append(None)
    return hash(tuple(states))


def _several(given: Source | Sequence[Source]) -> tuple[Source, ...]:
    """One path or a sequence of them, as a tuple."""
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)
