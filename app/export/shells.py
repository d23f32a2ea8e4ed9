"""Moved."""

from .reproduce import SHELLS as SHELLS  # MOVED: bzsl_app.export.reproduce
from .reproduce import for_powershell as for_powershell  # MOVED: bzsl_app.export.reproduce
