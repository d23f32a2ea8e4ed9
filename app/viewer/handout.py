"""A handout: one HTML file in which up to three sliders work with no server."""

import os
from collections.abc import Collection, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.data import clipped
from bzsl_core.families import family_of
from bzsl_core.inspection import sliders_of
from bzsl_core.io import BUILT_IN
from bzsl_core.params import DEFAULTS, PARAMETERS, as_text
from bzsl_core.support import Progress, check_writable, no_progress, written_atomically

from ..figures.chart import CLICKABLE, Chart
from ..lessons.controls import Slider
from ..lessons.lesson import built_in
from .frames import Content, PartList, Values, params_at
from .grid import grid_size, slider_data, static_page, tabulate
from .overview import SLOTS, Overview, class_to_draw

MOST_SLIDERS = 3
#: Combinations of stops. Any three of κ0, κ1, m/D, s and K fit.
MOST_SETTINGS = 14_000
_LONGEST_TEXT = 200  # characters of an example, in its tooltip
_SCORING_SHARE = 0.8  # of the work; drawing the curves through the scores is the rest


def write_handout(
    explorer: Explorer,
    path: str | os.PathLike[str],
    params: Params = DEFAULTS,
    *,
    sliders: str | Sequence[str] = ("kappa1", "s"),
    meta_class: Any = None,
    rows: str = "validation",
    examples: bool | None = None,
    progress: Progress = no_progress,
) -> Path:
    """Write one HTML file in which up to three sliders work, with no server and no network.

    The file holds the exact scores, curves, confusion and meta-class at every combination of the
    sliders' stops. More than 14,000 combinations are refused before any is computed.

    Parameters
    ----------
    explorer : Explorer
        The data.
    path : str or path
        The file to write.
    params : Params
        The setting at which the page opens. The settings without a slider stay there.
    sliders : sequence of str, or str with commas
        One to three fields of `Params`, in the order in which they are shown.
    meta_class : str, optional
        The class whose meta-class is drawn. By default, the first that is unseen on `rows`.
    rows : {"validation", "test"}
        The rows that are scored.
    examples : bool, optional
        Whether to draw the examples as points, with their texts if they are texts. Whoever has the
        file can read these, so by default it holds them only for a built-in data set. Class names,
        and each class's mean and spread, are always in it.
    progress : callable
        Is given the share of the work that is done.

    Examples
    --------
    >>> import bzsl_app
    >>> from bzsl_core import Explorer, load_dataset
    >>> explorer = Explorer(load_dataset("animals"))
    >>> bzsl_app.write_handout(explorer, "animals.html", sliders=["s"]).name
    'animals.html'
    """
    path = Path(path).expanduser()
    if not isinstance(explorer, Explorer) or not isinstance(params, Params):
        raise InputError("Give an Explorer, a path and a setting: Explorer(data), path, Params().")
    check_writable(path, explorer.data.files)
    name = class_to_draw(explorer, rows, meta_class)
    examples = is_public(explorer.data) if examples is None else examples
    overview = Overview(explorer, params, rows, name, examples=examples)
    page = handout_page(overview, chosen_sliders(overview, sliders), progress)
    with written_atomically(path) as temporary:
        temporary.write_bytes(page)
    return path


def is_public(data: Dataset) -> bool:
    """Whether the rows are those of a built-in data set, which anyone can already read."""
    return data.name in BUILT_IN and np.array_equal(data.features, built_in(data.name).features)


def offered_sliders(params: Params) -> list[str]:
    """The settings that have stops and act on this model. An explicit m leaves m/D no say."""
    names = [*family_of(params).parameters, "alpha", "beta"]
    overridden = "m_ratio" if params.m is not None else None
    return [name for name in dict.fromkeys(names) if PARAMETERS[name].stops and name != overridden]


def setting_named(word: str, offered: Collection[str]) -> str:
    """The field among `offered` that has this name, symbol or flag, in any letter case."""
    for name in offered:
        spellings = (name, PARAMETERS[name].symbol, PARAMETERS[name].flag.removeprefix("--"))
        if word.strip().lower() in map(str.lower, spellings):
            return name
    raise InputError(f"This model has no slider {word.strip()!r}. Use: {', '.join(offered)}.")


def slider_names(params: Params, given: str | Sequence[str]) -> list[str]:
    """The fields of this model's sliders, from a list of words or a text with commas."""
    words = filter(str.strip, given.split(",") if isinstance(given, str) else given)
    return list(dict.fromkeys(setting_named(word, offered_sliders(params)) for word in words))


