from ..prediction.reading import *  # noqa: F403
