from .meta_class import *  # noqa: F403  # MOVED: bzsl_core.inspection.meta_class
