"""Moved."""

from .store import RecordFolder, plain_name, size_of  # MOVED: hosting.store

__all__ = ["RecordFolder", "plain_name", "size_of"]
