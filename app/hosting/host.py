"""The data sets that a server offers, and the memory and the job queue behind them."""

import ipaddress
from itertools import count

from bzsl_core import InputError
from bzsl_core.evaluation import DEFAULT_BUDGET, Caches, Warmer
from bzsl_core.io import BUILT_IN, Request, installed
from bzsl_core.support import ByteCache

from .jobs import JobQueue
from .workspace import Workspace

DEFAULT_DATA = "letters"


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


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
        return {name: Request((name,)) for name in (*BUILT_IN, *installed())} | self._named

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
