from .scan import IMAGENET_SPLITS as IMAGENET_SPLITS  # MOVED: bzsl_core.io.scan
