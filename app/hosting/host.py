"""The data sets that a server offers, and the memory and the job queue behind them."""

import ipaddress
from dataclasses import dataclass, field
from itertools import count

from bzsl_core.cache import ByteCache
from bzsl_core.datasets import fetch
from bzsl_core.datasets.builtin import BUILT_IN, opening_params
from bzsl_core.datasets.dataset import Dataset
from bzsl_core.datasets.load import Request
from bzsl_core.errors import InputError
from bzsl_core.explore.evaluator import DEFAULT_BUDGET, Caches
from bzsl_core.explore.validation import Validation
from bzsl_core.explore.warm import Warmer
from bzsl_core.params import DEFAULTS, Params
from bzsl_core.types import Components

from .jobs import JobQueue

DEFAULT_DATA = "letters"
_VALIDATIONS_BYTES = 2**14  # They share the data's rows, so this holds a handful.


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


@dataclass(frozen=True, eq=False)
class Workspace:
    """A loaded data set, and the caches that hold its results."""

    request: Request
    data: Dataset
    caches: Caches
    _validations: ByteCache = field(default_factory=lambda: ByteCache(_VALIDATIONS_BYTES))

    def validation(self, n_components: Components) -> Validation:
        return self._validations.get(
            n_components, lambda: Validation(self.data, n_components, self.caches)
        )

    @property
    def opening(self) -> tuple[Params, str]:
        """The settings that the sliders start at, and where they came from."""
        name = self.data.name
        if name in BUILT_IN and self.request == Request((name,)):
            return opening_params(name) or DEFAULTS, "search"
        most = int(self.data.seen.sum()) - 1
        return DEFAULTS.replace(n_neighbors=min(DEFAULTS.n_neighbors, most)), "defaults"


class Host:
    """The served data set has caches of its own, so no upload or search can evict it."""

    def __init__(self, request: Request, is_local: bool, budget: int = DEFAULT_BUDGET) -> None:
        self.is_local = is_local
        self.served = Workspace(request, request.load(), Caches(budget))
        self.spare_caches = Caches(budget)
        self.jobs = JobQueue()
        self.warmer = Warmer()
        self._workspaces = ByteCache(budget)
        self._named: dict[str, Request] = {}
        self.served_name = self._register(request, self.served.data.name)

    @property
    def offered(self) -> dict[str, Request]:
        """By name. These are all the files on the server that a link can reach."""
        return {name: Request((name,)) for name in (*BUILT_IN, *fetch.installed())} | self._named

    def open(self, request: Request) -> Workspace:
        if request == self.served.request:
            return self.served
        return self._workspaces.get(
            request, lambda: Workspace(request, request.load(), self.spare_caches)
        )

    def add_path(self, path: str, fill_gaps: bool) -> str:
        """Offer a file or folder on this machine, and return its name."""
        self.require_local("open paths")
        request = Request((path,), fill_gaps=fill_gaps)
        data = request.load()
        # The file may have been edited since it was last opened.
        self._workspaces.put(request, Workspace(request, data, self.spare_caches))
        return self._register(request, data.name)

    def require_local(self, action: str) -> None:
        if not self.is_local:
            raise InputError(f"Visitors cannot {action} on a shared server. Upload files instead.")

    def _register(self, request: Request, stem: str) -> str:
        offered = self.offered
        names = (stem if n == 1 else f"{stem} ({n})" for n in count(1))
        name = next(name for name in names if offered.get(name, request) == request)
        self._named[name] = request
        return name
