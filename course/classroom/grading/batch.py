"""Grade a class. Submissions run side by side; this thread alone writes to the gradebook."""

import hashlib
import tempfile
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from importlib import metadata
from itertools import islice
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.preprocessors import AssignLatePenalties
from tqdm import tqdm

from course import errors, machine
from course.classroom import files, materials
from course.classroom.grading import feedback, marking, recording, reporting
from course.classroom.grading.marking import Result
from course.classroom.grading.master import Master
from course.classroom.grading.running import Limits
from course.classroom.grading.submission import Submission
from course.classroom.teacher_folder import Course

STATE = ".grading"
TIMESTAMP = "timestamp.txt"
Notebooks = dict[str, NotebookNode]


def grade(
    root: Path,
    assignment: str | None = None,
    *,
    seconds: float | None = None,
    megabytes: float = 2000,
    jobs: int | None = None,
    again: bool = False,
) -> list[reporting.Row]:
    """Grade what is new or changed, or everything `again`. Returns the rows of grades.csv."""
    course = Course.open(root)
    seconds = errors.positive(
        "The time limit", course.config.Execute.get("timeout", 60) if seconds is None else seconds
    )
    megabytes = errors.at_least("The memory limit", megabytes, 500)
    fitting = max(int(machine.memory() / (megabytes * 1e6)), 1)
    jobs = min(machine.cpus(), fitting) if jobs is None else errors.whole("jobs", jobs, 1)
    with course.gradebook() as book, tempfile.TemporaryDirectory() as scratch:
        known = sorted(entry.name for entry in book.assignments)
        chosen = [errors.one_of("The assignment", assignment, known)] if assignment else known
        closed = [str(root), str(materials.ROOT / "exercises"), scratch]
        batch = Batch(course, book, Limits(seconds, megabytes, closed, scratch))
        for name in chosen:
            batch.grade(name, jobs, again)
        rows = [row for name in known for row in batch.rows(name, always=name == assignment)]
    reporting.write_grades(root / "grades.csv", rows)
    reporting.write_report(root / "report.html", rows)
    return rows


class Batch:
    def __init__(self, course: Course, book: Gradebook, limits: Limits) -> None:
        self.course, self.book, self.limits = course, book, limits
        self._pages = feedback.Pages(course)

    def submissions(self, assignment: str) -> list[Submission]:
        students = self.course.students_with_folders()
        folders = {name: self.course.path("submitted", assignment, name) for name in students}
        return [Submission(name, folder) for name, folder in folders.items() if folder.is_dir()]

    def grade(self, assignment: str, jobs: int, again: bool) -> None:
        if not (submissions := self.submissions(assignment)):
            return
        master = Master.load(self.course, self.book, assignment)
        with tqdm(total=len(submissions), desc=assignment, unit=" notebooks", disable=None) as bar:
            for submission, notebooks, result in self._marked(master, submissions, jobs, again):
                try:
                    if notebooks:
                        self._store(assignment, submission, notebooks, result)
                    self._write_feedback(assignment, submission.student, result)
                except Exception as error:  # one bad notebook never stops the rest
                    self.book.db.rollback()
                    result = _failure(error)
                # Saved last: an interrupted submission is simply graded again.
                result.save(self._state(assignment, submission.student))
                bar.update()

    def _marked(
        self, master: Master, submissions: list[Submission], jobs: int, again: bool
    ) -> Iterator[tuple[Submission, Notebooks, Result]]:
        """Only a few wait at a time, so that memory does not grow with the class."""
        recorded = {
            entry.student_id for entry in self.book.assignment_submissions(master.assignment)
        }

        def mark(submission: Submission) -> tuple[Submission, Notebooks, Result]:
            result = Result(self._fingerprint(master, submission))
            earlier = Result.load(self._state(master.assignment, submission.student))
            is_done = earlier and earlier.fingerprint == result.fingerprint and not again
            if is_done and earlier and submission.student in recorded:
                return submission, {}, earlier
            try:
                return submission, marking.mark(master, submission, self.limits, result), result
            except Exception as error:
                return submission, {}, _failure(error)

        waiting, running = iter(submissions), set[Future[tuple[Submission, Notebooks, Result]]]()
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while True:
                    running |= {
                        pool.submit(mark, s) for s in islice(waiting, 2 * jobs - len(running))
                    }
                    if not running:
                        return
                    done, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
            finally:
                if running:
                    self.limits.cancelled.set()
                    pool.shutdown(cancel_futures=True)

    def _fingerprint(self, master: Master, submission: Submission) -> str:
        limits, version = (
            (self.limits.seconds, self.limits.megabytes),
            metadata.version("bayes-course"),
        )
        parts = (master.fingerprint, submission.fingerprint(), limits, version)
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _state(self, assignment: str, student: str) -> Path:
        return self.course.root / STATE / student / f"{assignment}.json"

    def _store(
        self, assignment: str, submission: Submission, notebooks: Notebooks, result: Result
    ) -> None:
        student = submission.student
        folder = self.course.path("autograded", assignment, student)
        paths = {name: folder / f"{name}.ipynb" for name in notebooks}
        earlier = {name: nbformat.read(path, 4) for name, path in paths.items() if path.exists()}
        timestamp = self.course.directory.get_existing_timestamp(str(submission.folder))
        recording.record(self.book, assignment, student, timestamp, notebooks, earlier, result)
        for name, notebook in notebooks.items():
            marking.write_notebook(paths[name], notebook)
            if timestamp:
                about = {"student": student, "assignment": assignment, "notebook": name}
                about["db_url"] = self.course.directory.db_url
                AssignLatePenalties(config=self.course.config).preprocess(
                    notebook, {"nbgrader": about}
                )
        if timestamp:  # nbgrader matches feedback to a submission by it
            stamp = (submission.folder / TIMESTAMP).read_bytes()
            for step in ("autograded", "feedback"):
                files.replace(self.course.path(step, assignment, student) / TIMESTAMP, stamp)

    def _write_feedback(self, assignment: str, student: str, result: Result) -> None:
        """Always afresh, since the teacher may have added marks or comments."""
        if not result.unreadable:
            for notebook in self.book.find_assignment(assignment).notebooks:
                folder = self.course.path("autograded", assignment, student)
                self._pages.write(assignment, student, folder / f"{notebook.name}.ipynb")

    def rows(self, assignment: str, *, always: bool) -> list[reporting.Row]:
        """A row for each student; or none, for an assignment that nobody has had graded."""
        self.book.db.expire_all()
        students = {s.id for s in self.book.students} | set(self.course.students_with_folders())
        results = {name: Result.load(self._state(assignment, name)) for name in sorted(students)}
        if not (always or any(results.values()) or self.book.assignment_submissions(assignment)):
            return []
        handed_in = {submission.student for submission in self.submissions(assignment)}
        return [
            reporting.row(self.book, assignment, name, result, handed_in=name in handed_in)
            for name, result in results.items()
        ]


def _failure(error: Exception) -> Result:
    return Result("", notes=[f"It could not be graded: {error!r}"[:500]], unreadable=True)
