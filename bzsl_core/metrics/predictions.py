from . import *  # noqa: F403  # MOVED: bzsl_core.metrics
