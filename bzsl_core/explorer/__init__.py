"""The front door for one data set: every page and command makes these calls."""

from .choosing import Choosing
from .inspecting import Inspecting

__all__ = ["Explorer"]


class Explorer(Choosing, Inspecting):
    """Answers questions about one data set at any setting, without refitting. Safe across threads.

    `n_components` is the PCA dimension: a number, "auto", or None for no PCA. The caches hold at
    most `memory_budget` bytes, or are the `caches` given, which several explorers can share.

    Calls that help to choose a setting score the validation task by default, and calls that report
    on one score the test rows.
    """
