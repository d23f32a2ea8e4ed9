"""Data that is too large for memory: streamed fitting and scoring, here or on a cluster."""

from .evaluation import SHARD_VALUES, count_hits, results_folder, run_name
from .imagenet import is_imagenet, open_imagenet
from .report import PROTOCOLS, Report, read_report
from .runners import runner_at
from .validation import ClusterValidation

__all__ = [
    "PROTOCOLS",
    "SHARD_VALUES",
    "ClusterValidation",
    "Report",
    "count_hits",
    "is_imagenet",
    "open_imagenet",
    "read_report",
    "results_folder",
    "run_name",
    "runner_at",
]
