"""The kernel's half of the notebook's widget, and the example notebook."""

import json
from pathlib import Path

import comm
import nbformat
import pytest
from comm import DummyComm
from nbclient import NotebookClient

import bzsl_app
from bzsl_core import Explorer, InputError, Params
from bzsl_core.metrics import by_letter
from tests.samples import toy

EXAMPLE = Path(__file__).parents[2] / "examples" / "sliders.ipynb"


@pytest.fixture(scope="module")
def explorer():
    return Explorer(toy())


def displays(widget):
    return {display["name"]: display for display in widget.get_state()["_state"]["displays"]}


def scores_in(part):
    return json.loads(part)["values"]


def expected(explorer, **settings):
    return list(by_letter(explorer.validate(Params(**settings))).values())


def ask(widget, source, **values):
    """The kernel's answer for s = 0.1."""
    sent = []
    widget.send = sent.append
    question = {"source": source["source"], "values": source["values"] | values}
    question |= {"along": "s", "stops": [0.1], "urgency": "held"}
    widget._hear(widget, {"id": 1, "question": question}, [])
    return sent[0]["answer"]


def test_a_move_in_the_browser_reaches_python_and_its_observers(explorer):
    widget, seen = bzsl_app.widget(explorer), []
    widget.observe(lambda change: seen.append(change["new"]), "params")
    widget._hear(widget, {"name": "kappa1", "value": 0.01, "serial": 5}, [])
    assert seen == [widget.params] == [Params(kappa1=0.01)]
    assert scores_in(displays(widget)["scores"]["parts"][0]) == expected(explorer, kappa1=0.01)
    assert "chosen by hand on validation" in displays(widget)["provenance"]["parts"][0]


def test_a_stop_is_scored_with_the_browsers_values_until_another_model_is_set(explorer):
    widget = bzsl_app.widget(explorer)
    scores = displays(widget)["scores"]
    (part,) = ask(widget, scores, kappa0=0.001)["parts"]
    assert scores_in(part) == expected(explorer, s=0.1, kappa0=0.001)
    widget.params = Params(covariance_type="diag")
    assert ask(widget, scores)["frames"] == []
    assert "a0" in displays(widget)["scores"]["values"]


def test_a_refused_setting_leaves_the_last_good_one(explorer):
    widget = bzsl_app.widget(explorer, Params(s=7))
    with pytest.raises(InputError, match="seen classes"):
        widget.params = Params(n_neighbors=99)
    with pytest.raises(InputError, match="no class"):
        widget.meta_class = "nothing"
    widget._hear(widget, {"name": "kappa1", "value": -1, "serial": 5}, [])
    state = widget.get_state()["_state"]
    assert widget.params == Params(s=7)
    assert "κ1" in state["problem"]
    assert {slider["heard"] for slider in state["sliders"]} == {5}


def test_the_browsers_first_message_holds_the_sliders(explorer, monkeypatch):
    opened = []
    monkeypatch.setattr(comm, "create_comm", lambda **sent: opened.append(sent) or DummyComm())
    bzsl_app.widget(explorer)
    (state,) = (sent["data"]["state"] for sent in opened if "_slots" in sent["data"]["state"])
    assert len(state["_state"]["sliders"]) == 7


def test_wrong_arguments_are_named(explorer):
    with pytest.raises(InputError, match="Give an Explorer"):
        bzsl_app.widget(explorer.data)
    with pytest.raises(InputError, match="Use 'test' or 'validation'"):
        bzsl_app.widget(explorer, rows="training")


@pytest.mark.slow
def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(EXAMPLE, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (shown,) = notebook.cells[1].outputs
    assert "application/vnd.jupyter.widget-view+json" in shown.data
    assert len(shown.data["text/plain"]) < 100
    assert (tmp_path / "digits.html").exists()