def chosen_sliders(overview: Overview, given: str | Sequence[str]) -> list[Slider]:
    """The sliders that `slider_names` reads. A grid past the limit is refused."""
    names = slider_names(overview.opening, given)
    if not 1 <= len(names) <= MOST_SLIDERS:
        raise InputError(f"A handout has 1 to {MOST_SLIDERS} sliders, not {len(names)}.")
    sliders = [overview.slider(name, overview.opening) for name in names]
    if (size := grid_size(sliders)) > MOST_SETTINGS:
        counts = " × ".join(str(len(slider.stops)) for slider in sliders)
        raise InputError(
            f"These sliders have {counts} = {size:,} combinations, and a handout holds at "
            f"most {MOST_SETTINGS:,}. Leave one out, or take one with fewer positions."
        )
    return sliders


def disclosure(overview: Overview) -> str:
    """What the file tells its readers of the data."""
    always = "the names of the classes drawn, with the mean and spread of each"
    if not overview.has_meta_class:
        return "The file reveals scores only."
    if not overview.examples:
        return f"The file reveals {always}, and no single example."
    examples = overview.explorer.data.examples
    texts = ", with its text" if examples is not None and examples.kind == "text" else ""
    return f"The file reveals each example that it draws, as a point in 2-D{texts}, and {always}."


def handout_page(overview: Overview, sliders: Sequence[Slider], progress: Progress) -> bytes:
    """The file's content."""
    shown_rows: set[int] = set()

    def meta_class(params: Params) -> Chart:
        """The picture at one setting, whose rows are noted for their tooltips."""
        chart = overview.meta_class(params)
        clouds = (trace for trace in chart.spec["data"] if trace.get("meta") == CLICKABLE)
        shown_rows.update(row for cloud in clouds for row in cloud["customdata"])
        return chart

    def contents_at(values: Values) -> dict[str, list[Content]]:
        """Every display but the curves, at one setting."""
        params = params_at(overview.opening, values, "")
        contents: dict[str, list[Content]] = {
            "scores": [overview.scores(params)],
            "confusion": [overview.confusion(params)],
            "provenance": [overview.provenance(params)],
        }
        if overview.has_meta_class:
            contents["meta-class"] = [meta_class(params)]
        return contents

    def curves_at(values: Values) -> dict[str, list[Content]]:
        """The curve along each slider, through one setting."""
        params = params_at(overview.opening, values, "")
        return {
            "curves": [overview.curve(params, slider.key, slider.stops) for slider in sliders],
            "curves-provenance": [overview.provenance(params, slider.key) for slider in sliders],
        }

    # The time left is estimated from the first steps, so they must cost what the others do. The
    # first curves would score the whole grid, and the first setting at each K would build a table.
    curves_at({})
    progress(0)  # The pace is measured from here.
    held, share = PartList(), _SCORING_SHARE
    scores, *others = tabulate(sliders, contents_at, held, lambda done: progress(share * done))
    others += tabulate(sliders, curves_at, held, lambda done: progress(share + (1 - share) * done))
    displays = [scores | {"legend": overview.legend}, *others]
    scene = {"choices": [], "sliders": list(map(slider_data, sliders)), "displays": displays}
    data = {"parts": held.parts, "scenes": [scene], "tooltips": _texts(overview, shown_rows)}
    title = f"Zero-shot learning on {overview.explorer.data.name}"
    return static_page(title, _body(overview, title, sliders), data)


def _texts(overview: Overview, rows: set[int]) -> dict[str, str]:
    """The text behind each of these rows, if there are texts. Photos never go into a handout."""
    examples = overview.explorer.data.examples
    if examples is None or examples.kind != "text":
        return {}
    return {str(row): clipped(examples.text(row), _LONGEST_TEXT) for row in sorted(rows)}


def _body(overview: Overview, title: str, sliders: Sequence[Slider]) -> str:
    """The page's words, around the slots that the viewer fills."""
    params, moving = overview.opening, {slider.key for slider in sliders}
    fixed = [n for n in sliders_of(params) if n in offered_sliders(params) and n not in moving]
    stands = ", ".join(f"{PARAMETERS[n].symbol} = {as_text(getattr(params, n))}" for n in fixed)
    notes = [
        "A seen class has training examples, and an unseen class only a description.",
        "Drag a slider: its bars show H at each position, and ★ the best.",
        f"The other sliders stand at {stands}." if fixed else "",
        "Sliding on test rows is tuning on test." if overview.rows == "test" else "",
    ]
    heading = f"<b>The meta-class of {escape(overview.class_name)}</b>"
    return (
        f"<header><h1>{escape(title)}</h1><p>{escape(' '.join(filter(None, notes)))}</p></header>"
        f"<main>{SLOTS.format(heading=heading)}</main>"
        f"<footer>Made with bzsl. {escape(disclosure(overview))}</footer>"
    )
