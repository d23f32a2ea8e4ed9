"""Export's offer of a handout: the open setting as a file whose sliders need no server."""

import streamlit as st

from bzsl_core import InputError
from bzsl_core.inspection import sliders_of
from bzsl_core.params import PARAMETERS
from bzsl_core.support import Progress

from ..hosting.jobs import Job
from ..state.view import View
from ..viewer import handout
from ..viewer.grid import grid_size
from ..viewer.overview import Overview
from . import controls
from .class_picture import class_options
from .progress import is_running
from .text import download, show_error

_USUAL = ("kappa1", "s")


def offer_handout(view: View) -> None:
    """Choose the sliders and the class, have a job compute every stop, and offer the file."""
    session, data = view.session, view.data
    st.caption(
        "One web page whose sliders work from disk, with no server. It opens at this setting."
    )
    offered = handout.offered_sliders(view.params)
    names = st.multiselect(
        "Sliders",
        offered,
        [name for name in _USUAL if name in offered] or sliders_of(view.params)[:1],
        format_func=lambda name: PARAMETERS[name].symbol,
        max_selections=handout.MOST_SLIDERS,
    )
    options, clearest = class_options(view)
    on_screen = list(options).index(controls.linked("class", list(options), clearest))
    name = st.selectbox("Meta-class of", list(options), on_screen, options.__getitem__)
    examples = st.checkbox("Include the examples", handout.is_public(data), key=f"in {data.digest}")
    try:
        explorer, origin = view.background_explorer(), view.setting.origin
        overview = Overview(explorer, view.params, view.rows, name, origin, examples)
        sliders = handout.chosen_sliders(overview, names)
    except InputError as error:
        show_error(str(error))
        return
    size = f"{grid_size(sliders):,} settings, scored on {view.rows} rows."
    st.caption(f"{size} {handout.disclosure(overview)}")

    subject = (data.digest, data.class_names, view.setting, view.rows, tuple(names), name, examples)
    if st.button("Prepare the handout"):
        job = Job("Scoring every slider position", subject)

        def work(progress: Progress) -> None:
            job.output = handout.handout_page(overview, sliders, progress)

        session.jobs.start("handout", job, work)
    latest = session.jobs.latest("handout")
    if not is_running(latest) and latest and latest.finished and latest.subject == subject:
        download(f"handout.html, {len(latest.output) / 1e6:.1f} MB", latest.output, "handout.html")
