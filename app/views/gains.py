"""What the Tune page and the pins share in reporting the gain from one setting to another."""

import math

from bzsl_core import Params
from bzsl_core.families import describe, family_of
from bzsl_core.metrics import LEVEL
from bzsl_core.params import DEFAULTS

from ..export.tables import interval_text
from ..figures.scores import without_acronym
from ..state.link import Setting
from ..state.view import View


def paper_defaults(view: View) -> Setting:
    """The paper's defaults, with no more neighbours than the data allows."""
    most = int(view.data.seen.sum()) - 1
    return Setting(Params(n_neighbors=min(DEFAULTS.n_neighbors, most)), origin="defaults")


def setting_text(setting: Setting) -> str:
    """A setting's family, its values and its PCA dimension, in a line."""
    pca = "" if setting.n_components == "auto" else f", PCA = {setting.n_components or 'none'}"
    return f"{without_acronym(family_of(setting.params).label)}: {describe(setting.params)}{pca}"


def gain_text(gain: float, interval: tuple[float, float]) -> str:
    """Sentences on a change in H: its size, its paired interval, and whether it is real."""
    low, high = interval
    if math.isnan(gain):
        return "These rows give no H, which needs both seen and unseen classes."
    if math.isnan(low):
        return f"H changes by {gain:+.1f}. Rows of one group give no interval."
    if low == high == 0:
        return "H does not change."
    if low > 0 or high < 0:
        verdict = f"The {'gain' if low > 0 else 'loss'} is real: the interval excludes 0."
    else:
        verdict = "That may be the luck of these rows: the interval includes 0."
    return (
        f"H changes by {gain:+.1f} ({LEVEL}% paired interval: {interval_text(interval)}). {verdict}"
    )
