"""Moved."""

from .candidates import candidates_for, chosen  # noqa: F401  # MOVED: bzsl_core.selection.candidates

contenders = candidates_for  # MOVED: bzsl_core.selection.candidates.candidates_for
