"""One file an assignment: `lesson_02_binary_data.py` holds the QUESTIONS of "02-binary-data"."""

import importlib
import pkgutil
import runpy
from pathlib import Path

from course import errors
from course.exercises.questions import Question

# A teacher's own questions, in the folder of the notebook.
OWN_FILE = "questions.py"


def _modules() -> dict[str, str]:
    files = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return {file.removeprefix("lesson_").replace("_", "-"): file for file in files}


def names() -> list[str]:
    """The assignments, in the order of the lessons."""
    return list(_modules())


def bundled(name: str) -> dict[str, Question]:
    file = _modules()[errors.one_of("The assignment", name, names())]
    return importlib.import_module(f"{__name__}.{file}").QUESTIONS


def questions(name: str) -> dict[str, Question]:
    """An assignment's questions, by name: the bundled ones, and any in `OWN_FILE`."""
    own = _own(Path(OWN_FILE))
    if own and name not in names():
        return own
    if clashes := sorted(own.keys() & bundled(name).keys()):
        raise errors.InputError(f"{name} already has {clashes[0]!r}. Rename it in {OWN_FILE}.")
    return bundled(name) | own


def _own(path: Path) -> dict[str, Question]:
    if not path.is_file():
        return {}
    own = runpy.run_path(str(path)).get("QUESTIONS")
    if not isinstance(own, dict) or not all(isinstance(q, Question) for q in own.values()):
        raise errors.InputError(f'{path} must define QUESTIONS = {{"name": Quantity(...), ...}}.')
    return own
