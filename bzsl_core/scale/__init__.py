"""Data that is too large for memory: streamed fitting and scoring, here or on a cluster."""
