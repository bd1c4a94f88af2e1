"""The assignment goes through nbgrader's own commands."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from course import Assignment
from course.classroom import materials
from course.exercises import assignments, identity

NAME = "02-binary-data"
QUESTIONS = assignments.questions(NAME)
PERSONAL = {key for key, question in QUESTIONS.items() if question.data}


def nbgrader(folder, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr


def read(folder):
    return nbformat.read(folder / NAME / f"{NAME}.ipynb", as_version=4)


def hand_in(folder, student, typed_id, answers):
    notebook = read(folder / "release")
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source).replace('"your id"', repr(typed_id))
    path = folder / "submitted" / student / NAME / f"{NAME}.ipynb"
    path.parent.mkdir(parents=True)
    nbformat.write(notebook, path)


def solutions(folder):
    cells = read(folder / "source").cells
    return {c.id: c.source for c in cells if c.metadata.get("nbgrader", {}).get("solution")}


def typed_out(student):
    """Answer cells that hold one student's personal answers as bare numbers."""
    cells = {}
    for key in PERSONAL:
        answer = QUESTIONS[key].answer(QUESTIONS[key].numbers(identity.stream(student, NAME, key)))
        Assignment(NAME, student).check(key, answer)
        cells[f"{key}-answer"] = f"{key.replace('-', '_')} = {answer}"
    return cells


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    shutil.copytree(materials.ROOT / "exercises" / NAME, folder / "source" / NAME)
    (folder / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "bayes"\n')
    nbgrader(folder, "generate_assignment", NAME)
    hand_in(folder, "solver", "Solver", solutions(folder))
    hand_in(folder, "blank", "your id", {})
    nbgrader(folder, "autograde", NAME)
    return folder


def marks(folder, student):
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}", "bayes") as book:
        grades = book.find_submission_notebook(NAME, NAME, student).grades
        return {g.name: (g.auto_score, g.max_score, g.needs_manual_grade) for g in grades}


def failed(folder, student):
    return {key for key, (score, most, _) in marks(folder, student).items() if score != most}


def test_the_release_holds_no_solution_or_marking_guide(graded):
    release = nbformat.writes(read(graded / "release"))
    for secret in ("SOLUTION", "Marking guide", "stats.beta("):
        assert secret in nbformat.writes(read(graded / "source"))
        assert secret not in release


def test_the_solution_gets_every_automatic_mark(graded):
    assert set(marks(graded, "solver")) == {*QUESTIONS, "advice"}
    assert failed(graded, "solver") == {"advice"}
    assert marks(graded, "solver")["advice"] == (None, 3, True)


def test_the_blank_gets_nothing(graded):
    assert {score for score, _, _ in marks(graded, "blank").values()} == {0}


@pytest.mark.slow
def test_a_neighbours_numbers_fail_and_are_flagged(graded):
    hand_in(graded, "neighbour", "Solver", solutions(graded) | typed_out("solver"))
    nbgrader(graded, "autograde", NAME, "--student", "neighbour")
    assert failed(graded, "neighbour") == {*PERSONAL, "advice"}
    notebook = read(graded / "autograded" / "neighbour")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "worked under the id 'solver'" in outputs[0].text
    tracebacks = [output.traceback for output in outputs if output.output_type == "error"]
    assert len(tracebacks) == len(PERSONAL)
    for (line,) in tracebacks:
        assert "not yet" in line
        assert not re.search(r"\d\.\d", line)
