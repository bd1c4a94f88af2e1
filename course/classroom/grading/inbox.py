"""Find the work in submitted/, including notebooks left outside an assignment's folder."""

import contextlib
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from nbgrader.api import Gradebook

from course import errors
from course.classroom.grading import mending
from course.classroom.grading.master import Master
from course.classroom.grading.submission import (
    Submission,
    UnreadableError,
    entries,
    is_notebook,
    read_cells,
)
from course.classroom.teacher_folder import Course


class Inbox:
    def __init__(self, course: Course, book: Gradebook) -> None:
        self._course, self._book = course, book
        self.students = course.students_with_folders()
        self.unplaced: dict[str, list[str]] = {}  # by student: why a notebook cannot be graded
        self._loose: dict[tuple[str, str], list[Path]] = defaultdict(list)  # by student, assignment
        for student in self.students:
            self._place_loose_files(student)

    def submissions(self, assignment: str) -> list[Submission]:
        found = []
        for student in self.students:
            folder = self._course.path("submitted", assignment, student)
            loose = tuple(self._loose[student, assignment])
            if loose or folder.is_dir():
                found.append(Submission(student, folder, loose))
        return found

    def _place_loose_files(self, student: str) -> None:
        """Each notebook goes to its assignment, with the other files, which it may read."""
        try:
            loose = [path for path in entries(self._course.submitted / student) if path.is_file()]
        except OSError as error:
            self.unplaced[student] = [f"The student's folder cannot be listed: {error}"]
            return
        companions = [path for path in loose if not is_notebook(path)]
        for path in filter(is_notebook, loose):
            try:
                placed = self._loose[student, self._assignment_of(path)]
            except (UnreadableError, OSError) as error:
                self.unplaced.setdefault(student, []).append(
                    f"{path.name} is in no assignment's folder, and was not graded. {error} "
                    f"If it is work to grade, move it into {path.parent / 'ASSIGNMENT'}."
                )
            else:
                placed += [path] if placed else [*companions, path]

    def _assignment_of(self, path: Path) -> str:
        """Its cells tell. Its name counts only where they do not."""
        named = [
            master.assignment
            for master in self._masters
            if any(path.name == f"{sheet.name}.ipynb" for sheet in master.sheets)
        ]
        try:
            cells = read_cells(path)
        except UnreadableError:
            if len(named) == 1:
                return named[0]
            raise
        fitting = [
            master.assignment
            for master in self._masters
            if any(mending.is_version_of(sheet, cells) for sheet in master.sheets)
        ]
        likeliest = [name for name in fitting if name in named] or fitting
        if not likeliest:
            raise UnreadableError("Its cells are not those of any assignment.")
        if len(likeliest) > 1:
            raise UnreadableError(f"It could be {' or '.join(likeliest)}.")
        return likeliest[0]

    @cached_property
    def _masters(self) -> list[Master]:
        masters = []
        for name in sorted(entry.name for entry in self._book.assignments):
            with contextlib.suppress(errors.InputError):  # one that is not released has no copies
                masters.append(Master.load(self._course, self._book, name))
        return masters
