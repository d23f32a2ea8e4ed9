from .correction import *  # noqa: F403  # MOVED: bzsl_core.calibration.correction
