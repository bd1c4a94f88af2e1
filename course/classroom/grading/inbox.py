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
    files_under,
    is_notebook,
    read_cells,
)
from course.classroom.teacher_folder import Course


class Inbox:
    def __init__(self, course: Course, book: Gradebook) -> None:
        self._course, self._book = course, book
        self.students = course.students_with_folders()
        self._assignments = sorted(entry.name for entry in book.assignments)
        self.unplaced: dict[str, list[str]] = {}  # by student: why a notebook cannot be graded
        # By student and assignment, as `Submission.loose` takes them.
        self._loose: dict[tuple[str, str], dict[Path, Path]] = defaultdict(dict)
        for student in self.students:
            self._place_loose_files(student)

    def submissions(self, assignment: str) -> list[Submission]:
        found = []
        for student in self.students:
            folder = self._course.path("submitted", assignment, student)
            loose = self._loose[student, assignment]
            if loose or folder.is_dir():
                found.append(Submission(student, folder, loose))
        return found

    def _place_loose_files(self, student: str) -> None:
        """Those in the student's own folder, and those in folders named after no assignment."""
        home = self._course.submitted / student
        try:
            found = entries(home)
            loose = [path for path in found if path.is_file()]
            misnamed = [path for path in found if self._is_misnamed_folder(path)]
        except OSError as error:
            self.unplaced[student] = [f"The student's folder cannot be listed: {error}"]
            return
        self._place(student, home, loose)
        for folder in misnamed:
            try:
                self._place(student, folder, files_under(folder))
            except (UnreadableError, OSError) as error:
                self._leave_unplaced(student, folder, error)

    def _is_misnamed_folder(self, path: Path) -> bool:
        # Names are not compared, since some file systems take HW1 for hw1.
        proper = (path.with_name(name) for name in self._assignments)
        return path.is_dir() and not any(one.exists() and one.samefile(path) for one in proper)

    def _place(self, student: str, folder: Path, paths: list[Path]) -> None:
        """Each notebook goes to its assignment, with the other files, which it may read."""
        companions = [path for path in paths if not is_notebook(path)]
        for notebook in filter(is_notebook, paths):
            try:
                placed = self._loose[student, self._assignment_of(notebook)]
            except (UnreadableError, OSError) as error:
                self._leave_unplaced(student, notebook, error)
            else:
                placed.update({path: path.relative_to(folder) for path in [*companions, notebook]})

    def _leave_unplaced(self, student: str, path: Path, error: Exception) -> None:
        home = self._course.submitted / student
        self.unplaced.setdefault(student, []).append(
            f"{path.relative_to(home).as_posix()} is in no assignment's folder, and was not "
            f"graded. {error} If it is work to grade, move it into {home / 'ASSIGNMENT'}."
        )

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
        for name in self._assignments:
            with contextlib.suppress(errors.InputError):  # one that is not released has no copies
                masters.append(Master.load(self._course, self._book, name))
        return masters
