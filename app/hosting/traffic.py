"""Moved."""

from .scheduler import SCHEDULER, Scheduler

TRAFFIC = SCHEDULER  # MOVED: hosting.scheduler.SCHEDULER
Traffic = Scheduler  # MOVED: hosting.scheduler.Scheduler
