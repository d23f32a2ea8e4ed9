"""Finished searches on disk, keyed by the data's content and the plan."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path

from ..data.dataset import Dataset
from ..evaluation.caches import Caches
from ..evaluation.tasks import Validation
from ..metrics import Result
from ..params import Params, changed_fields
from ..support.errors import InputError
from ..support.files import cache_folder, make_folder, written_atomically
from ..support.types import Progress, no_progress
from .plan import GRID, Plan, Search, Trial
from .tuning import REUSED_REVISIONS, REVISION, Validator, tune

FORMAT_VERSION = 2
MAX_BYTES = 64 * 2**20
#: Other fields of a Plan enter the key only when set, so that a new one orphans no stored search.
_ALWAYS_IN_KEY = ("n_components", "prototypes", "search_pca")


class SearchStore:
    """One JSON file a search. Past `max_bytes`, the least recently used are removed."""

    def __init__(self, folder: Path | None = None, max_bytes: int = MAX_BYTES) -> None:
        self._folder = folder or cache_folder() / "searches"
        self._max_bytes = max_bytes

    def tuned(
        self,
        data: Dataset,
        plan: Plan,
        caches: Caches | None = None,
        progress: Progress = no_progress,
        search: Search | None = None,
        validate: Validator = Validation,
    ) -> Search:
        """The stored search, or a new one, which is then stored."""
        if stored := self.load(data, plan):
            search = search or Search()
            search.trials, search.finished = stored.trials, True
            return search
        search = tune(data, plan, caches, progress, search, validate)
        self.save(data, plan, search)
        return search

    def load(self, data: Dataset, plan: Plan) -> Search | None:
        """None if the entry is absent, damaged, of a newer format, or from another search."""
        path = self._path(data, plan)
        try:
            entry = json.loads(path.read_text(encoding="utf-8"))
            if entry["version"] > FORMAT_VERSION or entry["checksum"] != _hash(entry["trials"]):
                return None
            # Version 1 does not say which search made it, but there had been only one.
            if entry.get("revision", 1) not in REUSED_REVISIONS:
                return None
            trials = [
                Trial(Params(**fields), n_components, Result(*scores))
                for fields, n_components, scores in entry["trials"]
            ]
        except (OSError, ValueError, KeyError, TypeError):
            return None
        with suppress(OSError):
            os.utime(path)
        return Search(trials, finished=True)

    def save(self, data: Dataset, plan: Plan, search: Search) -> None:
        """Store a finished search."""
        trials = [
            [changed_fields(t.params), t.n_components, astuple(t.result)] for t in search.trials
        ]
        entry = {
            "version": FORMAT_VERSION,
            "revision": REVISION,
            "checksum": _hash(trials),
            "trials": trials,
        }
        # A full or read-only disk must not cost the user the search that just ran.
        with suppress(OSError, InputError):
            make_folder(self._folder)
            with written_atomically(self._path(data, plan)) as temporary:
                temporary.write_text(json.dumps(entry), encoding="utf-8")
            self._trim()

    def _trim(self) -> None:
        """Remove the least recently used entries that pass the limit."""
        entries = {path: path.stat() for path in self._folder.glob("*.json")}
        total = 0
        for path in sorted(entries, key=lambda path: -entries[path].st_mtime_ns):
            total += entries[path].st_size
            if total > self._max_bytes:
                path.unlink(missing_ok=True)

    def _path(self, data: Dataset, plan: Plan) -> Path:
        """The file of this plan on this data."""
        what = {k: v for k, v in asdict(plan).items() if v or k in _ALWAYS_IN_KEY}
        what["base"] = changed_fields(plan.start)
        return self._folder / f"{_hash([data.digest, what, GRID])}.json"


def _hash(content: object) -> str:
    """A digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:40]
