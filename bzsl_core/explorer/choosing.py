"""The calls of `Explorer` that choose a model, and hand it over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from ..estimator import BZSLClassifier
from ..evaluation.tasks import Validation
from ..io.score_files import read_scores
from ..params.fields import DEFAULTS, Params
from ..prediction.build import build_predictor
from ..scale.runners import runner_at
from ..scale.validation import ClusterValidation
from ..selection.comparison import Contest
from ..selection.comparison_record import Comparison, Row
from ..selection.lineup import chosen, contenders
from ..selection.plan import Plan, Search
from ..selection.store import SearchStore
from ..selection.tuning import Validator
from ..support.types import Progress, no_progress
from .scoring import Scoring


class Choosing(Scoring):
    """The search, the comparison, and the fitted model."""

    def tune(
        self,
        base: Params = DEFAULTS,
        *,
        prototypes: bool = False,
        extended: bool = False,
        transductive: bool = False,
        search_pca: bool = False,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        into: Search | None = None,
    ) -> Search:
        """Search on validation, or reuse the stored result of the same search.

        `base` chooses the family and the tie rule. `scheduler` is the address of a Dask cluster.
        A Search passed as `into` keeps the trials made before `progress` or Ctrl-C stops the work.
        """
        plan = Plan(base, self.n_components, prototypes, search_pca, extended, transductive)
        search = into or Search()
        try:
            with runner_at(scheduler) as runner:
                on_cluster: Validator = partial(ClusterValidation, runner)
                validate = Validation if runner.is_local else on_cluster
                SearchStore().tuned(self.data, plan, self._test.caches, progress, search, validate)
        finally:
            if search.trials:
                self._origins[search.params, search.n_components] = search.origin
                search.provenance = self.provenance(search.params, origin=search.origin)
        return search

    def stored_search(self, base: Params = DEFAULTS, **switches: bool) -> Search | None:
        """What `tune` gives for these switches, if it has finished before."""
        plan = Plan(base, self.n_components, without=(), **switches)
        if search := SearchStore().load(self.data, plan):
            search.provenance = self.provenance(search.params, origin=search.origin)
        return search

    def compare(
        self,
        models: str | Sequence[str] | None = None,
        *,
        ties: str = DEFAULTS.ties,
        ablation: bool = False,
        transductive: bool = False,
        scores: Mapping[str, Any] | None = None,
        splits: int | None = None,
        seen_only: bool = False,
        seed: int = 0,
        progress: Progress = no_progress,
        on_row: Callable[[Row], None] | None = None,
        into: Comparison | None = None,
    ) -> Comparison:
        """Tune models on validation, and score each once on the test rows.

        models        Short names, such as ["full", "extended", "eszsl"]; by default the usual ones.
        ablation      Adds the extended search with each of its additions left out in turn.
        transductive  Adds the extended search, adapted to the unlabelled test rows.
        scores        By name, other models' scores for the test rows: files, or DataFrames with
                      the rows' ids as the index and the classes as the columns.
        splits        Redraws the unseen classes this many times, by `seed`, and tunes in each.
        seen_only     Draws them from the training rows alone, so that no test row is read.
        on_row, into  Each row is put into `into` and given to `on_row` as it finishes, so work
                      that `progress` or Ctrl-C stops loses none.
        """
        offered = contenders(self.data, self.n_components, ties)
        supplied = {
            name: read_scores(Path(given))[0] if isinstance(given, str | PathLike) else given
            for name, given in (scores or {}).items()
        }
        contest = Contest(
            chosen(offered, models, ablation, transductive), supplied, splits, seen_only, seed
        )
        return contest.run(self.data, into or Comparison(), self._test.caches, progress, on_row)

    def fit(
        self,
        params: Params = DEFAULTS,
        *,
        with_correction: bool = False,
        all_rows: bool = False,
        origin: str | None = None,
    ) -> BZSLClassifier:
        """The model for new rows, with its probabilities calibrated on validation.

        `with_correction` keeps α and β, refitted on all test rows. `all_rows` trains on the test
        rows too.
        """
        if not with_correction:
            params = params.replace(alpha=0, beta=0)
        trains_on_unseen = all_rows and not self.data.seen[self.data.test_labels].all()
        provenance = self.provenance(params, origin=origin, unseen_labels=trains_on_unseen)
        # The model adapts only when it is told to, and then says so itself.
        note = str(replace(provenance, params=params.replace(adapt_steps=0)))
        return BZSLClassifier.from_predictor(
            build_predictor(self._test, params, note, with_correction, all_rows),
            n_components=self.n_components,
            standardize=self.data.standardize,
            calibrate=True,
        )
