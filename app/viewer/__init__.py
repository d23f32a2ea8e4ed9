"""The sliders, scores and charts that answer during a drag, and their hosts outside the dashboard.

The viewer is the JavaScript in this folder. It asks a source for frames, and a frame is what Python
computed for one display at one setting. The source is the dashboard's server, a notebook's kernel,
or a table inside a file. Nothing here knows of Streamlit.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from bzsl_core import Explorer, InputError, Params
from bzsl_core.params import DEFAULTS

if TYPE_CHECKING:
    from .notebook import SliderWidget


def widget(
    explorer: Explorer,
    params: Params = DEFAULTS,
    *,
    rows: str = "validation",
    meta_class: Any = None,
) -> "SliderWidget":
    """The sliders in a notebook, with scores and charts that follow them while they are dragged.

    It needs the `notebook` extra. The kernel computes every frame, so while a cell is running the
    frames that have not arrived show as pending. The widget's `params` and `meta_class` can be
    read, set, and watched with `observe`.

    Parameters
    ----------
    explorer : Explorer
        The data.
    params : Params
        The setting at which it opens.
    rows : {"validation", "test"}
        The rows that are scored. Sliding on the test rows is tuning on test.
    meta_class : str, optional
        The class whose meta-class is drawn. By default, the first that is unseen on `rows`.

    Examples
    --------
    >>> import bzsl_app
    >>> from bzsl_core import Explorer, Params, load_dataset
    >>> sliders = bzsl_app.widget(Explorer(load_dataset("animals")), Params(kappa1=3))
    >>> sliders.params = sliders.params.replace(s=7)
    >>> sliders.params.kappa1, sliders.params.s
    (3.0, 7.0)
    """
    if find_spec("anywidget") is None:
        raise InputError("The widget needs anywidget. In bzsl's folder: pip install '.[notebook]'")
    if not isinstance(explorer, Explorer) or not isinstance(params, Params):
        raise InputError("Give an Explorer and a setting: widget(Explorer(data), Params()).")
    from .notebook import SliderWidget

    return SliderWidget(explorer, params, rows, meta_class)
