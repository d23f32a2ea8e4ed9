"""Moved."""

from .reproduce import Call as Call  # MOVED: bzsl_app.export.reproduce
