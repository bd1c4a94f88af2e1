"""Where a grading process begins. It imports nothing at the top, since both sides import it."""

from typing import Any


def serve(*arguments: Any) -> None:
    from course.classroom.grading import shell

    shell.serve(*arguments)
