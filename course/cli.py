"""The `course` command."""

import argparse
import sys
from pathlib import Path

from course.classroom import student_folder

DEFAULT_FOLDER = Path("~/bayes-course")


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = _parser().parse_args(arguments[:split])
    folder = options.folder.expanduser().resolve()
    try:
        added = student_folder.fill(folder)
    except OSError as error:
        sys.exit(f"course: cannot write the course into {folder}: {error}. Name another folder.")
    print(f"Your course is in {folder}. Files added: {len(added)}.", flush=True)
    if not options.no_lab:
        student_folder.open_in_jupyterlab(folder, arguments[split + 1 :])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="course", description="A course in Bayesian statistics.")
    start = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "start",
        help="put the lessons and exercises in a folder, and open JupyterLab there",
        description="Put the lessons and exercises in DIR, and open JupyterLab there. "
        "A file that is already in DIR is never changed.",
        epilog="Arguments after -- go to JupyterLab, as in: course start -- --port 9000",
    )
    start.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=DEFAULT_FOLDER,
        metavar="DIR",
        help="default: %(default)s",
    )
    start.add_argument("--no-lab", action="store_true", help="only fill the folder")
    return parser
