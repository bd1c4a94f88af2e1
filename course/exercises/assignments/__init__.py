"""One file an assignment: `lesson_02_binary_data.py` holds the QUESTIONS of "02-binary-data"."""

import importlib
import pkgutil

from course import errors
from course.exercises.questions import Question


def _modules() -> dict[str, str]:
    files = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return {file.removeprefix("lesson_").replace("_", "-"): file for file in files}


def names() -> list[str]:
    """The assignments, in the order of the lessons."""
    return list(_modules())


def questions(name: str) -> dict[str, Question]:
    """An assignment's questions, by name."""
    file = _modules()[errors.one_of("The assignment", name, names())]
    return importlib.import_module(f"{__name__}.{file}").QUESTIONS
