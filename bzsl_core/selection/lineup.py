"""Moved."""

from .candidates import candidates, chosen  # noqa: F401  # MOVED: bzsl_core.selection.candidates

contenders = candidates  # MOVED: bzsl_core.selection.candidates.candidates
