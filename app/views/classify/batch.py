"""What every tab of the Classify page draws from."""

from dataclasses import dataclass

from bzsl_core import BZSLClassifier
from bzsl_core.prediction import Answers, Pile

from ...state.desk import ClassifyState

NO_EXAMPLES = "Drop in some examples above, and their answers appear here."


@dataclass(frozen=True)
class Batch:
    """The corrected model, and its answers for the uploaded examples if there are any."""

    desk: ClassifyState
    model: BZSLClassifier
    pile: Pile | None
    answers: Answers | None
    error_rate: float | None
