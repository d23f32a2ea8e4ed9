from .space import transformed  # noqa: F401  # MOVED: bzsl_core.model.space
