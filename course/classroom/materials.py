"""The lessons and exercise sources that come with the package."""

from pathlib import Path

from course.classroom import startup

_PACKAGE = Path(__file__).parents[1]

# A wheel carries them inside the package; a clone keeps them beside it.
ROOT = _PACKAGE / "materials" if (_PACKAGE / "materials").is_dir() else _PACKAGE.parent


def files(kind: str) -> list[Path]:
    """The files of "lessons" or "exercises", relative to `ROOT`, less Jupyter's hidden ones."""
    found = (path.relative_to(ROOT) for path in (ROOT / kind).rglob("*") if path.is_file())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.parts))


def student_version(source: Path) -> bytes:
    """An exercise notebook as nbgrader would release it: no solutions, hidden tests or outputs."""
    startup.defer_iri_grammar()
    import nbformat
    from nbgrader import preprocessors

    notebook = nbformat.read(source, as_version=4)
    resources: dict[str, dict[str, str]] = {"nbgrader": {}}
    for step in (
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
        preprocessors.ComputeChecksums,
    ):
        notebook, resources = step().preprocess(notebook, resources)
    return nbformat.writes(notebook).encode()
