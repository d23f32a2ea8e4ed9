"""Bayesian zero-shot learning. The public API is listed in __init__.pyi; see docs/api.md."""

import lazy_loader

# Each name is imported on first use, so that a command loads only the layers that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
