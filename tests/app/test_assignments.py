"""Reading an assignment, what its server shows, and marking."""

import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from bzsl_app.assignments import Goal, HandIn, NumberQuestion, Question, read_assignment
from bzsl_app.assignments.assignment import read_setting
from bzsl_app.cli import main
from bzsl_app.hosting.host import Host
from bzsl_core import Explorer, InputError, Params
from bzsl_core.metrics import Result, by_letter
from tests.app.pages import charts_of, components, scores_of

EXAMPLES = Path(__file__).parents[2] / "examples" / "assignments"
MARKUP = "=1+1 <script>alert(1)</script>\n**bold**"
TASK = """# Digits

```bzsl
data: digits
validation: 5, 9
sliders: κ1, s
start: kappa1 = 0.001, K = 3
```

Some words.

## Balance

```bzsl
goal: U above 10 with S >= 60
points: 2
```

## Rival

```python
## No heading
```

```bzsl
class: rival of 9
```

## Accuracy

```bzsl
number: accuracy of 9
at: κ1 = 1
within: 0.5
```

## Why

Explain.

```bzsl
points: 3
```
"""


def write_task(folder, old="", new="", encoding="utf-8"):
    assert old in TASK
    (folder / "task.md").write_text(TASK.replace(old, new, 1), encoding)
    return folder / "task.md"


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return write_task(tmp_path_factory.mktemp("task"))


@pytest.fixture(scope="module")
def assignment(task):
    return read_assignment(task)


def hand_in(assignment, name, answers, time="2026-01-01", /, **changes):
    whole = HandIn(assignment.title, assignment.identity, name, "", time, answers)
    return replace(whole, **changes).to_bytes()


def test_the_right_answers_are_those_of_the_validation_rows(assignment, built_in):
    goal, rival, number, why = assignment.questions
    assert (goal.key, why.text, assignment.intro) == (
        "U above 10 and S >= 60",
        "Explain.",
        "Some words.",
    )
    assert "## No heading" in rival.text
    data = replace(built_in("digits"), validation_classes=np.array([5, 9]))
    explorer, start = Explorer(data), Params(kappa1=0.001, n_neighbors=3)
    cells = explorer.confusion(start, "validation").to_frame().query("true == '9' != predicted")
    assert rival.right == [cells["predicted"].iloc[0]]
    classes = explorer.confusion(start.replace(kappa1=1), "validation").classes()
    assert number.right == pytest.approx(classes.set_index("class")["accuracy"]["9"])
    assert not len(assignment.explorer.data.test_rows)


def test_a_goal_is_judged_on_the_scores_as_they_are_shown(assignment):
    is_met = assignment.questions[0].is_met
    assert is_met(Result(10.06, 59.96, 0, 0))
    assert not is_met(Result(10.04, 99, 0, 0))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Digits", "\ufeff# Digits"),
        ("goal: U", "Goal :  u"),
        ("κ1, s", "KAPPA1,s,"),
        ("## Why", "##\xa0Why"),
    ],
)
def test_a_file_as_people_type_it_is_the_same_assignment(assignment, tmp_path, old, new):
    path = write_task(tmp_path, old, new)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    other = read_assignment(path)
    assert (other.questions, other.identity) == (assignment.questions, assignment.identity)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# Digits", "Digits", "needs a `# Title`"),
        ("## Why", "## Rival", "a different `## Heading`"),
        ("data: digits", "", "Name the data"),
        ("goal:", "gaol:", "under “Balance”: Cannot read the line 'gaol"),
        ("```bzsl\ngoal", "```\ngoal", "outside a ```bzsl block"),
        ("U above 10", "U near 10", "Cannot read the goal"),
        ("U above 10", "U above 1", "met before a slider moves"),
        ("points: 2", "points: two", "Give a number"),
        ("points: 2", "number: U", "Make it two"),
        ("points: 2", "at: s = 2", "`at` has no effect"),
        ("at: κ1 = 1", "at: K = 1", "cannot reach"),
        ("κ1, s", "κ1, t", "no slider 't'"),
        ("rival of 9", "rival of 3", "3 does not act as unseen on validation, as 5, 9 do"),
        ("rival of 9", "best", "Cannot check the class"),
        ("5, 9", "5, 3", "3 is unseen, so its rows are test rows"),
        ("K = 3", "K = 0", "K"),
    ],
)
def test_a_slip_in_the_file_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_assignment(write_task(tmp_path, old, new))


def test_the_manuals_assignment_can_be_done(tmp_path):
    manual = (EXAMPLES.parents[1] / "docs" / "teaching.md").read_text("utf-8")
    (tmp_path / "task.md").write_text(manual.split("````")[1].removeprefix("markdown"), "utf-8")
    assignment = read_assignment(tmp_path / "task.md")
    goal = assignment.questions[0]
    curves = (assignment.explorer.sweep(Params(s=s), "kappa1") for s in (1, 2, 3, 5))
    assert any(goal.is_met(result) for curve in curves for result in curve.results)
    assert goal.score({}, assignment.explorer) == 0


