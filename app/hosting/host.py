"""The data sets that a server offers, and the memory, store and job queue behind them."""

import ipaddress
import os
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.data import unused
from bzsl_core.evaluation import DEFAULT_BUDGET, Caches
from bzsl_core.io import (
    BUILT_IN,
    DOWNLOADS,
    Request,
    is_installed,
    known_source,
    opening_params,
    stamp,
)
from bzsl_core.params import DEFAULTS
from bzsl_core.support import ByteCache, Components, Progress, no_progress

from .jobs import JobQueue
from .migration import migrate_folders
from .store import Quota, Store, data_folder

_USUAL_PORTS = range(8501, 8601)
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
    def is_built_in(self) -> bool:
        """Whether it is a built-in set with no data option."""
        is_plain = self.request == Request(self.request.paths)
        return is_plain and self.data.name in BUILT_IN and not self.data.files

    @property
    def opening(self) -> tuple[Params, str]:
        """The settings that the sliders start at, and where they came from."""
        if self.is_built_in:
            return opening_params(self.data.name) or DEFAULTS, "search"
        most = int(self.data.seen.sum()) - 1
        return DEFAULTS.replace(n_neighbors=min(DEFAULTS.n_neighbors, most)), "defaults"


def is_loopback(address: str) -> bool:
    """Whether only this machine can reach a server that listens on `address`."""
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def free_port(address: str, wanted: int | None) -> int:
    """`wanted` if it can be listened on, or without it the first of the usual ports that can."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    if wanted is not None and not 0 < wanted < 2**16:
        raise InputError(f"--port is {wanted}. Use a number from 1 to 65535.")
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((address, port), family=family).close()
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        else:
            return port
    raise InputError(f"Cannot listen on {address}:{port}: {reason}. Use another --port or --host.")


class Host:
    """What all visitors of one server share.

    `request` is the served data set. It has caches of its own, of `budget` bytes, so that no
    upload or search can evict it. `progress` follows its loading. `quota` bounds the kept work,
    unless the server `is_local`.
    """

    def __init__(
        self,
        request: Request,
        is_local: bool,
        budget: int = DEFAULT_BUDGET,
        quota: Quota | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self.is_local = is_local
        self.served = Workspace(request, request.load(progress), Caches(budget))
        others = [
            name for name in (*BUILT_IN, *DOWNLOADS) if named_set(name) not in (None, request)
        ]
        self.served_name = unused(self.served.data.name, others)
        self.spare_caches = Caches(budget)
        self.store = Store(data_folder(), None if is_local else quota or Quota())
        migrate_folders(self.store)
        self.jobs = JobQueue()
        self.methods: dict[str, Any] = {}  # for Compare, from `--method` and never from a visitor
        self._served_stamp = stamp(self.served.data.files)
        self._workspaces = ByteCache(budget)

    @property
    def offered(self) -> dict[str, Request]:
        """The data sets on offer, by name. Anyone's link can reach these files and no others."""
        names = (*BUILT_IN, *DOWNLOADS, self.served_name)
        return {name: request for name in names if (request := self.offer(name))}

    def offer(self, name: str) -> Request | None:
        """The offered data set of this name, if any. Unlike `offered`, it lists no folder."""
        return self.served.request if name == self.served_name else named_set(name)

    def open(self, request: Request, load: Callable[[], Dataset]) -> Workspace:
        """The workspace of a request. It calls `load` if there is none, or a file has changed."""
        # A class goes on with the data that it was served, whatever becomes of the files.
        if request == self.served.request and (
            not self.is_local or stamp(self.served.data.files) == self._served_stamp
        ):
            return self.served

        def read() -> tuple[Workspace, int]:
            data = load()
            return Workspace(request, data, self.spare_caches), stamp(data.files)

        workspace, stamp_when_read = self._workspaces.get(request, read)
        if stamp(workspace.data.files) != stamp_when_read:
            workspace, stamp_when_read = read()
            self._workspaces.put(request, (workspace, stamp_when_read))
        return workspace

    def require_local(self, action: str) -> None:
        """Raise InputError on a shared server. `action` completes "Visitors cannot"."""
        if not self.is_local:
            raise InputError(f"Visitors cannot {action} on a shared server. Upload files instead.")


def named_set(name: str) -> Request | None:
    """The built-in set or the downloaded benchmark of this name, if there is one."""
    return Request((known_source(name),)) if name in BUILT_IN or is_installed(name) else None
