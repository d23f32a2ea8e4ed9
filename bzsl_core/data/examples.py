"""What stands behind a row of features: its photo or text, and the encoder that read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, Protocol, Self

from ..support.errors import InputError


class Unusable(InputError):
    """One example that cannot be encoded. The message is the reason, such as "it is empty"."""


class Examples(Protocol):
    """The photos or texts of a data set. `row` is a position in `Dataset.features`."""

    @property
    def kind(self) -> Literal["photo", "text"]:
        """Whether the examples are photos or texts."""

    def text(self, row: int) -> str:
        """The text itself, or the name of the photo."""

    def thumbnail(self, row: int, size: int) -> bytes:
        """The photo as a JPEG, at most `size` pixels on its longer side."""

    def take(self, rows: Sequence[int]) -> Self:
        """Some of the examples."""


@dataclass(frozen=True)
class EncoderRecord:
    """The pretrained model that made the features. `dataclasses.asdict` gives it as JSON."""

    name: str  # a hub name or a local folder
    revision: str
    kind: str  # what it encoded: "photo" or "text"
    text_model: str | None = None  # the model that encoded class names or descriptions, if any
    text_revision: str | None = None
    prefix: str = ""  # put before every text and class name, such as "query: " for E5
    caption: str = ""  # a class's words, with {} for its name; "" for the encoder's default
    long_texts: str = "start"  # of a text too long for the encoder: "start", or "mean" of pieces
    bit_depth: int = 0  # the bits in use in the set's 16-bit photos; 0 if it had none

    @property
    def caveat(self) -> str:
        """Sentences that name the pretrained models, and say that they may know the classes."""
        models = dict.fromkeys([(self.name, self.revision), (self.text_model, self.text_revision)])
        named = [f"{_shown(name)} (revision {revision})" for name, revision in models if name]
        options = [
            f", with the prefix {self.prefix!r}" if self.prefix else "",
            f", with the caption {self.caption!r}" if self.caption else "",
            ", taking the mean over a long text's pieces" if self.long_texts == "mean" else "",
        ]
        return (
            f"Encoded by {' and '.join(named)}{''.join(options)}. A pretrained encoder may have "
            "met the unseen classes."
        )


def _shown(name: str) -> str:
    """A hub name whole, and a local folder by its last part, since exports leave the machine."""
    path = PurePath(name)
    return f"the local model {path.name}" if path.is_absolute() else name
