"""Stata command text in, Stata-style output out. All the statistics are in `course.models`."""

from course.stata.magic import load_ipython_extension
from course.stata.session import Session, run
from course.stata.syntax import CommandError

__all__ = ["CommandError", "Session", "load_ipython_extension", "run"]
