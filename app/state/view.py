"""Everything that a page draws from: the data, the setting, and the rows being scored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.evaluation import bytes_needed, warm_around
from bzsl_core.io import Request

from ..hosting.host import Host, Workspace
from ..hosting.scheduler import SCHEDULER
from .link import Setting
from .session import Session


@dataclass(frozen=True)
class View:
    """The data, the setting and the rows from which one run draws its page."""

    session: Session
    workspace: Workspace
    setting: Setting
    on_validation: bool

    @classmethod
    def of(cls, session: Session) -> Self:
        """The view that the session's link names."""
        return cls(session, session.workspace(), session.setting(), session.on_validation)

    @property
    def data(self) -> Dataset:
        """The open data set."""
        return self.workspace.data

    @property
    def params(self) -> Params:
        """The sliders' values."""
        return self.setting.params

    @property
    def rows(self) -> str:
        """The rows being scored, as Explorer names them."""
        return "validation" if self.on_validation else "test"

    @property
    def explorer(self) -> Explorer:
        """What a page asks its questions of, with `params` and `rows`."""
        return self.workspace.explorer(self.setting.n_components)

    def background_explorer(self) -> Explorer:
        """An explorer for a job, on caches that no slider depends on."""
        return Explorer(self.data, self.setting.n_components, caches=self.session.host.spare_caches)

    @property
    def unseen_share(self) -> float | None:
        """The share of unseen classes' rows among those being scored, if there are any."""
        return self.explorer.unseen_share(self.rows)

    def warm_up(self) -> None:
        """Have the server prepare, while idle, for the moves that are likely to come."""
        steps = warm_around(self.explorer.task(self.rows), self.params)
        fits = self.workspace.caches.fits
        SCHEDULER.warm(steps, lambda: fits.is_awaited)

    def at(self, setting: Setting) -> Self:
        """The same view at another setting."""
        return replace(self, setting=setting)

    def provenance(self, unseen_labels: bool = False) -> str:
        """The paragraph that every export of this view carries."""
        origin = self.setting.origin
        return str(
            self.explorer.provenance(
                self.params, self.rows, origin=origin, unseen_labels=unseen_labels
            )
        )

    @property
    def public_request(self) -> Request:
        """The request with no path that means nothing to this visitor, or is not theirs to see."""
        request, shown = self.workspace.request, self.session.sources.shown_path
        paths, tables = tuple(map(shown, request.paths)), tuple(map(shown, request.tables))
        return replace(request, paths=paths, tables=tables)


def prepare_first_view(host: Host) -> None:
    """Start computing the scores of a first visit, while the server and the browser start."""

    def steps() -> Iterator[None]:
        session = Session(host)
        is_served = session.sources.request(session.link) == host.served.request
        if is_served and bytes_needed(host.served.data) <= host.served.caches.fits.budget:
            view = View.of(session)
            view.explorer.evaluate(view.params, view.rows)
            yield

    SCHEDULER.warm(steps(), is_awaited=lambda: True)
