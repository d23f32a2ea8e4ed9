"""The front ends: the `bzsl` command and the dashboard."""
