from .scores import *  # noqa: F403  # MOVED: bzsl_core.calibration.scores
