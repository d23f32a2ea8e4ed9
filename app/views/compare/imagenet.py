"""A result of `bzsl eval` on an ImageNet folder, beside the paper's Table 4."""

from contextlib import suppress

import streamlit as st

from bzsl_core import InputError
from bzsl_core.scale import PROTOCOLS, ImageNetResult, read_imagenet_result, results_folder

from ...export.tables import csv_text
from ...state.view import View
from ...widgets import controls
from ...widgets.loading import take_uploads
from ...widgets.reading_table import show_reading_table
from ...widgets.text import download, show_footer

_FILE = "imagenet result"


def show(view: View) -> None:
    """Draw the ImageNet tab: the visitor's upload, and the runs made on this machine."""
    saved = view.session.saved_everywhere
    paths = dict(zip(["upload"], saved.files(_FILE), strict=False))
    paths |= {path.stem: path for path in sorted(results_folder().glob("*.json"))}
    reports = {}
    for key, path in paths.items():
        with suppress(InputError):
            reports[key] = read_imagenet_result(path)
    if reports:
        titles = {key: report.title for key, report in reports.items()}
        _show_report(report := reports[controls.select("Run", "run", titles)])
    else:
        st.info("ImageNet is too large for sliders. Run `bzsl eval` on its folder first.")

    def keep(files: dict[str, bytes], progress: object) -> None:
        saved.put_files(_FILE, files, check=lambda paths: read_imagenet_result(paths[0]))
        view.session.put("run", "upload")

    take_uploads("Or open the output of `bzsl eval IMAGENET_FOLDER --json`", "imagenet", keep)
    if reports:
        show_footer(report.title, [report.provenance, *report.notices])


def _show_report(report: ImageNetResult) -> None:
    """One run's table, beside the published one for its model if there is one."""
    protocol = controls.segments("Our accuracy", "protocol", PROTOCOLS)
    left, right = st.columns(2)
    with left:
        mark = " :violet-badge[Simulated data]" if report.simulated else ""
        st.markdown(f"**This run**{mark}")
        table, note = report.table(protocol).reset_index(), report.provenance
        show_reading_table("imagenet", table)
        download("CSV", lambda: csv_text(table, f"{note} {PROTOCOLS[protocol]}."), "imagenet.csv")
    with right:
        if (published := report.published_table()) is None:
            st.info("The authors did not run this model, so no figures are published for it.")
        else:
            st.markdown("**The paper's Table 4** :violet-badge[Published figures]")
            show_reading_table("table-4", published.reset_index())
