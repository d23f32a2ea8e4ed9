"""The front ends: the `bzsl` command, the dashboard, a notebook's widget, and handouts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .viewer import widget
    from .viewer.handout import write_handout

__all__ = ["widget", "write_handout"]

_MODULES = {"widget": ".viewer", "write_handout": ".viewer.handout"}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that the command starts with no scientific library."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
