"""A student's own copy of the course."""

import os
from pathlib import Path

from course.classroom import files, materials

START_PAGE = Path("lessons/00-start.ipynb")


def fill(folder: Path) -> list[Path]:
    """Add the lessons and exercises that `folder` lacks, and return their paths."""
    added = []
    for kind in ("lessons", "exercises"):
        for name in materials.files(kind):
            if os.path.lexists(folder / name):
                continue
            source = materials.ROOT / name
            has_solutions = kind == "exercises" and name.suffix == ".ipynb"
            content = materials.student_version(source) if has_solutions else source.read_bytes()
            files.write_new(folder / name, content)
            added.append(name)
    return added


def open_in_jupyterlab(folder: Path, arguments: list[str]) -> None:
    """Run JupyterLab on the start page, until it is shut down."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    start_url = f"/lab/tree/{START_PAGE.as_posix()}"
    LabApp.launch_instance(
        [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url={start_url}", *arguments]
    )
