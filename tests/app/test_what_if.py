"""Edits of the side information travel in the link."""

import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.state.session import Session
from bzsl_app.state.view import View
from bzsl_app.state.what_if import WhatIf
from bzsl_core import Explorer, InputError
from bzsl_core.io import Request


@pytest.fixture
def host():
    return Host(Request(("digits",)), is_local=False)


def what_if(session):
    return WhatIf(View.of(session))


def scores(session):
    view = what_if(session).view
    return view.explorer.evaluate(view.params)


def test_a_link_made_during_a_what_if_shows_a_colleague_the_same_scores(host):
    owner, colleague, table = Session(host, "a"), Session(host), host.served.data.attributes.copy()
    before = scores(owner)
    table.iloc[3] = table.iloc[1] + 0.25
    what_if(owner).set_values("3", table.iloc[3].tolist())
    colleague.follow(owner.address())
    expected = Explorer(host.served.data).with_attributes(table).evaluate(owner.setting().params)
    assert scores(colleague) == scores(Session(host, "a")) == expected != before
    what_if(colleague).undo()
    assert (scores(colleague), "edits" in colleague.link) == (before, False)


def test_edits_that_were_kept_as_a_record_move_into_the_link(host):
    session, values = Session(host, "a"), [0.5] * 7
    session.saved.put("what if segments None", [{"class": "3", "values": values}])
    assert what_if(session).table.iloc[3].tolist() == values
    later = Session(host, "a")
    assert what_if(later).table.iloc[3].tolist() == values
    what_if(later).reset()
    assert what_if(later).edits == []


def test_edits_wait_while_the_attributes_are_read_in_another_way(host):
    session = Session(host)
    what_if(session).set_values("3", [0.5] * 7)
    session.change_data(normalize="l2")
    what_if(session).reset()
    assert what_if(session).edits == []
    session.change_data(normalize=None)
    assert len(what_if(session).edits) == 1


@pytest.mark.parametrize(
    "edit",
    [
        "[",
        '{"class": "cat", "table": "segments None", "values": {}}',
        '{"class": "3", "table": "segments None", "values": {"top": NaN}}',
        '{"class": "3", "table": "segments None", "text": "three"}',
    ],
)
def test_edits_that_do_not_fit_are_left_out_with_a_word(host, edit):
    session = Session(host)
    session.follow({"edits": f"[{edit}]"})
    assert what_if(session).edits == []
    assert "edits are left out" in session.problems[0]


def test_a_full_link_refuses_the_next_edit_and_keeps_the_rest(host):
    session = Session(host)
    with pytest.raises(InputError, match="no room"):
        [what_if(session).set_values("3", [1 / number] * 7) for number in range(1, 50)]
    edits = what_if(session)
    assert edits.table.iloc[3].tolist() == [1 / len(edits.edits)] * 7
