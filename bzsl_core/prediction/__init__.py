"""A fitted model at work on new examples: its answers, how far to trust them, and corrections."""

import lazy_loader

# Each name is imported on first use, so that `bzsl predict` loads nothing that explains or fits.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
