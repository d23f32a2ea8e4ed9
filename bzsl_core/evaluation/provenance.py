"""How a result came about. Every record, export and saved model carries this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from ..data.dataset import Dataset
from ..families.registry import describe, family_of, is_transductive
from ..params import Params, is_corrected
from ..support.errors import InputError

NOT_ZERO_SHOT = "Not strictly zero-shot: labels of unseen classes were used."
ZERO_SHOT = "No labels of unseen classes were used in fitting."
TRANSDUCTIVE = "Transductive: the model adapted to the rows that it classified, without labels."
#: The mark of features from an encoder. `EncoderRecord.caveat` is its sentence.
PRETRAINED = "Pretrained encoder"
#: What `Dataset.choices` says of side information that the user changed.
EDITED = "attributes edited"

#: Where the settings came from, by the word that a link holds.
ORIGINS = {
    "search": "chosen by the search on validation",
    "stopped": "the best so far of a search on validation that was stopped",
    "validation": "chosen by hand on validation",
    "test": "chosen by hand on test rows",
    "published": "as published by the authors",
    "lesson": "chosen by hand on test rows, to illustrate a lesson",
    "defaults": "at their defaults",
    "given": "given by hand, on rows unknown",
}


@dataclass(frozen=True)
class Provenance:
    """The account of how a result came about: its data, its settings and the labels that it used.

    Every record has one as `.provenance`, and `str` makes it a paragraph for a caption.

    Attributes
    ----------
    marks : tuple of str
        The short warnings to show beside the result.
    strictly_zero_shot : bool
        Whether bzsl used no label of an unseen class. What an encoder may have met in its own
        training is not known, and has its own mark.
    """

    data: str  # a sentence from `describe_data`
    params: Params
    origin: str = "given"  # a key of ORIGINS
    simulated: bool = False
    unseen_labels: bool = False  # whether they were used, even if `params` has no α or β
    scored_on: str = ""  # a sentence on the rows behind the scores
    adapted: bool = False  # whether unlabelled rows were used, even if `params` has no steps
    pretrained: bool = False  # whether a pretrained encoder made the features
    what_if: bool = False  # whether the user edited attributes or swapped members
    #: The first and the last value of each setting that the record varies, in place of its own.
    varied: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        """Refuse an origin that has no wording."""
        if self.origin not in ORIGINS:
            raise InputError(f"origin is {self.origin!r}. Use one of: {', '.join(ORIGINS)}.")

    @classmethod
    def of(cls, data: Dataset, params: Params, origin: str = "given") -> Self:
        """That of one setting on a data set."""
        return cls(
            describe_data(data),
            params,
            origin,
            data.simulated,
            pretrained=data.encoder is not None,
            what_if=bool(data.members) or any(EDITED in choice for choice in data.choices),
        )

    def covering(self, settings: Iterable[Params]) -> Self:
        """The same, with the marks of all the settings that a record holds."""
        settings = list(settings)
        return replace(
            self,
            unseen_labels=self.unseen_labels or any(map(is_corrected, settings)),
            adapted=self.adapted or any(map(is_transductive, settings)),
        )

    @property
    def strictly_zero_shot(self) -> bool:
        """Whether no label of an unseen class was used."""
        return not (self.unseen_labels or is_corrected(self.params))

    @property
    def transductive(self) -> bool:
        """Whether the model adapted to the unlabelled rows that it classified."""
        return self.adapted or is_transductive(self.params)

    @property
    def marks(self) -> tuple[str, ...]:
        """The short warnings that a reader needs before comparing this result with another."""
        applies = {
            "Simulated data": self.simulated,
            "Not strictly zero-shot": not self.strictly_zero_shot,
            "Transductive": self.transductive,
            "What-if": self.what_if,
            PRETRAINED: self.pretrained,
        }
        return tuple(mark for mark, is_so in applies.items() if is_so)

    def __str__(self) -> str:
        """The data, the settings and their origin, the labels used, and the rows scored."""
        settings = describe(self.params, self.varied)
        model = ": ".join(filter(None, [family_of(self.params).label, settings]))
        sentences = [
            self.data,
            f"{model}; {'other ' if self.varied else ''}settings {ORIGINS[self.origin]}.",
            ZERO_SHOT if self.strictly_zero_shot else NOT_ZERO_SHOT,
            TRANSDUCTIVE if self.transductive else "",
            self.scored_on,
        ]
        return " ".join(filter(None, sentences))


def describe_data(data: Dataset) -> str:
    """The data set, every option that makes it differ from its files, and its encoder."""
    name = f"{data.name} (simulated)" if data.simulated else data.name
    text = (
        f"Data: {name}, side information {data.attribute_name}, "
        f"{len(data.train_rows):,} training rows"
    )
    swaps = [f"members of {name} set to {', '.join(own)}" for name, own in data.members.items()]
    text = "; ".join([text, *data.choices, *swaps]) + "."
    return f"{text} {data.encoder.caveat}" if data.encoder else text
