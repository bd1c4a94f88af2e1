"""Feedback pages: nbgrader's own, with hints in place of anything that gives an answer away."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4
from nbgrader.converters import GenerateFeedback
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor

from course.classroom import files
from course.classroom.grading.marking import disarmed
from course.classroom.grading.master import grade_id, is_answer, is_test
from course.classroom.teacher_folder import Course

# The messages of these errors are ours or about the student's own code. Others may quote a test.
TELLING = ("WrongAnswerError", "NameError", "CellTimeoutError", "CellStoppedError")


class HintsOnly(NbGraderPreprocessor):
    """Named in nbgrader_config.py, so that `nbgrader generate_feedback` uses it too."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        for cell in nb.cells:
            if is_test(cell):
                cell.outputs = [v4.new_output("stream", name="stdout", text=_verdict(cell))]
            elif cell.cell_type != "code" and (is_answer(cell) or grade_id(cell) is None):
                cell.cell_type, cell.source = "markdown", disarmed(cell.source)
            for output in cell.get("outputs", []):
                for kind in set(output.get("data", {})) - {"text/plain", "image/png"}:
                    del output.data[kind]
        for cell in filter(lambda cell: grade_id(cell) and not is_answer(cell), nb.cells):
            for remover in (self._hidden_tests, self._marking_guides):
                remover.preprocess_cell(cell, resources, 0)
        return nb, resources

    _hidden_tests = ClearHiddenTests(enforce_metadata=False)
    _marking_guides = ClearMarkScheme(enforce_metadata=False)


def _verdict(cell: NotebookNode) -> str:
    for output in cell.outputs:
        if output.output_type == "error":
            return output.evalue if output.ename in TELLING else "This check did not pass."
    settings = cell.metadata.nbgrader
    return "Right." if settings.get("score") == settings.points else "Not full marks."


class Pages:
    """Writes one page after another. Making the exporter anew each time would cost more than that."""

    def __init__(self, course: Course) -> None:
        self._course = course
        converter = GenerateFeedback(coursedir=course.directory, config=course.config)
        self._exporter = converter.exporter_class(parent=converter, config=converter.config)
        for preprocessor in converter.preprocessors:
            self._exporter.register_preprocessor(preprocessor)
        if not any("HintsOnly" in str(preprocessor) for preprocessor in converter.preprocessors):
            self._exporter.register_preprocessor(HintsOnly)

    def write(self, assignment: str, student: str, notebook: Path) -> None:
        about = {"student": student, "assignment": assignment, "notebook": notebook.stem}
        resources = {"nbgrader": about | {"db_url": self._course.directory.db_url}}
        page, _ = self._exporter.from_filename(str(notebook), resources=resources)
        folder = self._course.path("feedback", assignment, student)
        files.replace(folder / f"{notebook.stem}.html", page.encode())
