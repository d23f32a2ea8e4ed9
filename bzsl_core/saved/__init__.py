"""Fitted models that leave the dashboard: making, storing and applying them."""

from .build import build_model
from .file import model_bytes

__all__ = ["build_model", "model_bytes"]
