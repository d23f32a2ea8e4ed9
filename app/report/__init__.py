"""Figures and tables for a paper, as files and as one HTML page. Needs bzsl[report]."""

from .write import COLUMN_WIDTH, Report, check_ready, write_report

__all__ = ["COLUMN_WIDTH", "Report", "check_ready", "write_report"]
