"""A result of `bzsl eval` on an ImageNet folder, beside the paper's Table 4."""

from contextlib import suppress

import streamlit as st

from bzsl_core import InputError
from bzsl_core.families import family_of
from bzsl_core.scale import PROTOCOLS, Report, read_report, results_folder
from bzsl_core.selection import describe

from ...export.provenance import ZERO_SHOT
from ...state.view import View
from ...widgets import controls
from ...widgets.gates import store
from ...widgets.text import show_notes, show_table


def show(view: View) -> None:
    reports = {}
    for path in sorted(results_folder().glob("*.json")):
        with suppress(InputError):
            reports[path.stem] = read_report(path)
    area = st.container()
    if file := st.file_uploader("Or open the output of `bzsl eval IMAGENET_FOLDER --json`"):
        path = view.session.uploads.paths[store(view.session, [file])][0]
        reports = {"upload": read_report(path)} | reports
    with area:
        if reports:
            titles = {key: _title(report) for key, report in reports.items()}
            _show_report(reports[controls.select("Run", "run", titles)])
        else:
            st.info("ImageNet is too large for sliders. Run `bzsl eval` on its folder first.")


def _title(report: Report) -> str:
    data = f"{report.name} (simulated)" if report.simulated else report.name
    return f"{data}, {family_of(report.params).label}: {describe(report.params)}"


def _show_report(report: Report) -> None:
    protocol = controls.segments("Our accuracy", "protocol", PROTOCOLS)
    left, right = st.columns(2)
    with left:
        st.markdown("**This run**" + " :violet-badge[Simulated data]" * report.simulated)
        note = f"{_title(report)}; settings given by hand. {PROTOCOLS[protocol]}. {ZERO_SHOT}"
        show_table(report.table(protocol).reset_index(), "imagenet", note)
    with right:
        st.markdown("**The paper's Table 4** :violet-badge[Published figures]")
        if (published := report.published_table()) is not None:
            show_table(published.reset_index())
    show_notes(report.notices)
