from .statistics import ScatterForm  # noqa: F401  # MOVED: bzsl_core.model.statistics