def test_an_assignment_takes_no_other_data(task, capsys):
    assert main(["serve", "letters", f"--assignment={task}"]) == 2
    assert "names its own data" in capsys.readouterr().err


def script(site, host):
    site.show(host)


@pytest.mark.parametrize("figure", ["all", "one", "leads"])
def test_the_page_shows_validation_at_the_start_whatever_the_address(assignment, figure):
    from bzsl_app.dashboard import assignment_site

    app = AppTest.from_function(
        script,
        args=(assignment_site(assignment), Host(assignment.request, True)),
        default_timeout=120,
    )
    app.query_params.update(data="letters", rows="test", kappa1="3", origin="search")
    with mock.patch.object(BidiComponentManager, "discover_and_register_components"):
        app.run().session_state["session"].link.update(question="Q1", figure=figure)
        app.run()
    assert not app.exception
    result = assignment.explorer.validate(assignment.questions[0].start)
    assert scores_of(app) == [f"{score:.1f}" for score in by_letter(result).values()]
    assert [each["bare"] for each in components(app, "slider")] == [True, True]
    assert "validation rows" in charts_of(app)[figure]["provenance"]


@pytest.mark.parametrize("zipped", [False, True])
def test_marking_recomputes_and_lists_what_it_cannot_use(
    assignment, task, tmp_path, capsys, zipped
):
    _, rival, number, _ = assignment.questions
    right = {"Balance": {"kappa1": 1}, "Rival": rival.right[0], "Accuracy": number.right + 0.4}
    files = {
        "ada/old.json": hand_in(assignment, "ADA ", {}, "2025-12-31"),
        "ada/new.json": hand_in(assignment, "Ada", right | {"Why": MARKUP}),
        "namesake.txt": hand_in(assignment, "Ada", {"Accuracy": number.right + 0.7}, number="2"),
        "formula.json": hand_in(assignment, "=cmd()", {"Balance": {"s": 1}, "Rival": "=A1"}),
        "cut.json": hand_in(assignment, "Cy", right)[:-9],
        "other.json": hand_in(assignment, "Di", right, title="Letters"),
        "split.json": hand_in(assignment, "Ed", right, assignment="0"),
        "hidden slider.json": hand_in(assignment, "Flo", {"Balance": {"alpha": 1}}),
        "later.json": json.dumps({"format": "bzsl hand-in", "version": 2}).encode(),
        "essay.zip": b"\xff\xfe",
        "__MACOSX/._new.json": b"",
    }
    source = tmp_path / "in.zip"
    with zipfile.ZipFile(source, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        if not zipped:
            archive.extractall(source := tmp_path / "in")
    words = ["mark", str(task), str(source), f"--output={tmp_path / 'marks'}"]
    assert main(words) == 0
    listed = re.findall(r"/([\w ]+)\.\w+' is not marked", capsys.readouterr().err)
    assert sorted(listed) == ["cut", "essay", "hidden slider", "later", "old", "other", "split"]

    gradebook = tmp_path / "marks" / "gradebook.csv"
    marks = pd.read_csv(gradebook)
    assert marks["name"].tolist() == ["'=cmd()", "Ada", "Ada"]
    assert marks["total"].tolist() == [0, 4, 0]
    assert marks["Q4 (of 3)"].isna().tolist() == [False, True, False]
    assert marks["Q2 answer"][0] == "'=A1"
    tested = Explorer(assignment.with_test_rows).evaluate(Params(kappa1=1, n_neighbors=3))
    assert marks["Q1 test H (no points)"][1] == round(tested.harmonic, 1)
    page = (tmp_path / "marks" / "answers.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert "<script" not in page

    gradebook.write_text("the lecturer's own marks")
    assert main(words) == 2
    assert gradebook.read_text() == "the lecturer's own marks"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["trade.md", "failure.md", "settings.md"])
def test_a_worked_answer_earns_every_point_and_touching_nothing_earns_none(name):
    assignment = read_assignment(EXAMPLES / name)
    text = (EXAMPLES / "worked-answers.md").read_text("utf-8").split(f"## {name}")[1]
    worked = dict(re.findall(r"^\| (.+?) \| `(.+?)` \|", text, re.MULTILINE))
    for question in assignment.questions:
        if type(question) is Question:
            assert f"**{question.heading}.**" in text
            continue
        answer = worked[question.heading]
        if isinstance(question, Goal):
            params = read_setting(answer, question.start)
            answer = {each.key: getattr(params, each.key) for each in question.sliders}
            assert question.score({}, assignment.explorer) == 0
        elif isinstance(question, NumberQuestion):
            answer = float(answer)
            assert answer == round(question.right, 1)
        assert question.accepts(answer)
        assert question.score(answer, assignment.explorer) == question.points
