"""Meta-classes: each class's K nearest seen classes by attribute distance (section 3.3)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..params import DEFAULTS
from ..support.errors import InputError
from ..support.parallel import blocks, for_each
from ..support.types import Bools, Floats, Ints

_ROUNDING = 1e-9  # of two squared lengths: more than a matrix product can lose of their distance
_RANKED = 64  # Ranking every seen class for every class would take memory that grows as C².


@dataclass(frozen=True)
class MetaClasses:
    """The members of every class's meta-class, and what the tie rule did.

    `displaced` maps an unseen class to the one that already held its nearest set, where a new
    set was found. `twins` does the same where none was left, so the two cannot be told apart.
    """

    members: Ints  # (C, K), nearest first
    displaced: dict[int, int]
    twins: dict[int, int]


class Neighbors:
    """Ranks the seen classes for every class once, and forms meta-classes for any K.

    Parameters
    ----------
    attributes, seen : ndarray
        The (C, A) side information, and (C,) whether each class is seen.
    n_late : int
        The last classes, added after fitting, choose their members after all others.
    name_ranks : ndarray, optional
        (C,) each class's place among the sorted names. By default it is its position.
    chosen : mapping, optional
        For some classes, the seen classes that the user put first in their meta-class.
    """

    def __init__(
        self,
        attributes: Floats,
        seen: Bools,
        n_late: int = 0,
        name_ranks: Ints | None = None,
        chosen: Mapping[int, Sequence[int]] | None = None,
    ) -> None:
        self.attributes = np.ascontiguousarray(attributes, dtype=np.float64)
        self.seen = seen
        self.name_ranks = np.arange(len(seen)) if name_ranks is None else name_ranks
        self.chosen = chosen or {}
        self._choosing = ~seen
        self._n_late = n_late
        self._rankings: dict[str, Ints] = {}
        self._formed: dict[tuple[int, str], MetaClasses] = {}

    @property
    def nbytes(self) -> int:
        """The memory held once the classes are ranked."""
        return self.attributes.nbytes + 4 * len(self.seen) * min(_RANKED, int(self.seen.sum()))

    def precedence(self, ties: str) -> Ints:
        """(C,): among equals the lowest wins. It goes by position for "order", else by name."""
        return np.arange(len(self.seen)) if ties == "order" else self.name_ranks

    def nearest(self, classes: Ints, count: int, ties: str = DEFAULTS.ties) -> Ints:
        """(classes, up to count): the nearest seen classes. A seen class is last in its own row."""
        seen = np.flatnonzero(self.seen)
        seen, count = seen[np.argsort(self.precedence(ties)[seen])], min(count, len(seen))
        centered = self.attributes - self.attributes[seen].mean(axis=0)
        candidates, lengths = centered[seen], np.square(centered).sum(axis=1)
        slack = _ROUNDING * (lengths + lengths[seen].max())
        nearest = np.empty((len(classes), count), dtype=np.int32)

        def rank(block: slice) -> None:
            """Shortlist by a matrix product, and sort the shortlist by exact distances."""
            some = classes[block]
            rough = lengths[seen] - 2 * centered[some] @ candidates.T  # d², less a row's constant
            rough[some[:, None] == seen] = np.inf
            cutoffs = np.partition(rough, count - 1, axis=1)[:, count - 1] + slack[some]
            for c, row, own, cutoff in zip(some, nearest[block], rough, cutoffs, strict=True):
                near = seen[own <= cutoff]
                distances = np.where(near == c, np.inf, self.distances(c, near))
                row[:] = near[np.argsort(_snap(distances), kind="stable")[:count]]

        for_each(rank, blocks(len(classes), 256))
        return nearest

    def among(self, classes: Bools) -> "Neighbors":
        """The same, but only these classes take part in the tie rule."""
        others = Neighbors(self.attributes, self.seen, self._n_late, self.name_ranks, self.chosen)
        others._choosing = self._choosing & classes
        return others

    def distances(self, c: int, others: Ints) -> Floats:
        """The Euclidean attribute distances from class c to others."""
        return np.linalg.norm(self.attributes[others] - self.attributes[c], axis=1)

    def meta_classes(self, n_neighbors: int, ties: str) -> MetaClasses:
        """K = 0 gives empty meta-classes, which is the model with no meta-class layer."""
        if n_neighbors >= (n_seen := int(self.seen.sum())):
            raise InputError(
                f"K is {n_neighbors}, but there are only {n_seen} seen classes and a class is "
                f"never its own neighbour. Use a K of at most {n_seen - 1}."
            )
        if (n_neighbors, ties) not in self._formed:
            self._formed[n_neighbors, ties] = self._with_chosen(self._form(n_neighbors, ties))
        return self._formed[n_neighbors, ties]

    def _form(self, size: int, ties: str) -> MetaClasses:
        """Give each class its nearest set, and then apply the tie rule.

        An unseen class whose set is taken replaces its last member by the next nearest that makes
        the set new.
        """
        members = self._ranking(ties, size)[:, :size].astype(np.intp)
        unseen = np.flatnonzero(self._choosing)
        if ties == "closest":
            totals = np.array([self.distances(c, members[c]).sum() for c in unseen.tolist()])
            is_late = unseen >= len(self.seen) - self._n_late
            totals[is_late] = np.inf
            # A class that is added later must not take the members of one that was added before.
            among_equals = np.where(is_late, unseen, self.name_ranks[unseen])
            unseen = unseen[np.lexsort((among_equals, _snap(totals)))]
        holders: dict[frozenset[int], int] = {}
        displaced, twins = {}, {}
        for c in unseen.tolist():
            nearest = members[c].tolist()
            holder = holders.setdefault(frozenset(nearest), c)
            if holder == c:
                continue
            for substitute in self._beyond(c, size, ties) if size else ():
                if holders.setdefault(frozenset([*nearest[:-1], substitute]), c) == c:
                    members[c, -1] = substitute
                    displaced[c] = holder
                    break
            else:
                twins[c] = holder
        return MetaClasses(members, displaced, twins)

    def _with_chosen(self, formed: MetaClasses) -> MetaClasses:
        """Put the user's choices first, after the tie rule, so that no other class changes."""
        for c, first in self.chosen.items():
            own = formed.members[c]
            own[:] = list(dict.fromkeys([*first, *own.tolist()]))[: len(own)]
            formed.displaced.pop(c, None)
            formed.twins.pop(c, None)
        return formed

    def _ranking(self, ties: str, size: int) -> Ints:
        """(C, at least `size`): each class's nearest seen classes. Up to 64 of them are kept."""
        if size > _RANKED:
            return self.nearest(np.arange(len(self.seen)), size, ties)
        if ties not in self._rankings:
            self._rankings[ties] = self.nearest(np.arange(len(self.seen)), _RANKED, ties)
        return self._rankings[ties]

    def _beyond(self, c: int, size: int, ties: str) -> Iterator[int]:
        """The seen classes after the `size` nearest to c, nearest first."""
        yield from self._ranking(ties, _RANKED)[c, size:].tolist()
        everyone = self.nearest(np.array([c]), len(self.seen), ties)[0]
        yield from everyone[max(size, _RANKED) :].tolist()


def _snap(distances: Floats) -> Floats:
    """Round off the last bits, so that the tie rule, not rounding, decides equal distances."""
    mantissa, exponent = np.frexp(distances)
    return np.ldexp(np.round(mantissa * 2.0**40), exponent - 40)
