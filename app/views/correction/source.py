"""The scores that the page corrects: what it needs to know of them, and this model's own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from bzsl_core import Params
from bzsl_core.calibration import Corrected, CorrectionStudy, beta_warning

from ...state.view import View
from ...widgets.export_menu import ask


@dataclass(frozen=True)
class ScoreSource:
    """One model's scores, with the settings of their correction.

    params        Holds α, β, the temperature and the target prior.
    move          Changes one of those four, given its name and a value.
    class_names   Those that a given target prior has weights for.
    provenance    The note for an export that shows this correction.
    penalty       Gives stacking's penalty, from validation; None if it is to be cross-fitted.
    """

    study: CorrectionStudy
    params: Params
    move: Callable[[str, Any], None]
    class_names: tuple[str, ...]
    provenance: Callable[[Corrected], str]
    notices: list[str]
    penalty: Callable[[], float] | None = None

    @property
    def at_sliders(self) -> Corrected:
        """The correction at the sliders' α and β."""
        return self.study.at(self.params.alpha, self.params.beta)


def own_scores(view: View, **shown: str) -> ScoreSource:
    """This model's scores at the sidebar's setting, on the rows that its switch names.

    `shown` is the `figure` or the `prints` of the call, for its export.
    """
    params = view.params

    def provenance(corrected: Corrected) -> str:
        plain = view.at(replace(view.setting, params=params.replace(alpha=0, beta=0)))
        return f"{plain.provenance(unseen_labels=True)} Corrected with {corrected.describe()}."

    def penalty() -> float:
        return view.explorer.correction(params, "validation").best_penalty()

    has_other_rows = not view.on_validation and view.data.seen.sum() > 2
    return ScoreSource(
        ask(view, "correction", **shown),
        params,
        view.session.move,
        view.data.class_names,
        provenance,
        [beta_warning(view.data, params.target_prior)] if view.on_validation else [],
        penalty if has_other_rows else None,
    )
