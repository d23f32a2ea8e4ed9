"""One loaded data set on a server."""

from dataclasses import dataclass, field

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.evaluation import Caches
from bzsl_core.io import BUILT_IN, Request, opening_params
from bzsl_core.params import DEFAULTS
from bzsl_core.support import ByteCache, Components

_EXPLORERS_BYTES = 2**14  # They share the data's rows, so this holds a handful.


@dataclass(frozen=True, eq=False)
class Workspace:
    """A loaded data set, and the caches that hold its results."""

    request: Request
    data: Dataset
    caches: Caches
    _explorers: ByteCache = field(default_factory=lambda: ByteCache(_EXPLORERS_BYTES))

    def explorer(self, n_components: Components) -> Explorer:
        """The explorer that all visitors share at this PCA dimension."""
        return self._explorers.get(
            n_components, lambda: Explorer(self.data, n_components, caches=self.caches)
        )

    @property
    def opening(self) -> tuple[Params, str]:
        """The settings that the sliders start at, and where they came from."""
        name = self.data.name
        is_built_in = name in BUILT_IN and not self.data.files
        if is_built_in and self.request == Request(self.request.paths):
            return opening_params(name) or DEFAULTS, "search"
        most = int(self.data.seen.sum()) - 1
        return DEFAULTS.replace(n_neighbors=min(DEFAULTS.n_neighbors, most)), "defaults"
