"""Data that is too large for memory: streamed fitting and scoring, here or on a cluster."""

from .cluster import ClusterValidation, runner_at
from .evaluation import count_hits, results_folder, run_name
from .imagenet import is_imagenet, open_imagenet
from .result import PROTOCOLS, ImageNetResult, read_imagenet_result
