"""A student's own copy of the course."""

import os
import subprocess
import sys
from pathlib import Path

from course.classroom import files, lab, materials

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


def compile_in_background() -> subprocess.Popen[bytes]:
    """While the student reads the first lesson. If it fails, a sampler compiles when it is used."""
    command = [sys.executable, "-P", "-m", "course.warm_up"]
    nowhere = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)


def open_in_jupyterlab(folder: Path, arguments: list[str]) -> None:
    """Run JupyterLab on the start page, until it is shut down."""
    start_url = f"/lab/tree/{START_PAGE.as_posix()}"
    with compile_in_background() as compiler:
        try:
            lab.run(folder, [f"--LabApp.default_url={start_url}", *arguments])
        finally:
            compiler.terminate()
