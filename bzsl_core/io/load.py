"""`load_dataset`: one way in for built-in sets, benchmarks and users' files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from ..data import LeftOut, names
from ..data.dataset import Dataset
from ..data.diagnostics import leaks
from ..data.published import benchmark_of
from ..data.skill import chance_warning
from ..data.splits import stratified_sample
from ..encoders import TextOptions
from ..support.errors import InputError
from ..support.types import Progress, no_progress
from . import banking77, downloads
from .builders import add_side_files, build_data_set, unused_parts
from .builders.classes import ClassList
from .builtin import BUILT_IN
from .draft import Draft
from .encoding import encode_draft
from .formats import ARRAY_SUFFIXES, TABLE_SUFFIXES, split_name
from .options import DATA_OPTIONS, Pairs
from .propose import Wanted, preview, proposed
from .roles import GivenRoles, RoleMap
from .scan import is_named_as_data

Source: TypeAlias = str | os.PathLike[str]

KNOWN_PREFIX = "bzsl:"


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
    prefix: str = "",
    caption: str = "",
    long_texts: str = "start",
    progress: Progress = no_progress,
) -> Dataset:
    """Load a built-in or fetched set by name, or a folder, a zip, a file or several files.

    Parameters
    ----------
    source : str, path, or a sequence of them
        A name such as "letters", or what docs/formats.md describes. Every file named is used.
    attributes : str, path, or a sequence of them, optional
        Other side information: a file, or a key in the data set. Of several, the first is used.
    normalize : {"none", "range", "l2", "zscore"}, optional
        Of the attributes. By default a table's go by range, if the training rows favour that.
    unseen : sequence of str, optional
        The names of the unseen classes, in place of the file's.
    standardize : bool, optional
        Whether models scale features on the training rows. By default, for tables only.
    fill_gaps : bool
        Fill missing values with means instead of refusing them.
    seed : int
        Draws the validation folds, and whatever part of the split the file leaves open.
    sample : float
        The share of each class's rows to keep, for a set that is too large.
    roles : mapping, optional
        What files, sheets, arrays, columns and folder levels are for, as in {"fold": "split"}.
    encoding : str, optional
        Of text files that are not UTF-8, UTF-16 or Windows-1252.
    encoder : str or path, optional
        The pretrained model for photos or texts: a hub name or a local folder.
    text_column : str, optional
        The column of texts to encode, if its header does not show it.
    new_classes : mapping, optional
        Unseen classes to add to photos or texts, as {name: description}.
    prefix : str
        Put before every text and class name, such as "query: " for E5.
    caption : str
        How a class is put in words, with {} for its name.
    long_texts : {"start", "mean"}
        Of a text too long for the encoder, read the start or take the mean over its pieces.
    progress : callable
        Told the share of the encoding that is done.

    Returns
    -------
    Dataset
        Its `account` says what was read and left out, and its `notices` what was assumed.

    Examples
    --------
    >>> load_dataset("digits").account[0]
    'Read 1,797 rows: ... for training and ... for testing.'
    """
    arguments = locals()
    return Request.of(source, **{name: arguments[name] for name in DATA_OPTIONS}).load(progress)


@dataclass(frozen=True)
class Request:
    """The arguments of `load_dataset`, as a hashable value. `DATA_OPTIONS` describes them.

    Files of side information, and keys after the first, are in `tables`. `attributes` is only ever
    a name, so that a link can set it without reaching the disk.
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
    prefix: str = ""
    caption: str = ""
    long_texts: str = "start"

    @classmethod
    def of(cls, source: Source | Sequence[Source], **options: Any) -> Self:
        """The request for these arguments of `load_dataset`, or values of the flags."""
        given = _several(options.pop("attributes", None) or ())
        key = next((str(name) for name in given[:1] if not _is_file(name)), None)
        tables = given[key is not None :]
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
        given = [str(files.get(n, n)) for n in dict.fromkeys([self.attributes, *files]) if n]
        values["attributes"] = given if len(given) > 1 else next(iter(given), None)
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
            for each in _several(value) if name == "attributes" else [option.normalized(value)]:
                words += option.as_words(each)
        return words

    def named_tables(self) -> dict[str, Source]:
        """The further side information. A file goes by its stem, numbered if stems repeat."""
        named: dict[str, Source] = {}
        for table in dict.fromkeys(self.tables):
            named[names.unused(Path(table).stem if _is_file(table) else str(table), named)] = table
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
        draft = self._draft()
        chosen = encode_draft(
            draft,
            self.attributes or next(iter(self.named_tables()), None),
            list(self.named_tables()),
            encoder=self.encoder,
            options=TextOptions(self.prefix, self.caption, self.long_texts),
            new_classes=self.new_classes,
            progress=progress,
            may_download=may_download,
            confined=confined,
        )
        chosen = chosen or next(iter(draft.attributes))
        draft.choices += self._choices(chosen)
        if self.unseen is not None:
            draft.choose_unseen(list(map(str, self.unseen)), self.seed)
        if self.standardize is not None:
            draft.details["standardize"] = self.standardize
        data = draft.finish(chosen, self.normalize, self.fill_gaps, self.seed)
        if benchmark := benchmark_of(data):
            data = replace(data, credit=benchmark.credit)
        warnings = filter(None, [*leaks(data), chance_warning(data)])
        data = replace(data, notices=(*data.notices, *warnings))
        if self.sample == 1:
            return data
        sample = stratified_sample(data, self.sample)
        before, after = (len(each.train_rows) + len(each.test_rows) for each in (data, sample))
        count = before - after
        rest = LeftOut("rows", count, f"Left out rows ({count:,}) that are not in the sample.")
        return replace(sample, left_out=(*sample.left_out, rest))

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
            f"prefix {self.prefix!r}": self.prefix,
            f"caption {self.caption!r}": self.caption,
            "long texts averaged": self.long_texts == "mean",
            f"read as {self.encoding}": self.encoding,
        }
        return [phrase for phrase, applies in phrases.items() if applies]

    def preview(self) -> RoleMap:
        """The role of each part, and any open question. Nothing is built or encoded."""
        try:
            paths, wanted, _ = self._source([])
        except InputError as problem:
            return RoleMap(questions=(problem,))
        return preview(paths, wanted, *self._reading())

    def _reading(self) -> tuple[GivenRoles, str | None, list[Path]]:
        """The user's roles, the encoding, and the files of side information."""
        side_files = [Path(each) for each in self.named_tables().values() if _is_file(each)]
        return GivenRoles(self.roles, text=self.text_column), self.encoding, side_files

    def _source(self, notices: list[str]) -> tuple[list[Path], Wanted, Draft | str]:
        """The paths to read and what for; and the data set's name, or else a built-in set."""
        if not self.paths or not str(self.paths[0]).strip():
            built_in = ", ".join(BUILT_IN)
            raise InputError(f"No data set was named. Give a path, or one of: {built_in}.")
        name = self._known_name(notices)
        if name in BUILT_IN:
            own = BUILT_IN[name]()
            own.details["name"] = name
            return [], Wanted("side files", classes=list(map(str, own.classes))), own
        paths = [downloads.installed_folder(name)] if name else list(map(_existing, self.paths))
        return paths, Wanted(side_information=self.attributes), name or paths[0].resolve().name

    def _draft(self) -> Draft:
        """What the files hold, with all the notices so far."""
        notices: list[str] = []
        paths, wanted, known = self._source(notices)
        with proposed(paths, wanted, *self._reading()) as parts:
            parts.fill_gaps = self.fill_gaps
            if isinstance(known, Draft):
                draft, classes = known, ClassList(list(wanted.classes), "the data set", notices)
                add_side_files(parts, draft, classes)
                draft.files += [file.path for file in parts.files]
                draft.left_out += unused_parts(parts)
            else:
                draft = build_data_set(parts)
                draft.details["name"] = known
        if paths == [downloads.installed_folder("banking77")]:
            draft.details["credit"] = banking77.CREDIT
        draft.notices = [*notices, *parts.notices, *draft.notices]
        return draft

    def _known_name(self, notices: list[str]) -> str | None:
        """The built-in or fetched set that is named, unless a folder here with its name is data."""
        given = self.paths[0] if len(self.paths) == 1 and isinstance(self.paths[0], str) else ""
        name, folder = given.lower().removeprefix(KNOWN_PREFIX), Path(given)
        if name not in (*BUILT_IN, *downloads.installed()):
            return None
        if not folder.is_dir():
            return name
        # It may just as well hold results, such as the models that were tuned on that set.
        as_folder = replace(self, paths=(folder,), tables=())
        if is_named_as_data(folder) or not as_folder.preview().problem:
            notices.append(
                f"{folder} is a folder here, and was read. For bzsl's own data set of that name, "
                f"write {KNOWN_PREFIX}{folder}."
            )
            return None
        notices.append(
            f"The folder {folder} here does not load as a data set, so bzsl's own set of that "
            f"name was read. For the folder, write .{os.sep}{folder}."
        )
        return name


def known_source(name: str) -> str:
    """How to name a built-in or fetched set here: with `bzsl:` if a folder has its name."""
    return KNOWN_PREFIX + name if Path(name).is_dir() else name


def _existing(source: Source) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110  pathlib raises on an overlong name.
        remedy = f"Check the path, or use a built-in set: {', '.join(BUILT_IN)}."
        if (name := str(source).lower()) in downloads.DOWNLOADS:
            remedy = f"Download it first, with `bzsl fetch {name}`."
        raise InputError(f"There is no file or folder at {path}. {remedy}")
    return path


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


def _is_file(given: Source) -> bool:
    """Whether side information is meant as a file, and not as a key."""
    has_ending = split_name(Path(given))[1] in (*TABLE_SUFFIXES, *ARRAY_SUFFIXES)
    return has_ending or os.path.isfile(given)  # noqa: PTH113  pathlib raises on an overlong name.


def _several(given: Source | Sequence[Source]) -> tuple[Source, ...]:
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)
