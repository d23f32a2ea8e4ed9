"""The switches that say what to search, and the job that searches."""

from typing import Any

import streamlit as st

from bzsl_core import Params
from bzsl_core.families import family_of
from bzsl_core.params import DEFAULTS, PARAMETERS
from bzsl_core.selection import Plan, Search
from bzsl_core.support import Progress

from ...hosting.jobs import Job
from ...state.view import View
from ...widgets import controls
from ...widgets.export_menu import mention
from ...widgets.progress import is_running

_EXTENDED = (
    "Our additions to the paper's full model: prototypes, the tied family, the unseen bias, the "
    "feature transform and, where the data has one, the shared space."
)
_TRANSDUCTIVE = "Also learn from the rows that are about to be classified, without their labels."


def ask_for_search(view: View) -> Search | None:
    """Draw the controls, and return the finished or stopped search for them if there is one."""
    session = view.session
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        base, switches = _switches(view.params)
    # Applying the dimension that a search chose must not make it another search.
    n_components = "auto" if switches["search_pca"] else view.setting.n_components
    plan = Plan(base, n_components, without=(), **switches)
    subject = (view.data.digest, plan)

    def begin() -> None:
        """Queue the search."""
        explorer, search = view.background_explorer().with_components(n_components), Search()

        def work(progress: Progress) -> None:
            """Run it."""
            explorer.tune(base, **switches, scheduler=None, progress=progress, into=search)

        session.start("tune", Job("The search", subject, search), work)

    job, search = session.job("tune", subject), None
    if not (running := is_running(job)):
        stored = view.explorer.with_components(n_components).stored_search(base, **switches)
        search = stored or (job.output if job and job.output.trials else None)
    button.button(
        "Search on validation",
        type="primary",
        on_click=controls.guarded(begin),
        disabled=running or bool(search and search.finished),
    )
    if search is None and not running:
        st.caption(f"Tries {_what_is_tried(plan)} without reading a test row.")
    if search and search.finished and n_components == view.setting.n_components:
        given = [] if base == DEFAULTS else [base]
        turned_on: dict[str, Any] = {name: True for name, is_on in switches.items() if is_on}
        mention(view, "tune", *given, figure="search", **turned_on)
    if search and search.finished and not plan.extended:
        st.caption("Extended also searches our additions to the paper's model.")
    if search and plan.uses_folds and len(view.data.validation_classes):
        st.caption("This search scores on folds of classes, not on the file's validation split.")
    return search


def _switches(params: Params) -> tuple[Params, dict[str, bool]]:
    """Draw the switches. Returns the model to start from, and the keywords of `Explorer.tune`."""
    extended = controls.toggle("Extended (ours)", "extended", help=_EXTENDED)
    # It chooses the family itself, so it must not depend on the one that its choice applies.
    base = Params(ties=params.ties) if extended else Plan(params).start
    family = family_of(base)
    switches = {"extended": extended, "prototypes": False, "transductive": False}
    if "prototype_weight" in family.parameters and not extended:
        switches["prototypes"] = controls.toggle("Prototypes (our extension)", "prototypes")
    if "adapt_steps" in family.parameters:
        switches["transductive"] = controls.toggle(
            "Transductive", "transductive", help=_TRANSDUCTIVE
        )
    return base, switches | {"search_pca": controls.toggle("PCA dimension too", "search_pca")}


def _what_is_tried(plan: Plan) -> str:
    """The settings that a plan searches, in a phrase."""
    if plan.extended:
        tried = "the paper's full model and the tied family, with all our additions,"
    else:
        tried = ", ".join(PARAMETERS[name].symbol for name in plan.searched) or "its one setting"
    return f"{tried} and then how to adapt to unlabelled rows," if plan.transductive else tried
