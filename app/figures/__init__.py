"""A record of `Explorer` in, a Plotly figure out. No Streamlit here.

    figures.contours(explorer.meta_class(params, "R")).show()

The functions below are public. The modules hold the charts that pages draw, and are not.
"""

# Some of these share a name with a module here. Python binds a module's name only when it first
# loads it, which `notebook` has made it do, so the functions keep the names.
from .notebook import (
    comparison,
    confusion,
    contours,
    curves,
    explanation,
    heat_map,
    priors,
    search,
    seen_unseen,
)

__all__ = [
    "comparison",
    "confusion",
    "contours",
    "curves",
    "explanation",
    "heat_map",
    "priors",
    "search",
    "seen_unseen",
]
