"""Figures and tables for a paper, as vector files and one HTML page. Drawing needs bzsl[report].

write_report(Explorer(load_dataset("letters")), "paper", classes=["R"])
"""

from .folder import check_ready
from .write import COLUMN_WIDTH, Report, write_report

__all__ = ["COLUMN_WIDTH", "Report", "check_ready", "write_report"]
