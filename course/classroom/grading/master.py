"""An assignment as the teacher set it: what students were given, and the tests that mark it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.utils import find_all_files

from course import errors
from course.classroom.teacher_folder import Course


def grade_id(cell: NotebookNode) -> str | None:
    settings = cell.metadata.get("nbgrader")
    name = settings.get("grade_id") if isinstance(settings, dict) else None
    return name if isinstance(name, str) else None


def is_answer(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def is_test(cell: NotebookNode) -> bool:
    is_graded = cell.metadata.get("nbgrader", {}).get("grade")
    return bool(is_graded) and cell.cell_type == "code" and not is_answer(cell)


@dataclass(frozen=True)
class Sheet:
    """One notebook of an assignment."""

    name: str
    released: NotebookNode
    locked_sources: dict[str, str]  # by grade id, with the hidden tests in

    @property
    def questions(self) -> str | None:
        """The name in the teacher's `work = course.Assignment("NAME", ...)`, if there is one."""
        code = "\n".join(cell.source for cell in self.released.cells if cell.cell_type == "code")
        found = re.search(r"""^work = (?:course\.)?Assignment\(\s*["'](.+?)["']""", code, re.M)
        return found[1] if found else None


@dataclass(frozen=True)
class Master:
    assignment: str
    sheets: list[Sheet]
    support: dict[Path, Path]  # the teacher's other files, by their place beside the notebook
    fingerprint: str

    @classmethod
    def load(cls, course: Course, book: Gradebook, assignment: str) -> "Master":
        remedy = f"Run: nbgrader generate_assignment {assignment} --force"
        try:
            notebooks = book.find_assignment(assignment).notebooks
        except MissingEntry:
            raise errors.InputError(f"{assignment} is not in the gradebook. {remedy}") from None
        sheets, digest = [], hashlib.sha256()
        for notebook in notebooks:
            path = course.path("release", assignment) / f"{notebook.name}.ipynb"
            if not path.is_file():
                raise errors.InputError(f"{path} is missing. {remedy}")
            locked = {cell.name: cell.source for cell in notebook.source_cells if cell.locked}
            sheets.append(Sheet(notebook.name, nbformat.read(path, as_version=4), locked))
            digest.update(path.read_bytes() + repr(sorted(locked.items())).encode())
        source = course.path("source", assignment)
        others = map(Path, find_all_files(str(source), [*course.directory.ignore, "*.ipynb"]))
        support = {path.relative_to(source): path for path in sorted(others)}
        for path in support.values():
            digest.update(path.read_bytes())
        return cls(assignment, sheets, support, digest.hexdigest())
