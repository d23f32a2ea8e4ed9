"""How a result came about. Every record, export and saved model carries this."""

from dataclasses import dataclass

from ..data.dataset import Dataset
from ..families.registry import describe, family_of, is_transductive
from ..params import Params, is_corrected
from ..support.errors import InputError

NOT_ZERO_SHOT = "Not strictly zero-shot: labels of unseen classes were used."
ZERO_SHOT = "No labels of unseen classes were used in fitting."
TRANSDUCTIVE = "Transductive: the model adapted to the rows that it classified, without labels."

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

    Parameters
    ----------
    data : str
        A sentence on the data set, from `describe_data`.
    params : Params
        The setting.
    origin : str
        Where the setting came from: a key of `ORIGINS`, such as "search" or "given".
    simulated : bool
        Whether the data is simulated.
    unseen_labels : bool
        Whether labels of unseen classes were used, other than by α and β.
    scored_on : str
        A sentence on the rows behind the scores.

    Attributes
    ----------
    marks : tuple of str
        The short warnings to show beside the result.
    strictly_zero_shot : bool
        Whether no label of an unseen class was used.

    Examples
    --------
    >>> from bzsl_core import Explorer, Params, load_dataset
    >>> provenance = Explorer(load_dataset("digits")).provenance(Params(alpha=1))
    >>> provenance.marks
    ('Not strictly zero-shot',)
    >>> print(provenance)
    Data: digits, ... Not strictly zero-shot: labels of unseen classes were used.
    """

    data: str
    params: Params
    origin: str = "given"
    simulated: bool = False
    unseen_labels: bool = False
    scored_on: str = ""

    def __post_init__(self) -> None:
        """Refuse an origin that has no wording."""
        if self.origin not in ORIGINS:
            raise InputError(f"origin is {self.origin!r}. Use one of: {', '.join(ORIGINS)}.")

    @property
    def strictly_zero_shot(self) -> bool:
        """Whether no label of an unseen class was used."""
        return not (self.unseen_labels or is_corrected(self.params))

    @property
    def marks(self) -> tuple[str, ...]:
        """The short warnings that a reader needs before comparing this result with another."""
        applies = {
            "Simulated data": self.simulated,
            "Not strictly zero-shot": not self.strictly_zero_shot,
            "Transductive": is_transductive(self.params),
        }
        return tuple(mark for mark, is_so in applies.items() if is_so)

    def __str__(self) -> str:
        """The data, the settings and their origin, the labels used, and the rows scored."""
        model = ": ".join(filter(None, [family_of(self.params).label, describe(self.params)]))
        sentences = [
            self.data,
            f"{model}; settings {ORIGINS[self.origin]}.",
            ZERO_SHOT if self.strictly_zero_shot else NOT_ZERO_SHOT,
            TRANSDUCTIVE if is_transductive(self.params) else "",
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
    text = "; ".join([text, *data.choices]) + "."
    return f"{text} {data.encoder.caveat}" if data.encoder else text
