"""Feedback pages: nbgrader's own, with hints in place of anything that gives an answer away."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import TemplateExporter
from nbconvert.filters import Highlight2HTML
from nbformat import NotebookNode, v4
from nbgrader.converters import GenerateFeedback
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor

from course.classroom import files
from course.classroom.grading.marking import disarmed
from course.classroom.grading.master import grade_id, is_answer, is_test
from course.classroom.teacher_folder import Course

# The messages of these errors are ours or about the student's own code. Others may quote a test.
TELLING = ("WrongAnswerError", "NameError", "CellTimeoutError", "CellStoppedError")
# `nbgrader submit` writes this, and `release_feedback` addresses the page by it.
SECRET = "submission_secret.txt"


class HintsOnly(NbGraderPreprocessor):
    """Named in nbgrader_config.py, so that `nbgrader generate_feedback` uses it too."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        # With a parent, these follow any markers that the teacher has set in the config.
        kinds = (ClearHiddenTests, ClearMarkScheme)
        removers = [kind(parent=self, enforce_metadata=False) for kind in kinds]
        for cell in nb.cells:
            if grade_id(cell) and not is_answer(cell):
                for remover in removers:
                    remover.preprocess_cell(cell, resources, 0)
            elif cell.cell_type != "code":
                cell.cell_type, cell.source = "markdown", _as_text(cell)
            if is_test(cell):
                cell.outputs = [v4.new_output("stream", name="stdout", text=_verdict(cell))]
            for output in cell.get("outputs", []):
                for kind in set(output.get("data", {})) - {"text/plain", "image/png"}:
                    del output.data[kind]
        return nb, resources


def _as_text(cell: NotebookNode) -> str:
    """Only pasted pictures stay live. nbconvert gives up the whole page over a missing one."""
    present = {f"](attachment:{name})" for name in cell.get("attachments", {})}
    return re.sub(
        r"\]\(attachment:[^\]()]*\)?",
        lambda link: link[0] if link[0] in present else f"] {link[0][1:]}",
        disarmed(cell.source),
    )


def _verdict(cell: NotebookNode) -> str:
    for output in cell.outputs:
        if output.output_type == "error":
            return (output.ename in TELLING and output.evalue) or "This check did not pass."
    settings = cell.metadata.nbgrader
    return "Right." if settings.get("score") == settings.points else "Not full marks."


class Pages:
    """Writes one page after another, with one exporter: making it costs more than a page."""

    def __init__(self, course: Course) -> None:
        self._course = course
        converter = GenerateFeedback(coursedir=course.directory, config=course.config)
        self._exporter = converter.exporter_class(parent=converter, config=converter.config)
        self._exporter.optimistic_validation = True  # once, and not after every preprocessor
        # Most cells are the same on every page.
        highlight = lru_cache(256)(Highlight2HTML(pygments_lexer="ipython3", parent=converter))
        self._exporter.register_filter("highlight_code", lambda code, metadata: highlight(code))
        for preprocessor in converter.preprocessors:
            self._exporter.register_preprocessor(preprocessor)
        if not any("HintsOnly" in str(preprocessor) for preprocessor in converter.preprocessors):
            self._exporter.register_preprocessor(HintsOnly)

    def write(self, assignment: str, student: str, notebook: Path) -> None:
        about = {"student": student, "assignment": assignment, "notebook": notebook.stem}
        resources = {"nbgrader": about | {"db_url": self._course.directory.db_url}}
        # HTMLExporter's own method would parse the finished page again, which takes as long.
        cells = nbformat.read(notebook, as_version=4)
        page, _ = TemplateExporter.from_notebook_node(self._exporter, cells, resources)
        folder = self._course.path("feedback", assignment, student)
        files.replace(folder / f"{notebook.stem}.html", page.encode())
        secret = self._course.path("submitted", assignment, student) / SECRET
        if secret.is_file() and not secret.is_symlink():
            for destination in (folder, notebook.parent):
                files.replace(destination / SECRET, secret.read_bytes())
