"""Run JupyterLab in a student's or a teacher's folder."""

import os
from pathlib import Path

from course.classroom import startup


def run(folder: Path, arguments: list[str]) -> None:
    """Returns when it is shut down."""
    startup.defer_iri_grammar()
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    LabApp.launch_instance([f"--ServerApp.root_dir={folder}", *arguments])
