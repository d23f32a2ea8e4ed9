"""Moved."""

from .loading import contents  # MOVED: widgets.loading

__all__ = ["contents"]
