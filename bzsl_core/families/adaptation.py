from .scoring import soft_counts  # noqa: F401  # MOVED: bzsl_core.families.scoring
