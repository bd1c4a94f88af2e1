"""Enter a graded notebook in nbgrader's gradebook. The teacher's own marks and comments stay."""

import logging
from datetime import datetime

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Gradebook, SubmittedNotebook

from course.classroom.grading.marking import Result, written_answers
from course.classroom.grading.master import grade_id

NO_RESPONSE = "No response."


def record(
    book: Gradebook,
    assignment: str,
    student: str,
    timestamp: datetime | None,
    notebooks: dict[str, NotebookNode],
    earlier: dict[str, NotebookNode],
    result: Result,
    previous: Result | None,
) -> None:
    """`earlier` and `previous` are the notebooks and the result as last graded, if they were."""
    book.update_or_create_student(student)
    when = {"timestamp": timestamp} if timestamp else {}
    with book.db.no_autoflush:  # or SQLAlchemy warns of nbgrader's half-made rows
        submitted = book.update_or_create_submission(assignment, student, **when)
    for entry in submitted.notebooks:
        notebook = notebooks[entry.name]
        _record_cells(entry, notebook, result)
        if entry.name in earlier:
            _flag_changed_answers(entry, earlier[entry.name], notebook, result)
    # A flag that the teacher has cleared comes back only for new work, or a new reason.
    seen = previous.flags if previous and previous.work == result.work else []
    for entry in submitted.notebooks:
        entry.flagged = entry.flagged or any(flag not in seen for flag in result.flags)
    if not result.flags and any(entry.flagged for entry in submitted.notebooks):
        result.notes.append("It is still flagged in Formgrader, from before.")
    book.db.commit()


def _record_cells(entry: SubmittedNotebook, notebook: NotebookNode, result: Result) -> None:
    cells = {grade_id(cell): cell for cell in notebook.cells}
    for grade in entry.grades:
        cell = cells[grade.name]
        try:
            is_task = utils.is_task(cell)
            score = None if is_task else utils.determine_grade(cell, logging.getLogger(__name__))[0]
        except ValueError:
            result.flags.append(f"{grade.name} gave more marks than it is worth, so it got none.")
            score = None
        grade.auto_score = score
        grade.needs_manual_grade = score is None and grade.manual_score is None
    for comment in entry.comments:
        cell = cells[comment.name]
        is_blank = cell.metadata.nbgrader.get("checksum") == utils.compute_checksum(cell)
        comment.auto_comment = NO_RESPONSE if is_blank and not utils.is_task(cell) else None


def _flag_changed_answers(
    entry: SubmittedNotebook, earlier: NotebookNode, notebook: NotebookNode, result: Result
) -> None:
    before, now = written_answers(earlier), written_answers(notebook)
    changed = {name for name in now if before.get(name, now[name]) != now[name]}
    for grade in entry.grades:
        # A test's own cell never changes, so its mark is in doubt if any answer did.
        is_affected = grade.name in changed if grade.name in now else bool(changed)
        if grade.manual_score is not None and is_affected:
            result.flags.append(f"You marked {grade.name} on an earlier version of this work.")
