"""A lecturer sets an assignment, two students answer it, and it is marked."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from benchmarks.driver import await_stops, drag_to, hold, scores, slider
from bzsl_app.assignments import read_assignment
from bzsl_app.cli import main
from tests.app.browser.visitor import as_shown
from tests.app.test_assignments import MARKUP, write_task

pytestmark = pytest.mark.browser


def hand_in(student, name, folder):
    student.click("Hand in", "tab").type("Your name", name)
    student.download("Download my answers").rename(folder / f"{len(list(folder.iterdir()))}.json")


def test_two_students_answer_an_assignment_and_are_marked(own_server, tmp_path):
    task, folder = write_task(tmp_path), tmp_path / "hand-ins"
    folder.mkdir()
    assignment = read_assignment(task)
    goal, rival, number, _ = assignment.questions
    server = own_server("--assignment", task, hosted=True)

    ada = server.visit("/?data=digits&rows=test&kappa1=3&origin=search").click("Q1", "tab")
    assert "Not met yet" in ada.text
    await_stops(ada.page, "kappa1")
    assert not ada.page.locator(".bzsl-best").first.is_visible()
    assert not slider(ada.page, "kappa1").get_attribute("title")
    hold(ada.page, "kappa1")
    drag_to(ada.page, "kappa1", goal.sliders[0].stops.index(1))
    reached = assignment.explorer.validate(goal.start.replace(kappa1=1))
    assert scores(ada.page) == as_shown(reached)
    ada.page.mouse.up()
    assert "✓ Met" in ada.settle().text
    ada.click("Q2", "tab").choose("Your answer", rival.right[0])
    ada.click("Q3", "tab").type("Your answer (1 point)", f"{number.right:.1f}")
    ada.click("Q4", "tab").type("Your answer (3 points)", MARKUP)

    bob = server.visit("/").click("Q3", "tab")
    bob.type("Your answer (1 point)", "0")
    hand_in(bob, "Bob", folder)
    assert "Not answered yet: Q1, Q2, Q4." in bob.text
    server.restart()
    hand_in(ada.reload(), "Ada", folder)

    assert main(["mark", str(task), str(folder), f"--output={tmp_path / 'marks'}"]) == 0
    marks = pd.read_csv(tmp_path / "marks" / "gradebook.csv", index_col="name")
    assert marks["total"].to_dict() == {"Ada": 4, "Bob": 0}
    assert marks.loc["Ada", "Q1 validation H"] == round(reached.harmonic, 1)
    page = BeautifulSoup((tmp_path / "marks" / "answers.html").read_bytes(), "html.parser")
    assert [answer.get_text() for answer in page.find_all("dd")] == [MARKUP, "(no answer)"]
