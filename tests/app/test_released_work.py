"""Links and kept work that ee112e6 wrote still show what they showed."""

import json
import zipfile
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.hosting.store import Quota
from bzsl_app.state.link import unseen_names
from bzsl_app.state.session import Session
from bzsl_app.state.view import View
from bzsl_app.views.compare.kept import KEPT_COMPARISON
from bzsl_core.io import Request

RELEASED = Path(__file__).parents[1] / "released"
THEN = json.loads((RELEASED / "kept_work_v1.json").read_text())
UPLOAD = THEN["upload"]["name"]


@pytest.fixture
def old_folder(kept_dir):
    with zipfile.ZipFile(RELEASED / "kept_work_v1.zip") as archive:
        archive.extractall(kept_dir)
    return kept_dir / "v1"


def arrive(is_local=True, **options):
    return Session(Host(Request(("animals",)), is_local, **options), THEN["visitor"])


def assert_shows(session, name, **changes):
    view, then = View.of(session), THEN[name] | changes
    now = {key: getattr(view.params, key) for key in ("s", "n_neighbors", "ties")}
    now |= {"rows": view.rows, "unseen": sorted(unseen_names(view.data))}
    now["pins"] = [[pin.params.s, pin.params.ties, pin.origin] for pin in session.pins()]
    now["origin"] = view.setting.origin
    if not changes:
        now["H"] = round(view.explorer.evaluate(view.params, "test").harmonic, 4)
    assert (now, session.problems) == ({key: then[key] for key in now}, [])


@pytest.mark.parametrize("name", ["opening", "hand-in", "animals", "shared"])
def test_a_released_link_shows_the_same_and_so_does_the_link_that_it_becomes(name):
    query = dict(parse_qsl(THEN[name]["query"]))
    for _ in range(2):
        session = arrive()
        session.follow(query)
        assert_shows(session, name)
        query = session.address()
        assert query["v"] == "2"


def test_kept_work_moves_into_the_store_whole(old_folder):
    records = [json.loads(path.read_text()) for path in old_folder.glob("own/*/*.json")]
    uploads = {path.read_bytes() for path in old_folder.glob("own/*/*/*")}
    for _ in range(2):
        session = arrive()
        assert_shows(session, "animals")
        assert UPLOAD in session.data_sets()
        session.open_data(UPLOAD)
        # Its seed now holds out other rows, so nothing vouches for where a setting was chosen.
        pins = [[7, "order", "given"], [2, "closest", "given"]]
        assert_shows(session, "upload", origin="given", pins=pins)
    subject = (session.workspace().data.digest, False)
    comparison = session.jobs.last_finished("compare", subject, KEPT_COMPARISON).output.comparison
    scores = [round(row.result.harmonic, 4) for row in comparison.rows]
    assert scores == list(THEN["comparison"].values())
    assert (comparison.ties, "An earlier bzsl" in comparison.data) == ("order", True)
    subjects = session.host.store.subjects(session.sources.owner)
    options = [item for each in subjects for item in each.facts("options").all().items()]
    left = {r["name"] for r in records if "value" in r and (r["name"], r["value"]) not in options}
    assert {name.split()[-1] for name in left} == {"link", "opened", "1", "False)", "corrections"}
    labels = session.saved.get("corrections")[:3]
    assert [label["label"] for label in labels] == list(THEN["labels"].values())
    assert labels[0]["columns"] == ["length", "weight", "span"]
    paths = [p for each in subjects for name in each.facts("files").all() for p in each.files(name)]
    assert {path.read_bytes() for path in paths} == uploads
    assert list(old_folder.glob("own/*")) == []


def test_a_hand_in_becomes_a_pin(old_folder):
    session = arrive()
    session.open_data("letters")
    [pin] = session.pins()
    assert (pin.params.s, pin.params.ties, pin.origin) == (10, "order", "validation")


def test_a_visitors_work_moves_whatever_the_quota(old_folder):
    session = arrive(is_local=False, quota=Quota(visitor_mb=0.0001))
    assert_shows(session, "shared")
    assert Session(session.host, "another").pins() == []


def test_what_cannot_be_read_waits_for_the_next_start(old_folder):
    [path] = old_folder.glob("own/*/*/samples.csv")
    away = path.rename(old_folder / "away")
    assert arrive().sources.files(UPLOAD) == ()
    away.rename(path)
    assert len(arrive().sources.files(UPLOAD)) == 2


def test_a_released_link_keeps_the_strengths_of_uploaded_scores():
    session = arrive()
    session.follow({"v": "1", "scores_of": "upload", "alpha": "1", "beta": "1", "their.beta": "0"})
    session.workspace()
    assert (session.link["their.alpha"], session.link["their.beta"]) == ("1", "0")
