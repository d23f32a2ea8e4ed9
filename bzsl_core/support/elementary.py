from .compiled import *  # noqa: F403  # MOVED: bzsl_core.support.compiled
