"""Take the current view away: as code, as LaTeX, or as a fitted model."""

import streamlit as st

from bzsl_core import InputError
from bzsl_core.params import is_corrected
from bzsl_core.saved import build_model, model_bytes

from ..export.provenance import provenance
from ..export.reproduce import command_line, python_code
from ..export.tables import latex_text, results_table
from ..state.view import View
from .text import download, show_error


def export_menu(view: View) -> None:
    menu = st.popover("Export", icon=":material/ios_share:", key="export", on_change="rerun")
    if not menu.open:
        return
    note, setting = view.provenance(), view.setting
    arguments = (view.public_request, setting.params, setting.n_components, view.on_validation)
    with menu, st.container(width=560):
        python, command, latex, model = st.tabs(["Python", "Command line", "LaTeX", "Model"])
        python.code(python_code(*arguments, note), "python", wrap_lines=True)
        command.code(command_line(*arguments), "bash", wrap_lines=True)
        table = results_table({view.data.name: view.evaluate(view.params)}, "Data")
        latex.code(latex_text(table, note), "latex", wrap_lines=True)
        with model:
            _offer_model(view)
        st.caption("The address bar holds a link to this view. Each chart has its own downloads.")


def _offer_model(view: View) -> None:
    st.caption("A file for `bzsl predict`, with its scaling, PCA and temperature.")
    corrected = st.checkbox("Include the prior correction", disabled=not is_corrected(view.params))
    corrected = corrected and is_corrected(view.params)
    all_rows = st.checkbox("Fit on the test rows too", disabled=corrected) and not corrected
    if not st.button("Prepare the model"):
        return
    data, params = view.data, view.params if corrected else view.params.replace(alpha=0, beta=0)
    trained_on_unseen = all_rows and not data.seen[data.test_labels].all()
    seed = view.workspace.request.seed
    note = provenance(data, seed, params, view.setting.origin, trained_on_unseen)
    try:
        with st.spinner("Fitting the temperature on validation…"):
            content = model_bytes(build_model(view.test, params, note, corrected, all_rows))
    except InputError as error:
        show_error(str(error))
    else:
        download("model.npz", content, "model.npz")
