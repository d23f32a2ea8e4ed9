"""The forms in which class statistics are kept. Each model family asks for one."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

#: How a class's scatter S is held: as a root R with RᵀR = S, which for n rows costs n × D numbers
#: instead of D × D; as its (D,) diagonal; or not at all.
ScatterForm: TypeAlias = Literal["root", "diagonal", "none"]


@dataclass(frozen=True)
class Form:
    """What is done to the rows, and what is kept of them."""

    scatter: ScatterForm
    #: Whether the space is mapped so that the mean class covariance Σ̄ is I. That takes a D × D
    #: matrix, so such a form uses principal component analysis (PCA) by default.
    whitens: bool = False
    #: Whether rows keep their origin and all their features, with no centring and no PCA.
    raw: bool = False


WHITENED = Form("root", whitens=True)
POOLED = Form("none", whitens=True)
DIAGONAL = Form("diagonal")
RAW = Form("root", raw=True)
