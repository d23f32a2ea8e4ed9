"""The Dataset record and its splits. Nothing here reads a file."""

from .dataset import LeftOut, with_attributes
from .diagnostics import roles
from .examples import EncoderRecord, Examples
from .generative import World, draw_world
from .names import clipped, name_ranks, positions, readable, suggestion, unused
from .published import IMAGENET_PARAMS, IMAGENET_SETTINGS, Benchmark, benchmark_of
from .skill import chance_warning
from .splits import MAX_SHOTS, hold_out, rank_within_class, shot_numbers, validation_tasks
